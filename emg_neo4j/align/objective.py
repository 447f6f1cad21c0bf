"""Graph edit distance as a Fused Gromov-Wasserstein objective.

Deleting all of g and adding all of h has a known cost, and a mapping saves on it. A *cell* is a node of g
paired with a node of h, and an *arc* is all the edges from one node to another. A plan X over the cells gains

    sum of linear[u, x] X[u, x]  +  sum of weights[a, b] X[tail a, tail b] X[head a, head b]

where the first sum is the Wasserstein term, over labels, and the second is the Gromov term, over pairs of
arcs. An edge saves one edit by having a partner, and another if their labels are equal. Pairing two nodes
never costs more than leaving both out, so every node of g, the smaller graph, is paired.
"""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from emg_neo4j.align.limits import MAX_EDGES
from emg_neo4j.align.values import EditCosts, LabeledGraph

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

# What a cell loses by breaking a fixed pair: more than any mapping within the limits can gain.
_FORBIDDEN = 1e9
# What all the preferences among mappings of equal cost add up to, in edge edits.
TIE = 1e-3
# Sets an item's copies apart from every other item.
_NEXT_COPY = 4 * MAX_EDGES + 8


class Arcs:
    """A graph's edges, grouped by their ends. A *bag* lists what some edges can save, one item an edit."""

    def __init__(self, graph: LabeledGraph, ids: dict[Hashable, int]) -> None:
        size = len(graph.nodes)
        bags: dict[tuple[int, int], list[int]] = {}
        self.loops: list[list[int]] = [[] for _ in range(size)]
        self.stars: list[list[int]] = [[] for _ in range(size)]
        for tail, head, label in graph.edges:
            item = ids.setdefault(label, len(ids) + 2)
            if tail == head:
                self.loops[tail] += 1, item
            else:
                bags.setdefault((tail, head), []).extend((1, item))
                self.stars[tail] += 1, item
                self.stars[head] += -1, -item
        self.bags = list(bags.values())
        self.undirected = all(sorted(bag) == sorted(bags.get(ends[::-1], ())) for ends, bag in bags.items())
        self.ends: Indices = np.array(list(zip(*bags, strict=True)), np.intp).reshape(2, -1)
        self.tails, self.heads, self.each = self.ends[0], self.ends[1], np.arange(len(bags))
        # Where there is no arc this gives -1, which reads the zeros that end `Objective.weights`.
        self.between: Indices = np.full((size, size), -1)
        self.between[self.tails, self.heads] = self.each


class Objective:
    """The gain of pairing g with h, counted in edge edits. g has no more nodes than h."""

    def __init__(
        self,
        g: LabeledGraph,
        h: LabeledGraph,
        costs: EditCosts,
        fixed: Mapping[int, int],
        affinity: Floats | None,
    ) -> None:
        self.shape = n, m = len(g.nodes), len(h.nodes)
        self.costs = costs
        self.edges = len(g.edges) + len(h.edges)
        ids: dict[Hashable, int] = {}
        self.g, self.h = Arcs(g, ids), Arcs(h, ids)
        self.weights = _overlaps([*self.g.bags, []], [*self.h.bags, []])
        self.stars = _overlaps(self.g.stars, self.h.stars)
        looped = any(self.g.loops) and any(self.h.loops)
        self.loops = _overlaps(self.g.loops, self.h.loops) if looped else np.zeros((n, m))
        self.edge_step = 2 if self.g.undirected and self.h.undirected and not looped else 1

        labels = [ids.setdefault(label, len(ids) + 2) for label in (*g.nodes, *h.nodes)]
        self.equal: NDArray[np.bool_] = np.equal.outer(labels[:n], labels[n:])
        self.most_equal = sum(map(set(labels[n:]).__contains__, labels[:n]))
        # Beyond these ratios one kind of edit outweighs all of the other, and the best mappings are the same.
        ratio = costs.node / costs.edge if costs.edge else 1
        self.node_weight = float(min(max(ratio, 1 / (n + 1)), self.edges + 1))
        self.linear: Floats = self.equal * (self.node_weight + TIE / n) + self.loops
        self.affinity = affinity
        if affinity is not None:
            self.linear += affinity * (TIE / n / (n + 1))
        for row, column in fixed.items():
            kept = self.linear[row, column]
            self.linear[row] = self.linear[:, column] = -_FORBIDDEN
            self.linear[row, column] = kept

        self.rows = np.arange(n)
        self.row_starts = self.rows * m
        # For each pair of arcs: the cell of their tails, the cell of their heads, and their weight.
        self.cells: Indices = (self.g.ends[:, :, None] * m + self.h.ends[:, None, :]).reshape(2, -1)
        self.pair_weights: Floats = self.weights[:-1, :-1].ravel()

    def pull(self, plan: Floats) -> Floats:
        """The gradient of the Gromov term: what each cell would gain from the arcs that the plan supports."""
        support = plan.take(self.cells[::-1])
        support *= self.pair_weights
        return np.asarray(np.bincount(self.cells.ravel(), support.ravel(), plan.size), float).reshape(self.shape)

    def plan_of(self, columns: Indices) -> Floats:
        plan = np.zeros(self.shape)
        plan[self.rows, columns] = 1
        return plan

    def kept(self, columns: Indices) -> float:
        """The Gromov term of the mapping that pairs node u with `columns[u]`."""
        partners = self.h.between[columns[self.g.tails], columns[self.g.heads]]
        return float(sum(self.weights[self.g.each, partners].tolist()))


def _overlaps(left: Sequence[Sequence[int]], right: Sequence[Sequence[int]]) -> Floats:
    """How many items each bag on the left shares with each on the right, counting repeats."""
    # The k-th copy of an item in a bag is a feature of its own, which turns intersections into a product.
    bags = (*left, *right)
    features: dict[int, int] = {}
    held = []
    for owner, bag in enumerate(bags):
        last: dict[int, int] = {}
        for item in bag:
            copy = last[item] = last.get(item, item) + _NEXT_COPY
            held.append(features.setdefault(copy, len(features)) * len(bags) + owner)
    holds = np.zeros((len(features), len(bags)), np.float32)
    holds.put(held, 1)
    return (holds[:, : len(left)].T @ holds[:, len(left) :]).astype(np.float64)
