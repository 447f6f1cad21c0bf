"""The cheapest way to edit one directed, labelled multigraph into another."""

from emg_neo4j.align.solver import align
from emg_neo4j.align.values import Alignment, EditCosts, LabeledGraph

__all__ = ["Alignment", "EditCosts", "LabeledGraph", "align"]
