"""A task's outline, checked against those of similar tasks, and its wording for a new task."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple, Self

from pydantic import Field

from emg_neo4j.graph.phrases import POINTING, phrase_of
from emg_neo4j.slots import SHARED_BY, fill, is_answer, settle, transfer, unbound, values_of
from emg_neo4j.text import digest, printable
from emg_neo4j.trajectory import Frozen
from emg_neo4j.wording import words
from emg_neo4j.workflows.outline import IF_NEEDED, form_of, is_call, tool_of, without_repeats

_LAST_SLOT = re.compile(r"<\w+([^<>]*)>(?=(?: \(if needed\))?$)")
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
        nearest = next((other for other in others if _can_lend(other, own.task)), None)
        if nearest is None:
            return None
        others.remove(nearest)
        steps = [transfer(step, nearest.task, own.task) for step in nearest.steps]
    kept = {}
    for number, (step, peers) in enumerate(zip(steps, _peers(steps, others), strict=True)):
        # A task's own runs vouch for the steps that it names. All others need a second task.
        named = _asked_for(step, own.task) or (None in values_of(step) and not is_call(step))
        if peers or (own.steps and (named or len(others) < 2)):
            kept[number] = _generalized(step, peers)
    workflow = Workflow.of(without_repeats(_without_idle_moves(_aimed(kept, steps))))
    return workflow if _says_something(workflow.steps) else None


def workflow_text(workflow: Workflow, source_task: str, query: str) -> str:
    """The steps on one line, in the words of `query`; empty if they would mislead it, or tell it nothing.

    `source_task` is a task that shares the workflow.
    """
    steps = list(workflow.steps)
    asked = [step for step in steps if _asked_for(step, source_task)]
    unwanted = [step for step in asked if not _asked_for(step, query)]
    # The new task asks for something else, so only the way there is shared.
    diverges = bool(asked) and unwanted == asked
    if diverges:
        steps = _without_idle_moves(steps[: steps.index(asked[0])])
    lines = fill("\n".join(steps), source_task, query).split("\n")
    if not _says_something(lines) or (diverges and not is_call(asked[0])):
        return ""
    if _asks_more(query, source_task, steps):
        return ""
    notes = (IF_NEEDED if step in unwanted and not step.endswith(IF_NEEDED) else "" for step in steps)
    lines = [_UNFILLED.sub(r"\2", line) + note for line, note in zip(lines, notes, strict=True)]
    return printable(" → ".join([*without_repeats(lines), *["…"] * diverges]))


def _can_lend(other: Outline, task: str) -> bool:
    """Whether a task with no success may borrow an outline. A short one must have no word left over."""
    new = words(task)
    known = words(other.task).content | words(fill(" ".join(other.steps), other.task, task)).content
    return not new.is_short or any(map(is_call, other.steps)) or new.content <= known


def _asks_more(query: str, source_task: str, steps: Sequence[str]) -> bool:
    """Whether a short task is the source and more, as "put a clean mug there" is "put a pen there"."""
    new, source = words(query), words(source_task)
    if not (new.is_short and source.is_short) or any(map(is_call, steps)):
        return False
    text = " ".join(steps)
    dropped = source.content - new.content - words(fill(text, source_task, source_task)).content
    return not dropped and bool(new.content - source.content - words(fill(text, source_task, query)).content)


def _says_something(steps: Sequence[str]) -> bool:
    """Any agent would think of "search[<query>]" or "python <file>". It takes tools, or a thing by name."""
    steps = [step for step in steps if not is_answer(tool_of(step))]
    specific = any(is_call(step) or None in values_of(step) or _names_a_thing(step) for step in steps)
    return specific and len(set(map(tool_of, steps))) >= 2


def _names_a_thing(step: str) -> bool:
    return any(not word.startswith("<") for word in phrase_of(step.removesuffix(IF_NEEDED)).content)


def _without_idle_moves(steps: Sequence[str]) -> list[str]:
    """The steps without the moves that led to a step which has been left out."""
    moves = [phrase_of(step).is_move for step in steps]
    return [step for number, step in enumerate(steps) if not all(moves[number : number + 2])]


def _aimed(kept: dict[int, str], steps: Sequence[str]) -> list[str]:
    """The kept steps, with each move going where the step after it happens, in the same words."""
    before, after = "", ""
    for number in sorted(kept, reverse=True):
        place = _LAST_SLOT.search(steps[number])
        if not (phrase_of(steps[number]).is_move or steps[number].endswith(IF_NEEDED)):
            general = _LAST_SLOT.search(kept[number]) or re.search(r"(?<= )\w+$", kept[number])
            before, after = (place[1], general[0]) if place and general else ("", "")
        elif place and place[1] == before and (after.startswith("<") or after == before[1:]):
            kept[number] = steps[number].replace(place[0], after.replace("<object", "<place"))
    return list(kept.values())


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
    labelled = {step for step in steps if tool_of(step) in POINTING and all(values_of(step))}
    for other in others:
        # All clicks have one form, so the buttons that both pressed show which click is which.
        both = labelled.intersection(other.steps)
        a, b = ([step if step in both else form_of(step) for step in each] for each in (other.steps, steps))
        for theirs, ours, length in SequenceMatcher(a=a, b=b, autojunk=False).get_matching_blocks():
            for offset in range(length):
                peers[ours + offset].append(other.steps[theirs + offset])
    return peers


def _generalized(step: str, peers: list[str]) -> str:
    """The step with only the slots and values that most of the tasks which took it agree on."""
    values = values_of(step)
    rows = [values, *(row for row in map(values_of, peers) if len(row) == len(values))]
    votes = [column.count(column[0]) for column in zip(*rows, strict=True)]
    # A mug that happened to lie where it had to be put looks like a slot, until other tasks disagree.
    chance = [n for n, value in enumerate(values) if value is None and 2 * votes[n] < len(rows)]
    needed = max(SHARED_BY, 0.75 * len(rows))
    general = {value for value, count in zip(values, votes, strict=True) if count >= needed}
    return settle(step if is_call(step) else unbound(step, chance), general.__contains__)


def _asked_for(step: str, task: str) -> bool:
    """Whether the task uses the step's verb, as "cancel my order" does that of `cancel_order`."""
    verb = tool_of(step).partition("_")[0]
    return len(verb) > 3 and verb in task.lower()
