"""What `align` takes and returns."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from numbers import Integral, Real

from emg_neo4j.errors import InputError

Edge = tuple[int, int, Hashable]


def is_index(value: object, size: int) -> bool:
    return (type(value) is int or isinstance(value, Integral)) and 0 <= int(value) < size


@dataclass(frozen=True, slots=True)
class LabeledGraph:
    """`nodes` holds each node's label, and `edges` holds (from, to, label), whose ends index `nodes`.

    Edges are directed. Parallel edges and loops are allowed, and a label is any hashable value.
    """

    nodes: Sequence[Hashable]
    edges: Sequence[Edge] = ()

    def __post_init__(self) -> None:
        try:
            nodes, edges = tuple(self.nodes), tuple(map(tuple, self.edges))
            hash((nodes, edges))
        except TypeError as error:
            raise InputError(f"a graph needs hashable labels, and edges as (from, to, label): {error}") from error
        size = len(nodes)
        for number, edge in enumerate(edges):
            if len(edge) != 3:
                raise InputError(f"edge {number} has {len(edge)} parts: write it as (from, to, label)")
            if not (is_index(edge[0], size) and is_index(edge[1], size)):
                raise InputError(f"edge {number} joins {edge[:2]}, but the graph has {size} nodes, counted from 0")
        object.__setattr__(self, "nodes", nodes)
        object.__setattr__(self, "edges", edges)


@dataclass(frozen=True, slots=True)
class EditCosts:
    """What it costs to add, delete or relabel one node, and one edge."""

    node: float = 1
    edge: float = 1

    def __post_init__(self) -> None:
        for name, cost in (("node", self.node), ("edge", self.edge)):
            if not (isinstance(cost, Real) and 0 <= cost < math.inf):
                raise InputError(f"the {name} cost must be a finite number of 0 or more, not {cost!r}")


@dataclass(frozen=True, slots=True)
class Alignment:
    """`mapping` pairs nodes of g with nodes of h; the rest are deleted or added.

    No mapping that keeps the fixed pairs costs less than `lower_bound`, so this one is proven shortest when
    `cost == lower_bound`. Both are ints when the costs are.
    """

    mapping: dict[int, int]
    cost: float
    lower_bound: float
