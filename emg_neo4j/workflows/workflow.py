"""A task's outline, checked against those of similar tasks, and its wording for a new task."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple, Self

from pydantic import Field

from emg_neo4j.slots import SHARED_BY, fill, is_answer, settle, transfer, values_of
from emg_neo4j.text import digest, printable
from emg_neo4j.trajectory import Frozen
from emg_neo4j.wording import words
from emg_neo4j.workflows.outline import kind_of, tool_of, without_repeats

_UNFILLED = re.compile(r"\b(\w+)=(<\1>)")


class Outline(NamedTuple):
    """A task's text, what `outline_of` gave for it, and how similar it is to the task at hand."""

    task: str
    steps: tuple[str, ...]
    similarity: float = 1.0


class Workflow(Frozen):
    """The steps that solve a kind of task. They are templates (see `slots`), and hold no task's values."""

    id: str = Field(title="Workflow")
    steps: tuple[str, ...] = Field(title="Steps")
    tools: tuple[str, ...] = Field(title="Tools")

    @classmethod
    def of(cls, steps: Sequence[str]) -> Self:
        tools = tuple(dict.fromkeys(map(tool_of, steps)))
        return cls(id=digest("workflow", steps), steps=tuple(steps), tools=tools)


def workflow_of(own: Outline, similar: Sequence[Outline]) -> Workflow | None:
    """The workflow of `own.task`, with slots that point into that task, or None if it would say nothing."""
    others = _distinct(own, similar)
    steps: Sequence[str] = own.steps
    if not steps:
        if len(others) < 2:
            return None
        nearest = others.pop(0)
        steps = [transfer(step, nearest.task, own.task) for step in nearest.steps]
    kept = []
    for step, peers in zip(steps, _peers(steps, others), strict=True):
        # A task's own runs vouch for what it names and for how it ends. All else needs a second task.
        essential = None in values_of(step) or step == steps[-1] or _asked_for(step, own.task)
        if peers or (own.steps and (essential or len(others) < 2)):
            kept.append(_generalized(step, peers))
    workflow = Workflow.of(without_repeats(kept))
    return workflow if sum(not is_answer(tool) for tool in workflow.tools) >= 2 else None


def workflow_text(workflow: Workflow, source_task: str, query: str) -> str:
    """The steps on one line, in the words of `query`. `source_task` is a task that shares the workflow."""
    lines = []
    for step in workflow.steps:
        line = _UNFILLED.sub(r"\2", fill(step, source_task, query))
        doubtful = (
            _asked_for(step, source_task) and not _asked_for(step, query) and step != workflow.steps[-1]
        )
        lines.append(f"{line} (if needed)" if doubtful else line)
    return printable(" → ".join(without_repeats(lines)))


def _distinct(own: Outline, similar: Sequence[Outline]) -> list[Outline]:
    """The outlines with steps, most similar first. Tasks with one text count as one task."""
    by_text: dict[tuple[str, ...], Outline] = {}
    for outline in sorted(similar, key=lambda outline: (-outline.similarity, outline.task, outline.steps)):
        if outline.steps:
            by_text.setdefault(tuple(words(outline.task).folded), outline)
    if own.steps:
        by_text.pop(tuple(words(own.task).folded), None)
    return list(by_text.values())


def _peers(steps: Sequence[str], others: Sequence[Outline]) -> list[list[str]]:
    """For each step, the steps of other outlines that align with it."""
    peers: list[list[str]] = [[] for _ in steps]
    matcher = SequenceMatcher(b=[kind_of(step) for step in steps], autojunk=False)
    for other in others:
        matcher.set_seq1([kind_of(step) for step in other.steps])
        for theirs, ours, length in matcher.get_matching_blocks():
            for offset in range(length):
                peers[ours + offset].append(other.steps[theirs + offset])
    return peers


def _generalized(step: str, peers: list[str]) -> str:
    """The step with only those of its values that several tasks, and most that took the step, agree on."""
    tasks = Counter(value for template in (step, *peers) for value in set(values_of(template)))
    return settle(step, lambda value: tasks[value] >= max(SHARED_BY, 0.7 * (len(peers) + 1)))


def _asked_for(step: str, task: str) -> bool:
    """Whether the task uses the step's verb, as "cancel my order" does that of `cancel_order`."""
    verb = tool_of(step).partition("_")[0]
    return len(verb) > 3 and verb in task.lower()
