"""What this package hands to the rest of the product."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from emg_neo4j.text import digest
from emg_neo4j.trajectory import Frozen

Kind = Literal["refusal", "risk", "argument", "omission", "habit"]


@dataclass(frozen=True, slots=True)
class Finding:
    """What one run says in favour of one lesson."""

    lesson: str
    topic: str
    run: str
    step: int | None
    key_edit: int | None  # an index into the key edits of the run's correction
    speculative: bool
    detail: str  # the lesson's kind, a colon, and what the lesson is about

    @classmethod
    def of(
        cls,
        kind: Kind,
        topic: str,
        about: str,
        run: str,
        step: int | None,
        key_edit: int | None = None,
        speculative: bool = False,
    ) -> "Finding":
        # The id holds no condition, count or wording, so a person's override outlives further learning.
        return cls(digest(kind, topic, about), topic, run, step, key_edit, speculative, f"{kind}:{about}")

    @property
    def kind(self) -> str:
        return self.detail.partition(":")[0]

    @property
    def about(self) -> str:
        return self.detail.partition(":")[2]


class Lesson(Frozen):
    """Something that holds for one kind of action, whatever the task's own names and ids are."""

    id: str = Field(title="Lesson")
    kind: str = Field(title="Kind")
    topic: str = Field(title="Topic")
    text: str = Field(title="Text")
    tools: tuple[str, ...] = Field(default=(), title="Tools")
    conditions: tuple[str, ...] = Field(default=(), title="Conditions", description="Any one is enough.")
    fillers: tuple[str, ...] = Field(default=(), title="Slot Fillers", description='Such as "<target> mug".')
    means: str = Field(default="", title="Means", description="What successful runs all did the action with.")
    company: tuple[str, ...] = Field(default=(), title="Company", description="What runs with this topic also do.")
    of_machine: bool = Field(default=False, title="About The Shell's Machine")
    confidence: float = Field(default=1.0, title="Confidence", ge=0, le=1)
    speculative: bool = Field(default=False, title="Speculative")
    universal: bool = Field(default=False, title="Holds Across Tasks")
    supporting: tuple[str, ...] = Field(default=(), title="Supporting Runs")
    contradicting: tuple[str, ...] = Field(default=(), title="Contradicting Runs")


class Advice(Frozen):
    """The key edits of one correction, worded for a similar task."""

    template: str = Field(title="Template")
    tools: tuple[str, ...] = Field(title="Tools")
    lessons: tuple[str, ...] = Field(title="Lessons")


class Caution(Frozen):
    """A reason to think again before taking an action."""

    kind: Literal["refusal", "loop", "risk"] = Field(title="Kind")
    reason: str = Field(title="Reason")
    evidence: tuple[str, ...] = Field(default=(), title="Evidence Runs")
    lesson: str | None = Field(default=None, title="Lesson")
    confidence: float = Field(title="Confidence", ge=0, le=1)
