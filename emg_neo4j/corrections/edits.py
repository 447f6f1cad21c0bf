"""The six edits. A node id indexes the failed graph's nodes, and added nodes continue the numbering."""

from typing import Annotated, Any, Literal

from pydantic import Field

from emg_neo4j.graph.actions import Action
from emg_neo4j.text import excerpt, quoted
from emg_neo4j.trajectory import Frozen

# These fields keep the log's own spelling, so they stay out of the canonical form.
_FOR_DISPLAY = {"written", "new_written", "observation", "new_observation"}
_WIDTH = 100


class _Edit(Frozen):
    failed_nodes: tuple[int, ...] = Field(default=(), title="Nodes Of The Failed Graph")
    successful_nodes: tuple[int, ...] = Field(default=(), title="Nodes Of The Successful Graph")

    def canonical(self) -> dict[str, Any]:
        """The edit in normalized values alone."""
        return self.model_dump(exclude=_FOR_DISPLAY | {"failed_nodes", "successful_nodes"})


class _NodeEdit(_Edit):
    node: int = Field(title="Node")
    action: Action = Field(title="Action")
    written: str = Field(title="Action As Written")


class AddNode(_NodeEdit):
    kind: Literal["add_node"] = Field(default="add_node", title="Type")
    node: int = Field(title="Node To Add")

    @property
    def text(self) -> str:
        return f"add action {self.node}: {excerpt(self.written, _WIDTH)}"


class DeleteNode(_NodeEdit):
    kind: Literal["delete_node"] = Field(default="delete_node", title="Type")
    node: int = Field(title="Node To Delete")

    @property
    def text(self) -> str:
        return f"delete action {self.node}: {excerpt(self.written, _WIDTH)}"


class RelabelNode(_NodeEdit):
    kind: Literal["relabel_node"] = Field(default="relabel_node", title="Type")
    new_action: Action = Field(title="New Action")
    new_written: str = Field(title="New Action As Written")

    @property
    def text(self) -> str:
        old, new = excerpt(self.written, _WIDTH), excerpt(self.new_written, _WIDTH)
        return f"relabel action {self.node}: {old} → {new}"


class EdgeEdit(_Edit):
    """What the three edits of an edge share: its two ends, and the observation that it carries."""

    source: int = Field(title="From Node")
    target: int = Field(title="To Node")
    label: int = Field(title="Label")
    valid: bool = Field(title="Valid")
    observation: str = Field(title="Observation")

    def _described(self) -> str:
        return f"edge {self.source} → {self.target}: {_seen(self.observation, self.valid)}"


class AddEdge(EdgeEdit):
    kind: Literal["add_edge"] = Field(default="add_edge", title="Type")

    @property
    def text(self) -> str:
        return f"add {self._described()}"


class DeleteEdge(EdgeEdit):
    kind: Literal["delete_edge"] = Field(default="delete_edge", title="Type")

    @property
    def text(self) -> str:
        return f"delete {self._described()}"


class RelabelEdge(EdgeEdit):
    kind: Literal["relabel_edge"] = Field(default="relabel_edge", title="Type")
    new_label: int = Field(title="New Label")
    new_valid: bool = Field(title="New Valid")
    new_observation: str = Field(title="New Observation")

    @property
    def text(self) -> str:
        return f"relabel {self._described()} → {_seen(self.new_observation, self.new_valid)}"


Edit = Annotated[DeleteNode | RelabelNode | AddNode | DeleteEdge | RelabelEdge | AddEdge, Field(discriminator="kind")]


def _seen(observation: str, valid: bool) -> str:
    return quoted(observation, 60) + ("" if valid else " (refused)")
