"""Listing lessons and strategies, and overruling them."""

from collections.abc import Iterable
from typing import Any, Literal

from pydantic import Field

from emg_neo4j.errors import InputError, NotFoundError
from emg_neo4j.graph.actions import fold
from emg_neo4j.guidance.overrides import Override, Status
from emg_neo4j.redaction import Redactor
from emg_neo4j.store.namespace import Namespace, Transaction
from emg_neo4j.store.runs import find
from emg_neo4j.text import digest, quoted
from emg_neo4j.trajectory import Frozen

_REVIEWABLE = ("override", "lesson", "strategy", "workflow", "correction")
_LONGEST_TEXT = 2000


class Entry(Frozen):
    """A lesson or a strategy, as a reviewer sees it. One that nobody has ruled on is "new"."""

    id: str = Field(title="Item")
    kind: Literal["lesson", "strategy"] = Field(title="Kind")
    status: Status | Literal["new"] = Field(title="Status")
    text: str = Field(title="Text")
    learned_text: str | None = Field(title="Text As Learned")
    tools: tuple[str, ...] = Field(default=(), title="Tools")
    confidence: float = Field(default=1.0, title="Confidence")
    speculative: bool = Field(default=False, title="Speculative")
    support: int = Field(default=0, title="Evidence Count")
    supporting: tuple[str, ...] = Field(default=(), title="Supporting Runs")
    contradicting: tuple[str, ...] = Field(default=(), title="Contradicting Runs")


class Review:
    """`memory.review`. Each change reaches every running client within a few seconds."""

    def __init__(self, space: Namespace, redactor: Redactor) -> None:
        self._space = space
        self._redactor = redactor

    def entries(self, *, new: bool = False) -> list[Entry]:
        """Lessons, then strategies, each with the best supported first."""
        nodes = {row["kind"]: row["nodes"] for row in self._space.run("recall/shelf")}
        overrides = {node["id"]: node for node in nodes["override"]}
        nodes["lesson"] += [node | {"text": None} for node in overrides.values() if node["added"]]
        entries = []
        for kind in ("lesson", "strategy"):
            for node in sorted(nodes[kind], key=lambda node: (-node.get("support", 0), node["id"])):
                said = overrides.get(node["id"], {})
                text, status = said.get("text", node["text"]), said.get("status", "new")
                fields = {"kind": kind, "status": status, "text": text, "learned_text": node["text"]}
                entries.append(Entry.model_validate(node | fields))
        return [entry for entry in entries if entry.status == "new" or not new]

    def approve(self, item: str) -> Override:
        """Serve it where it applies, to clients that serve only what was approved too. This undoes `disable`."""
        return self._change(item, status="approved")

    def disable(self, item: str) -> Override:
        """Never serve it, however much more is learned."""
        return self._change(item, status="disabled")

    def pin(self, item: str) -> Override:
        """Serve it first, whatever the task."""
        return self._change(item, status="pinned")

    def reword(self, item: str, text: str) -> Override:
        return self._change(item, text=self._checked(text))

    def add(self, text: str, *, tools: Iterable[str] = ()) -> Override:
        """A lesson of one's own. It starts pinned."""
        text = self._checked(text)
        names = tuple(map(fold, [tools] if isinstance(tools, str) else tools))
        override = Override(id=digest("added", text), status="pinned", text=text, added=True, tools=names)
        return self._space.write(lambda transaction: _put(override, transaction))

    def reset(self, item: str) -> Override:
        """Take back all that was said of it. A lesson of one's own is deleted."""

        def work(transaction: Transaction) -> Override:
            found = _existing(item, transaction).id
            transaction.delete("override", [found])
            transaction.announce("advice")
            return Override(id=found)

        return self._space.write(work)

    def _change(self, item: str, **changes: Any) -> Override:
        return self._space.write(
            lambda transaction: _put(_existing(item, transaction).model_copy(update=changes), transaction)
        )

    def _checked(self, text: str) -> str:
        if not 0 < len(text.strip()) <= _LONGEST_TEXT:
            raise InputError(f"The text of a lesson is 1 to {_LONGEST_TEXT:,} characters.")
        return self._redactor.text(text.strip().encode(errors="replace").decode())


def _existing(item: str, transaction: Transaction) -> Override:
    ids = {found for kind in _REVIEWABLE for found in find(transaction, kind, item)}
    if not ids:
        raise NotFoundError(f"This namespace has no lesson or strategy {quoted(item)}: `emg lessons` lists them.")
    if len(ids) > 1:
        raise InputError(f"More than one id starts with {quoted(item)}: give more of it.")
    (found,) = ids
    return Override.model_validate(transaction.get("override", ids).get(found, {"id": found}))


def _put(override: Override, transaction: Transaction) -> Override:
    transaction.put("override", [override.model_dump()])
    transaction.announce("advice")
    return override
