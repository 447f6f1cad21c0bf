"""The action decision graph: a node for each distinct action, an edge for each decision to take it."""

from pydantic import Field

from emg_neo4j.graph.actions import INIT, Action
from emg_neo4j.graph.observations import observation_label
from emg_neo4j.graph.runs import Run
from emg_neo4j.trajectory import Frozen

# The graph keeps the start of each text for display. The run keeps all of it.
DISPLAY_LENGTH = 500


class Node(Frozen):
    action: Action = Field(title="Action")
    text: str = Field(title="Text")

    @property
    def label(self) -> int:
        return self.action.label


class Edge(Frozen):
    """The decision to take `target` after `source`, having seen `observation`. The ends index the nodes."""

    source: int = Field(title="From Node")
    target: int = Field(title="To Node")
    label: int = Field(title="Label")
    observation: str = Field(title="Observation")
    valid: bool = Field(title="Valid")
    steps: tuple[int, ...] = Field(default=(), title="Steps")


class ActionDecisionGraph(Frozen):
    """Node 0 is INIT. Two graphs are equal when their labels and structure are."""

    nodes: tuple[Node, ...] = Field(title="Nodes")
    edges: tuple[Edge, ...] = Field(title="Edges")

    @classmethod
    def of(cls, run: Run) -> "ActionDecisionGraph":
        nodes = [Node(action=INIT, text="INIT")]
        index: dict[int, int] = {}
        merged: dict[tuple[int, int, int, bool], list[int]] = {}
        standing = 0
        for number, step in enumerate(run.steps):
            node = index.setdefault(step.action.label, len(nodes))
            if node == len(nodes):
                nodes.append(Node(action=step.action, text=str(step.written)[:DISPLAY_LENGTH]))
            label = observation_label(step.observation, run.profile)
            merged.setdefault((standing, node, label, step.valid), []).append(number)
            if step.valid:
                standing = node
        edges = (
            Edge(
                source=source,
                target=target,
                label=label,
                observation=run.steps[steps[0]].observation[:DISPLAY_LENGTH],
                valid=valid,
                steps=tuple(steps),
            )
            for (source, target, label, valid), steps in merged.items()
        )
        return cls(nodes=tuple(nodes), edges=tuple(edges))

    def order(self) -> list[int]:
        """The node of each step, in the run's order."""
        return [node for _, node in sorted((step, edge.target) for edge in self.edges for step in edge.steps)]

    def _structure(self) -> tuple[tuple[int, ...], tuple[tuple[int, int, int, bool], ...]]:
        labels = [node.label for node in self.nodes]
        edges = ((labels[edge.source], labels[edge.target], edge.label, edge.valid) for edge in self.edges)
        return tuple(sorted(labels)), tuple(sorted(edges))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ActionDecisionGraph) and self._structure() == other._structure()

    def __hash__(self) -> int:
        return hash(self._structure())
