"""The few differences that are likeliest to have decided the outcome."""

from typing import Literal

from pydantic import Field

from emg_neo4j.corrections.evidence import Evidence
from emg_neo4j.graph.runs import Run
from emg_neo4j.text import excerpt
from emg_neo4j.trajectory import Frozen

Kind = Literal["wrong", "missing", "extra", "refused", "loop", "order", "cut_off", "unexplained"]


class KeyEdit(Frozen):
    kind: Kind = Field(title="Kind")
    failed_step: int | None = Field(default=None, title="Failed Step")
    successful_step: int | None = Field(default=None, title="Successful Step")
    arguments: tuple[str, ...] = Field(default=(), title="Arguments That Differed")
    score: float = Field(title="Score", ge=0, le=1)
    operation: int | None = Field(default=None, title="Operation")
    text: str = Field(title="Text")


def key_edits(failed: Run, successful: Run, evidence: Evidence) -> tuple[KeyEdit, ...]:
    def last_unmatched(run: Run, other: Run) -> int | None:
        done = {step.action.label for step in other.steps if step.valid}
        return max(
            (i for i, s in enumerate(run.steps) if s.valid and s.action.label not in done), default=None
        )

    i, j = last_unmatched(failed, successful), last_unmatched(successful, failed)
    found = []
    if j is not None:
        text = f"Missing: {excerpt(str(successful.steps[j].written), 100)}"
        found.append(KeyEdit(kind="missing", successful_step=j, score=0.5, text=text))
    if i is not None:
        text = f"Extra: {excerpt(str(failed.steps[i].written), 100)}"
        found.append(KeyEdit(kind="extra", failed_step=i, score=0.5, text=text))
    return tuple(found) or (KeyEdit(kind="unexplained", score=0, text="The actions do not explain it."),)
