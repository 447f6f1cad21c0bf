"""Guidance, as callers get it."""

from typing import Literal

from pydantic import Field

from emg_neo4j.trajectory import Frozen

ItemKind = Literal["workflow", "lesson", "correction", "strategy"]


class Item(Frozen):
    """One piece of guidance. `emg show` takes its id, and each id in its evidence."""

    id: str = Field(title="Item")
    kind: ItemKind = Field(title="Kind")
    text: str = Field(title="Text")
    score: float = Field(title="Score")
    evidence: tuple[str, ...] = Field(default=(), title="Evidence Runs")
    speculative: bool = Field(default=False, title="Speculative")
    pinned: bool = Field(default=False, title="Pinned")
    probability: float | None = Field(default=None, title="Selection Probability")


class Match(Frozen):
    """A stored task that the guidance was drawn from."""

    task: str = Field(title="Task")
    score: float = Field(title="Similarity")


class Guidance(Frozen):
    """Prompt-ready text, and the items that it is made of. It is empty, and false, when nothing applies."""

    id: str = Field(title="Guidance")
    text: str = Field(title="Text")
    items: tuple[Item, ...] = Field(title="Items")
    similar: tuple[Match, ...] = Field(default=(), title="Similar Tasks")

    def __bool__(self) -> bool:
        return bool(self.items)

    def __str__(self) -> str:
        return self.text
