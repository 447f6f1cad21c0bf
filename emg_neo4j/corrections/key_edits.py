"""A key edit: one difference between two runs, with how likely it is to have decided the outcome."""

from typing import Literal

from pydantic import Field

from emg_neo4j.trajectory import Frozen

Kind = Literal["wrong", "missing", "extra", "refused", "loop", "order", "cut_off", "unexplained"]


class KeyEdit(Frozen):
    """The two steps index each run's steps, and `operation` indexes the plan's operations."""

    kind: Kind = Field(title="Kind")
    failed_step: int | None = Field(default=None, title="Failed Step")
    successful_step: int | None = Field(default=None, title="Successful Step")
    arguments: tuple[str, ...] = Field(default=(), title="Arguments That Differed")
    score: float = Field(title="Score", ge=0, le=1)
    operation: int | None = Field(default=None, title="Operation")
    text: str = Field(title="Text")
