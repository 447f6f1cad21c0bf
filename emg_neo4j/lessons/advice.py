"""A correction's key edits as advice for a similar task: what kind of thing went wrong, never with what."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from emg_neo4j.corrections import Correction, KeyEdit
from emg_neo4j.graph.actions import CALL, SHELL, command_of
from emg_neo4j.graph.phrases import phrase_of
from emg_neo4j.graph.runs import NormalStep, Run
from emg_neo4j.lessons.findings import edit_findings, substitute, trusted_edits
from emg_neo4j.lessons.privacy import is_common_name
from emg_neo4j.lessons.requests import only_looks
from emg_neo4j.lessons.topics import FIELD_NAME, is_phrase, kind_of, pattern_of, topic_of
from emg_neo4j.lessons.values import Advice
from emg_neo4j.slots import is_answer, is_identifier, literal, settle, slot, values_of
from emg_neo4j.trajectory import REPLY
from emg_neo4j.workflows.commands import command_templates

_MOST_PARTS = 2


class _Told(NamedTuple):
    text: str  # it completes "The run failed because it ..."
    steps: Sequence[NormalStep] = ()  # those whose tools it names


def correction_advice(correction: Correction, failed: Run, successful: Run) -> Advice | None:
    """The advice, whose slots point into the failed run's task, or None if no other task could use it."""
    texts: list[str] = []
    tools: list[str] = []
    lessons: list[str] = []
    for index, edit in trusted_edits(correction):
        # Beside another task's success, a second difference is mostly a difference between the tasks.
        if texts and correction.speculative:
            break
        if told := _told(edit, failed, successful):
            texts.append(told.text)
            tools += (topic_of(step.action) for step in told.steps if is_common_name(step))
            lessons += (finding.lesson for finding in edit_findings(correction, index, failed, successful))
    if not texts:
        return None
    opening = "A run on a similar task " + ("may have failed" if correction.speculative else "failed")
    return Advice(
        template=f"{opening} because it {'; it also '.join(dict.fromkeys(texts))}.",
        tools=tuple(dict.fromkeys(tools)),
        lessons=tuple(dict.fromkeys(lessons)),
    )


def _told(edit: KeyEdit, failed: Run, successful: Run) -> _Told | None:
    ours = None if edit.failed_step is None else failed.steps[edit.failed_step]
    theirs = None if edit.successful_step is None else successful.steps[edit.successful_step]
    steps = [step for step in (ours, theirs) if step]
    if any(step.action.type == SHELL for step in steps):
        return _commands(theirs, failed) if theirs and edit.kind == "missing" else None
    if any(step.action.type == REPLY or is_answer(step.action.name) or not is_common_name(step) for step in steps):
        return None
    task = failed.task
    if edit.kind == "missing" and theirs:
        other = substitute(failed, successful, edit.successful_step or 0)
        return _missing(theirs, failed) if other is None else _replaced(failed.steps[other], theirs, task)
    if edit.kind == "extra" and ours:
        return _extra(ours, failed, successful)
    # Without its objects, a loop says only that the run was stuck.
    if edit.kind == "loop" or not (ours and theirs):
        return None
    if edit.kind == "order":
        first, second = _shown(ours, task), _shown(theirs, task)
        return _Told(f"did {first} before {second}, not after", steps) if first != second else None
    before = successful.steps[: edit.successful_step]
    names = list(filter(FIELD_NAME.fullmatch, edit.arguments))[:_MOST_PARTS]
    if names and ours.action.type == CALL and ours.action.name == theirs.action.name:
        faults = [_fault(name, ours, theirs, task, before) for name in names]
        text = f"called {_shown(ours, task)} with {' and '.join(fault.text for fault in faults)}"
        return _Told(text, [ours, *(step for fault in faults for step in fault.steps)])
    if edit.kind == "refused":
        return _premature(theirs, failed.steps[: edit.failed_step], before, task)
    return _replaced(ours, theirs, task)


def _shown(step: NormalStep, task: str, role: str = "object") -> str:
    """A tool's name, or a text action with slots for its objects."""
    if not is_phrase(step.action):
        return f"`{literal(step.action.name)}`"
    # Where the old task's things happened to lie says nothing of the new task's.
    moves, link = phrase_of(str(step.written)).is_move, step.action.arguments.get("preposition")
    target = "<place>" if moves else slot(kind_of(step.action.target), task, role)
    other = slot(kind_of(step.action.destination), task, "tool" if link == "with" else "place")
    destination = "<place>" if link == "from" else other
    return settle(f"`{pattern_of(step, target, destination)}`", lambda _: False)


def _from_task(step: NormalStep, task: str) -> int:
    """How many of the step's objects the task names."""
    return values_of(_shown(step, task)).count(None)


def _has(run: Run, step: NormalStep) -> bool:
    return any(other.valid and other.action.name == step.action.name for other in run.steps)


def _missing(step: NormalStep, failed: Run) -> _Told | None:
    shown = _shown(step, failed.task)
    if not _has(failed, step):
        return _Told(f"left out {shown}", [step])
    if not is_phrase(step.action):
        return _Told(f"called {shown} fewer times than the task needed", [step])
    if not _from_task(step, failed.task):
        return None
    again = any(other.valid and _shown(other, failed.task) == shown for other in failed.steps)
    return _Told(f"did {shown} fewer times than the task needed" if again else f"left out {shown}", [step])


def _extra(step: NormalStep, failed: Run, successful: Run) -> _Told | None:
    task = failed.task
    shown, needed = _shown(step, task), _has(successful, step)
    if not is_phrase(step.action):
        if needed:
            return _Told(f"called {shown} more times than the task needed", [step])
        calls = [each for each in successful.steps if each.valid and each.action.type == CALL]
        others = [each for each in calls[-1:] if not (_has(failed, each) or only_looks(each.action.name))]
        instead = "".join(f" (the successful run called {_shown(other, task)})" for other in others)
        return _Told(f"called {shown} when the task did not call for it or allow it{instead}", [step, *others])
    if not needed:
        return _Told(f"did {shown}, which the successful run never did", [step])
    if step.action.target and not _from_task(step, task):
        return _Told(f"did {shown} with something that the task does not name", [step])
    return None


def _replaced(ours: NormalStep, theirs: NormalStep, task: str) -> _Told | None:
    right = _shown(theirs, task)
    if ours.action.name != theirs.action.name:
        return _Told(f"did {_shown(ours, task)} in place of {right}", [ours, theirs])
    if _from_task(theirs, task) > _from_task(ours, task):
        return _Told(f"chose something that the task does not name, where {right} was right", [theirs])
    return None


def _premature(step: NormalStep, ours: Sequence[NormalStep], theirs: Sequence[NormalStep], task: str) -> _Told | None:
    """A refused action that worked in the successful run, right after a step that the failed run lacked."""
    mine, before = (
        next((each for each in reversed(steps) if each.valid and each.action.type != REPLY), None)
        for steps in (ours, theirs)
    )
    if before is None or before.action.name == step.action.name or before.action.type == SHELL:
        return None
    if mine and mine.action.label == before.action.label:
        return None
    # Unlike a move, a call need not be the very last thing done.
    if before.action.type == CALL and any(each.valid and each.action.name == before.action.name for each in ours):
        return None
    first = _shown(before, task, "place" if before.action.target != step.action.target else "object")
    return _Told(f"tried {_shown(step, task)} without first doing {first}", [step, before])


def _fault(name: str, ours: NormalStep, theirs: NormalStep, task: str, before: Sequence[NormalStep]) -> _Told:
    """How an argument was wrong, and where the successful run got the right value."""
    old, new = ours.action.arguments.get(name), theirs.action.arguments.get(name)
    if old is None or new is None:
        return _Told(f"no `{name}`" if old is None else f"a needless `{name}`")
    if isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new):
            return _Told(f"too {'few' if len(old) < len(new) else 'many'} items in `{name}`")
        new = next((item for item in new if item not in old), None)
    elif type(old) in (int, float) and type(new) in (int, float):
        return _Told(f"`{name}` too {'low' if old < new else 'high'}")
    wrong = f"the wrong `{name}`"
    if not isinstance(new, str) or not is_identifier(new):
        return _Told(wrong)
    if new in task:
        return _Told(f"{wrong} (the request gave the right one)")
    calls = (step for step in reversed(before) if step.valid and step.action.type == CALL)
    if source := next((step for step in calls if new in step.result and new not in str(step.written)), None):
        return _Told(f"{wrong} (the right one was in the result of {_shown(source, task)})", [source])
    return _Told(wrong)


def _commands(theirs: NormalStep, failed: Run) -> _Told | None:
    """The parts of a command that the failed run had nothing like."""

    def parts(step: NormalStep) -> Iterator[str]:
        return command_templates(command_of(step.written, failed.profile) or "", failed.task)

    done = {part for step in failed.steps if step.valid for part in parts(step)}
    missing = list(dict.fromkeys(part for part in parts(theirs) if part not in done))[:_MOST_PARTS]
    return _Told(f"left out {' and '.join(f'`{part}`' for part in missing)}", [theirs]) if missing else None
