"""A correction's key edits, as advice for a similar task. It says what kind of thing went wrong, never with what."""

from collections.abc import Iterator

from emg_neo4j.corrections import Correction, KeyEdit
from emg_neo4j.graph.actions import CALL, SHELL, Action, command_of
from emg_neo4j.graph.runs import NormalStep, Run
from emg_neo4j.lessons.findings import edit_findings, trusted_edits
from emg_neo4j.lessons.topics import FIELD_NAME, is_phrase, kind_of, topic_of
from emg_neo4j.lessons.values import Advice
from emg_neo4j.slots import is_answer, literal, slot, values_of
from emg_neo4j.trajectory import REPLY
from emg_neo4j.workflows.commands import command_templates

_MOST_ARGUMENTS = 2

Told = tuple[str, list[Action]]  # a sentence, and the actions that it names


def correction_advice(correction: Correction, failed: Run, successful: Run) -> Advice | None:
    """None if the key edits say nothing that another task could use."""
    sentences, tools, lessons = [], [], []
    for index, edit in trusted_edits(correction):
        if told := _told(edit, failed, successful):
            sentences.append(told[0])
            tools += map(topic_of, told[1])
            lessons += (finding.lesson for finding in edit_findings(correction, index, failed, successful))
    if not sentences:
        return None
    opening = "A run on a similar task " + ("may have failed" if correction.speculative else "failed")
    return Advice(
        template=f"{opening} because it {'; it also '.join(dict.fromkeys(sentences))}.",
        tools=tuple(dict.fromkeys(tools)),
        lessons=tuple(dict.fromkeys(lessons)),
    )


def _told(edit: KeyEdit, failed: Run, successful: Run) -> Told | None:
    ours = None if edit.failed_step is None else failed.steps[edit.failed_step]
    theirs = None if edit.successful_step is None else successful.steps[edit.successful_step]
    actions = [step.action for step in (ours, theirs) if step]
    if any(action.type == SHELL for action in actions):
        return _commands(theirs, failed, successful) if theirs and edit.kind == "missing" else None
    if any(action.type == REPLY or is_answer(action.name) for action in actions):
        return None
    # The slots point into the failed run's task, which is the one that a new task is matched with.
    task = failed.task
    if edit.kind == "missing" and theirs:
        done = any(step.valid and step.action.name == theirs.action.name for step in failed.steps)
        if done and is_phrase(theirs.action) and None not in values_of(_shown(theirs.action, task)):
            return None
        verb = "left out a further" if done else "left out"
        return f"{verb} {_shown(theirs.action, task)}", [theirs.action]
    if edit.kind == "extra" and ours:
        return _extra(ours.action, successful, task)
    if edit.kind == "loop" and ours:
        return f"kept repeating {_shown(ours.action, task)} with nothing new to show for it", [ours.action]
    if not (ours and theirs) or edit.failed_step is None or edit.successful_step is None:
        return None
    if edit.kind == "order":
        return f"did {_shown(ours.action, task)} before {_shown(theirs.action, task)}, not after", actions
    if ours.action.type == CALL and ours.action.name == theirs.action.name:
        before = successful.steps[: edit.successful_step]
        names = list(filter(FIELD_NAME.fullmatch, edit.arguments))[:_MOST_ARGUMENTS]
        faults = [_fault(name, ours.action, theirs.action, task, before) for name in names]
        if faults:
            outcome = "was refused after calling" if edit.kind == "refused" else "called"
            told = " and ".join(faults)
            return f"{outcome} {_shown(ours.action, task)} with {told}", [ours.action]
    if edit.kind == "refused":
        return _premature(
            theirs.action, failed.steps[: edit.failed_step], successful.steps[: edit.successful_step], task
        )
    return _replaced(ours.action, theirs.action, task)


def _shown(action: Action, task: str) -> str:
    """A tool's name, or a text action with slots for its objects."""
    if not is_phrase(action):
        return f"`{literal(action.name)}`"
    target = action.target and slot(kind_of(action.target), task, "object")
    destination = action.destination and slot(kind_of(action.destination), task, "place")
    parts = [literal(action.name), target, action.arguments.get("preposition"), destination]
    return f"`{' '.join(filter(None, parts))}`"


def _extra(action: Action, successful: Run, task: str) -> Told | None:
    used = any(step.valid and step.action.name == action.name for step in successful.steps)
    if not is_phrase(action):
        need = "once more than the task needed" if used else "when the task did not call for it or allow it"
        return f"called {_shown(action, task)} {need}", [action]
    if action.target and None not in values_of(slot(kind_of(action.target), task)):
        return f"used `{literal(action.name)}` on something that the task does not name", [action]
    return None if used else (f"did {_shown(action, task)}, which the successful run never did", [action])


def _replaced(ours: Action, theirs: Action, task: str) -> Told | None:
    wrong, right = _shown(ours, task), _shown(theirs, task)
    if ours.name != theirs.name:
        return f"did {wrong} in place of {right}", [ours, theirs]
    if [value for value in values_of(right) if value is None] <= [v for v in values_of(wrong) if v is None]:
        return None  # The task's words do not tell the two apart.
    return f"used `{literal(ours.name)}` on something other than the task names, in place of {right}", [
        theirs
    ]


def _premature(
    action: Action, ours: tuple[NormalStep, ...], theirs: tuple[NormalStep, ...], task: str
) -> Told | None:
    """A refused action that worked in the successful run, right after a step that the failed run lacked."""
    mine, before = (
        next((step.action for step in reversed(steps) if step.valid and step.action.type != REPLY), None)
        for steps in (ours, theirs)
    )
    if before is None or before.name == action.name or (mine and mine.label == before.label):
        return None
    return f"tried {_shown(action, task)} without first doing {_shown(before, task)}", [action, before]


def _fault(name: str, ours: Action, theirs: Action, task: str, before: tuple[NormalStep, ...]) -> str:
    """How an argument was wrong, and where the successful run got the right value."""
    old, new = ours.arguments.get(name), theirs.arguments.get(name)
    if old is None or new is None:
        return f"no `{name}`" if old is None else f"a needless `{name}`"
    if isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new):
            return f"too {'few' if len(old) < len(new) else 'many'} items in `{name}`"
        new = next((item for item in new if item not in old), None)
    if type(old) in (int, float) and type(new) in (int, float):
        return f"`{name}` too {'low' if old < new else 'high'}"
    return f"the wrong `{name}`{_source(new, task, before) if isinstance(new, str) else ''}"


def _source(text: str, task: str, before: tuple[NormalStep, ...]) -> str:
    if len(text) < 3:
        return ""
    if text in task:
        return " (the request gave the right one)"
    calls = (step for step in reversed(before) if step.valid and step.action.type == CALL)
    tool = next(
        (step.action.name for step in calls if text in step.result and text not in str(step.written)), None
    )
    return f" (the right one was in the result of `{literal(tool)}`)" if tool else ""


def _commands(theirs: NormalStep, failed: Run, successful: Run) -> Told | None:
    """The parts of a command that the failed run had nothing like."""

    def parts(step: NormalStep) -> Iterator[str]:
        return command_templates(command_of(step.written, successful.profile) or "", failed.task)

    done = {part for step in failed.steps if step.valid for part in parts(step)}
    missing = list(dict.fromkeys(part for part in parts(theirs) if part not in done))[:2]
    if not missing:
        return None
    return f"left out {' and '.join(f'`{part}`' for part in missing)}", [theirs.action]
