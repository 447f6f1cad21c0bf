"""A correction: all that one failed run has to learn from one successful run."""

from pydantic import Field

from emg_neo4j.corrections.key_edits import KeyEdit
from emg_neo4j.corrections.plan import CommonSubgraph, EditPlan
from emg_neo4j.graph.decision import ActionDecisionGraph
from emg_neo4j.text import digest
from emg_neo4j.trajectory import Frozen

SPECULATIVE = "Speculative: the two runs may not have had the same task."


class Correction(Frozen):
    failed_id: str = Field(title="Failed Run")
    successful_id: str = Field(title="Successful Run")
    task: str = Field(title="Query")
    failed_graph: ActionDecisionGraph = Field(title="Failed Graph")
    successful_graph: ActionDecisionGraph = Field(title="Successful Graph")
    mapping: dict[int, int] = Field(title="Node Mapping")
    plan: EditPlan = Field(title="Edit Plan")
    common: CommonSubgraph = Field(title="Common Subgraph")
    key_edits: tuple[KeyEdit, ...] = Field(title="Key Edits", description="The likeliest cause first.")
    speculative: bool = Field(default=False, title="Speculative")

    @property
    def id(self) -> str:
        return digest(self.failed_id, self.successful_id)

    @property
    def text(self) -> str:
        """The key edits, one a line."""
        lines = [edit.text for edit in self.key_edits]
        return "\n".join([*lines, SPECULATIVE] if self.speculative else lines)

    def __hash__(self) -> int:
        return hash(self.id)
