"""Key edits about how a run ended: in a loop, or before it was done."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from emg_neo4j.corrections import wording
from emg_neo4j.corrections.key_edits import KeyEdit
from emg_neo4j.graph.actions import hands_in
from emg_neo4j.graph.profile import rules_of
from emg_neo4j.graph.runs import Run
from emg_neo4j.text import plural, quoted
from emg_neo4j.trajectory import REPLY

_STOPPED = re.compile(
    r"max|limit|time.?out|timed.out|truncat|cut.?off|budget|exceed|too.many|out.of|length|interrupt|abort|"
    r"cost|context|crash|error|exception",
    re.IGNORECASE,
)
_HANDING_IN = re.compile(r"finish|submit|done|(?:final.?)?answer")
_LOOP = 3
_STREAK = 5


def cut_off(failed: Run, successful: Run) -> str | None:
    """Why the run seems to have been stopped before it was done, if it does."""
    steps = plural(len(failed.steps), "step")
    ended = failed.trajectory.ended
    if ended and ended != successful.trajectory.ended and _STOPPED.search(ended):
        return f"The run was cut off after {steps} ({quoted(ended)})."
    # Searching from 1 keeps a task that merely starts with "Submit" from naming a closing command.
    expected = _hands_in(successful) or rules_of(failed.profile).closing.search(failed.task, 1)
    if expected and not _hands_in(failed):
        return f"The run seems to have been cut off: it stopped after {steps} without handing in its work."
    return None


def _hands_in(run: Run) -> bool:
    last = next((step for step in reversed(run.steps) if step.action.type != REPLY), run.steps[-1])
    return bool(_HANDING_IN.fullmatch(last.action.name)) or hands_in(last.written, run.profile)


def loops(failed: Run, successful: Run) -> Iterator[KeyEdit]:
    """The failed run's worst rut, if the successful run had none as bad."""
    stuck, text = max(_ruts(failed), key=lambda rut: len(rut[0]), default=([], ""))
    if len(stuck) > max((len(steps) for steps, _ in _ruts(successful)), default=0):
        share = len(stuck) / len(failed.steps)
        to_the_end = stuck[-1] >= len(failed.steps) - 2
        yield KeyEdit(kind="loop", failed_step=stuck[0], score=0.1 + 0.45 * share + 0.3 * to_the_end, text=text)


def _ruts(run: Run) -> Iterator[tuple[list[int], str]]:
    """Steps that repeat an action to no effect, and streaks of refusals."""
    repeats = defaultdict(list)
    for number, step in enumerate(run.steps):
        if step.action.type != REPLY:
            repeats[step.action.label, step.result].append(number)
    for numbers in repeats.values():
        if len(numbers) >= _LOOP:
            step = run.steps[numbers[0]]
            result = f" ({quoted(step.result, 60)})" if step.result.strip() else ""
            yield (
                numbers,
                f"Do not repeat {wording.action(step)}: {len(numbers)} tries had one result{result}.",
            )
    for valid, group in groupby(range(len(run.steps)), key=lambda number: run.steps[number].valid):
        numbers = list(group)
        if not valid and len(numbers) >= _STREAK:
            first = run.steps[numbers[0]]
            told = f"{len(numbers)} actions in a row were refused, starting with {wording.action(first)}"
            yield numbers, f"Change course after a refusal: {told} ({quoted(first.result, 60)})."
