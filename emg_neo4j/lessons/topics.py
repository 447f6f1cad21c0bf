"""The kind of an action, and the slots in which actions of one kind differ."""

import re
from collections.abc import Iterator
from typing import Any

from emg_neo4j.graph.actions import CALL, SHELL, Action
from emg_neo4j.graph.runs import NormalStep, Run, per_run
from emg_neo4j.graph.shell import missing_programs, working_parts
from emg_neo4j.trajectory import REPLY

Scalar = str | int | float | bool

# A key with anything else in it, such as a digit, is data and not the name of a field.
FIELD_NAME = re.compile(r"[A-Za-z_][A-Za-z_-]{0,39}\d?")
NOT_FOUND = "not found"
TIMED_OUT = "timed out"

_PROMPT = "$ "
_LONGEST_TOPIC = 64
_PROGRAM = re.compile(r"[a-z]{2,20}\d?")


def topic_of(action: Action) -> str:
    """The kind of an action. A program's has a mark, since `find` in a shell is not the verb of a game."""
    return f"{_PROMPT}{name_of(action)}" if action.type == SHELL else name_of(action)


def name_of(action: Action) -> str:
    """The tool's name, the verb, or the program that a shell command runs."""
    if action.type == SHELL:
        texts = [value for _, value in sorted(action.arguments.items()) if isinstance(value, str)]
        command = action.arguments.get("command") or max(texts, key=len, default="")
        return next((part.program for part in working_parts(str(command)[:200])), SHELL)[:_LONGEST_TOPIC]
    return action.name[:_LONGEST_TOPIC]


def program_in(topic: str) -> str:
    """The program that a topic is about, or nothing if it is a tool or a verb."""
    return topic.removeprefix(_PROMPT) if topic.startswith(_PROMPT) else ""


def machine_faults(step: NormalStep) -> Iterator[tuple[str, str]]:
    """A topic and its fault, for a time limit and for each program that was not found, even if the rest ran."""
    if step.action.type != SHELL:
        return
    if not step.valid and TIMED_OUT in step.result:
        yield _PROMPT + SHELL, TIMED_OUT
    for program in missing_programs(step.result):
        # A path, or a word from inside a script, is one task's own.
        if _PROGRAM.fullmatch(program) and program in str(step.written):
            yield _PROMPT + program, NOT_FOUND


def topics_of(run: Run) -> set[str]:
    return {*steps_by_topic(run), *(topic for step in run.steps for topic, _ in machine_faults(step))}


@per_run
def steps_by_topic(run: Run) -> dict[str, list[int]]:
    numbers: dict[str, list[int]] = {}
    for number, step in enumerate(run.steps):
        numbers.setdefault(topic_of(step.action), []).append(number)
    return numbers


def is_phrase(action: Action) -> bool:
    """Whether the action is a sentence-like command, such as "take mug 1 from shelf 2"."""
    return action.type not in (CALL, SHELL, REPLY)


def slots_of(action: Action) -> dict[str, list[Scalar]]:
    """The values in each slot, by the name that guidance gives it: <target>, `id` or `flights.date`."""
    if action.type == SHELL:
        return {}
    slots: dict[str, list[Scalar]] = {}
    if is_phrase(action):
        parts = {"target": action.target, "destination": action.destination, **action.arguments}
        return {f"<{name}>": [value] for name, value in parts.items() if value and name != "preposition"}
    for name, argument in action.arguments.items():
        if FIELD_NAME.fullmatch(name):
            for path, value in _leaves(name, argument):
                slots.setdefault(f"`{path}`", []).append(value)
    return slots


def pattern_of(step: NormalStep, target: str = "<target>", destination: str = "<destination>") -> str:
    """The action without its values: "take <target> from <destination>", or just the tool's name."""
    action, topic = step.action, name_of(step.action)
    if not is_phrase(action):
        return topic
    if str(step.written).rstrip().endswith("]"):
        return f"{topic}[{target}]"
    parts = [
        topic,
        action.target and target,
        action.arguments.get("preposition"),
        action.destination and destination,
    ]
    return " ".join(filter(None, parts))


def kind_of(name: str) -> str:
    """What sort of thing a text action names: "mug 2" is a "mug"."""
    return name.rstrip("0123456789 ")


def _leaves(path: str, value: Any) -> Iterator[tuple[str, Scalar]]:
    if isinstance(value, list):
        for item in value:
            yield from _leaves(path, item)
    elif isinstance(value, dict):
        for name, item in value.items():
            if FIELD_NAME.fullmatch(name):
                yield from _leaves(f"{path}.{name}", item)
    elif value is not None:
        yield path, value
