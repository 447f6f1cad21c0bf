"""The proven optimum: the relaxation's constraints with whole cells, as an integer program."""

from typing import Any

import numpy as np

from emg_neo4j.align.best import Best
from emg_neo4j.align.limits import MAX_EXACT_BRANCHES
from emg_neo4j.align.relaxation import constraints_of
from emg_neo4j.errors import LimitError


def solve_exactly(best: Best) -> None:
    """Replace the best mapping if any is cheaper, and mark it proven."""
    from scipy.optimize import Bounds, LinearConstraint, milp
    from scipy.sparse import block_array, coo_array, eye_array, kron

    objective = best.objective
    n, m = objective.shape
    cell, constraints = constraints_of(objective)
    count, pairs = len(cell), constraints.shape[1]
    supply = coo_array((np.ones(count), (np.arange(count), cell)), (count, n * m))
    demand = coo_array((np.ones(4 * pairs), (constraints.ravel(), np.tile(np.arange(pairs), 4))), (count, pairs))
    rows, columns = kron(eye_array(n), np.ones((1, m))), kron(np.ones((1, n)), eye_array(m))
    blocks: list[list[Any]] = [[rows, None], [columns, None], [-supply, demand]]
    lower = np.concatenate((np.ones(n), np.full(m + count, -np.inf)))
    upper = np.concatenate((np.ones(n + m), np.zeros(count)))
    # Without the preferences among ties, whole costs give a whole objective, which the solver prunes by.
    linear = objective.node_weight * objective.equal + objective.loops
    result = milp(
        -np.concatenate((linear, objective.pair_weights), axis=None),
        constraints=LinearConstraint(block_array(blocks), lower, upper),
        integrality=np.repeat([1, 0], [n * m, pairs]),
        bounds=Bounds(0, np.concatenate((objective.linear >= 0, np.ones(pairs)), axis=None)),
        options={"mip_rel_gap": 0, "node_limit": MAX_EXACT_BRANCHES},
    )
    if not result.success or result.x is None:
        raise LimitError(
            f"no proof within {MAX_EXACT_BRANCHES:,} branches: the least cost is between "
            f"{best.lower_bound()} and {best.cost}. Align without exact to get a plan of cost {best.cost}"
        )
    best.offer(result.x[: n * m].reshape(n, m).argmax(1))
    best.proven = True
