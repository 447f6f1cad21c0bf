"""`align`: check the input, and search with the smaller graph first."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from emg_neo4j.align.exact import solve_exactly
from emg_neo4j.align.limits import MAX_EDGE_PAIRS, MAX_EDGES, MAX_EXACT_PAIRS, MAX_NODES
from emg_neo4j.align.objective import Floats, Objective
from emg_neo4j.align.search import break_ties, search
from emg_neo4j.align.values import Alignment, EditCosts, LabeledGraph, is_index
from emg_neo4j.errors import InputError, LimitError

_UNIT_COSTS = EditCosts()


def align(
    g: LabeledGraph,
    h: LabeledGraph,
    costs: EditCosts = _UNIT_COSTS,
    fixed: Mapping[int, int] | None = None,
    exact: bool = False,
    *,
    affinity: ArrayLike | None = None,
) -> Alignment:
    """Pair the nodes of g with those of h so that editing g into h costs as little as possible.

    `fixed` holds pairs of indices that the mapping must keep. With `exact`, the cost is always proven least.
    Among mappings of equal cost, the search prefers more pairs with equal labels, and then a greater sum of
    `affinity`, which has a number from 0 to 1 for each node of g and each node of h.
    """
    n, m = len(g.nodes), len(h.nodes)
    _check_size(g, h, exact)
    pairs = _checked_pairs(fixed or {}, n, m)
    if not (n and m):
        cost = costs.node * (n + m) + costs.edge * (len(g.edges) + len(h.edges))
        return Alignment({}, cost, cost)
    similar = None if affinity is None else _checked_affinity(affinity, n, m)
    if not costs.edge:
        # Free edges must not sway the choice among ties.
        g, h = LabeledGraph(g.nodes), LabeledGraph(h.nodes)

    if n <= m:
        objective = Objective(g, h, costs, pairs, similar)
    else:
        pairs = {column: row for row, column in pairs.items()}
        objective = Objective(h, g, costs, pairs, None if similar is None else similar.T)
    best = search(objective)
    if exact and not best.proven:
        solve_exactly(best)
    break_ties(best)
    columns = best.columns.tolist()
    mapping = enumerate(columns) if n <= m else sorted(zip(columns, range(m), strict=True))
    return Alignment(dict(mapping), best.cost, best.lower_bound())


def _check_size(g: LabeledGraph, h: LabeledGraph, exact: bool) -> None:
    edge_pairs = len(g.edges) * len(h.edges)
    for size, limit, what in (
        (max(len(g.nodes), len(h.nodes)), MAX_NODES, "nodes in one graph"),
        (max(len(g.edges), len(h.edges)), MAX_EDGES, "edges in one graph"),
        (edge_pairs, MAX_EDGE_PAIRS, "pairs of edges"),
    ):
        if size > limit:
            raise LimitError(f"too large to align: {size:,} {what}, and the limit is {limit:,}")
    if exact and (size := len(g.nodes) * len(h.nodes) + edge_pairs) > MAX_EXACT_PAIRS:
        raise LimitError(
            f"too large to align exactly: {size:,} pairs of nodes and of edges, and the limit is "
            f"{MAX_EXACT_PAIRS:,}. Align without exact, which still gives a lower bound"
        )


def _checked_pairs(fixed: Mapping[int, int], n: int, m: int) -> dict[int, int]:
    partners: dict[int, int] = {}
    for row, column in fixed.items():
        if not (is_index(row, n) and is_index(column, m)):
            raise InputError(f"fixed pairs {row!r} with {column!r}, but g has {n} nodes and h {m}, counted from 0")
        if partners.setdefault(int(column), int(row)) != row:
            raise InputError(f"fixed pairs both {partners[column]} and {row} with node {column} of h")
    return {row: column for column, row in partners.items()}


def _checked_affinity(affinity: ArrayLike, n: int, m: int) -> Floats:
    try:
        similar = np.asarray(affinity, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"affinity must be a table of numbers: {error}") from error
    if similar.shape != (n, m):
        raise InputError(f"affinity has shape {similar.shape}, but the graphs need {(n, m)}")
    if not 0 <= similar.min() <= similar.max() <= 1:
        raise InputError("every affinity must be a number from 0 to 1")
    return similar
