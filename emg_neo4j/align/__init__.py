"""The cheapest way to edit one directed, labelled multigraph into another."""

from emg_neo4j.align.limits import MAX_EDGE_PAIRS, MAX_EDGES, MAX_EXACT_BRANCHES, MAX_EXACT_PAIRS, MAX_NODES
from emg_neo4j.align.solver import align
from emg_neo4j.align.values import Alignment, EditCosts, LabeledGraph

__all__ = [
    "MAX_EDGES",
    "MAX_EDGE_PAIRS",
    "MAX_EXACT_BRANCHES",
    "MAX_EXACT_PAIRS",
    "MAX_NODES",
    "Alignment",
    "EditCosts",
    "LabeledGraph",
    "align",
]
