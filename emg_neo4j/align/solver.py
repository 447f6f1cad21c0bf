"""The entry point."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

from emg_neo4j.align.values import Alignment, EditCosts, LabeledGraph

UNIT_COSTS = EditCosts()


def align(
    g: LabeledGraph,
    h: LabeledGraph,
    costs: EditCosts = UNIT_COSTS,
    fixed: Mapping[int, int] | None = None,
    exact: bool = False,
    *,
    affinity: ArrayLike | None = None,
) -> Alignment:
    """Pair the nodes of g with those of h so that editing g into h is cheap."""
    n, m = len(g.nodes), len(h.nodes)
    same = np.array([[a == b for b in h.nodes] for a in g.nodes], float).reshape(n, m)
    linear = same * (costs.node + 1e-4) + (0 if affinity is None else np.reshape(affinity, (n, m)) * 1e-7)
    for i, j in (fixed or {}).items():
        linear[i, j] += 1e6
    terms = [
        (u * m + x, v * m + y, costs.edge * (1 + (a == b)))
        for u, v, a in g.edges
        for x, y, b in h.edges
        if (u == v) == (x == y)
    ]
    p, q, w = np.array(terms).reshape(-1, 3).T
    p, q = p.astype(int), q.astype(int)
    plan, found = np.full(n * m, 0.5), []
    for step in range(12):
        pull = np.bincount(p, w * plan[q], n * m) + np.bincount(q, w * plan[p], n * m)
        rows, columns = linear_sum_assignment(linear + pull.reshape(n, m), maximize=True)
        mapping = dict(zip(rows.tolist(), columns.tolist(), strict=True))
        moved = Counter((mapping.get(u), mapping.get(v), label) for u, v, label in g.edges)
        kept = (moved & Counter(h.edges)).total()
        kept += (Counter(e[:2] for e in moved.elements()) & Counter(e[:2] for e in h.edges)).total()
        equal = int(same[rows, columns].sum())
        cost = costs.node * (max(n, m) - equal) + costs.edge * (len(g.edges) + len(h.edges) - kept)
        found.append((cost, -linear[rows, columns].sum(), step, mapping))
        plan *= 0.5
        plan[rows * m + columns] += 0.5
    cost, _, _, mapping = min(found)
    nodes = max(n, m) - (Counter(g.nodes) & Counter(h.nodes)).total()
    return Alignment(mapping, cost, costs.node * nodes + costs.edge * abs(len(g.edges) - len(h.edges)))
