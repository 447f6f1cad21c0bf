"""Mapping a run onto a path through a machine."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from emg_neo4j.corrections.effects import odds_from_name
from emg_neo4j.graph.actions import SHELL, Action
from emg_neo4j.graph.runs import NormalStep, Run
from emg_neo4j.lessons.privacy import is_common_name
from emg_neo4j.lessons.topics import name_of
from emg_neo4j.slots import is_answer
from emg_neo4j.strategies.machine import END, START, Machine, Part, Sign, built_in, state_label, state_name
from emg_neo4j.text import digest
from emg_neo4j.trajectory import REPLY

LONGEST_PATH = 32

_READ = 300  # characters of a thought, a command or a result
_LONGEST_CYCLE = 4
_NAME = re.compile(r"[^\W\d][\w .-]{0,47}")
_REQUEST = re.compile(r"\b(?:can|could|will|would) you (?!tell|say|name|find out)", re.IGNORECASE)
_THOUGHT: frozenset[Sign] = frozenset({"thought"})
_REFUSAL: frozenset[Sign] = frozenset({"refusal"})


@dataclass(frozen=True)
class Path:
    machine: Machine
    states: tuple[str, ...]

    @cached_property
    def id(self) -> str:
        return digest("path", self.machine.name, self.states)

    @cached_property
    def moves(self) -> dict[str, list[str]]:
        """For each situation that the path passes through, what it does there."""
        moves: dict[str, dict[str, None]] = {}
        landmark = previous = START
        for label in (*self.states, END):
            for situation in (landmark, previous):
                if situation == START or self.machine.state(situation).after:
                    moves.setdefault(situation, {})[label] = None
            previous = label
            if not self.machine.state(label).passing:
                landmark = label
        return {situation: list(labels) for situation, labels in moves.items()}


@lru_cache(maxsize=16384)
def move_id(machine: str, after: str, then: str) -> str:
    return digest("move", machine, after, then)


def machine_for(run: Run) -> Machine:
    """The built-in machine that suits a run: it answers a question if it changes nothing and talks to nobody."""
    *before, last = (step.action for step in run.steps)
    answers = "answer" in _signs(last) and last.type != REPLY
    asked = answers or (run.task.rstrip().endswith("?") and not _REQUEST.search(run.task[-_READ:]))
    acts = any(action.type in (SHELL, REPLY) or "change" in _signs(action) for action in before)
    return built_in("answering" if asked and not acts and last.type != SHELL else "acting")


def path_of(run: Run, machine: Machine) -> Path:
    return tidied(machine, _labels(run, machine))


def _labels(run: Run, machine: Machine) -> Iterator[str]:
    current = START
    for step in run.steps:
        for part, text, signs in _parts(step):
            for name, wanted, pattern in machine.choices[current, part]:
                if wanted & signs or (pattern and pattern.search(text)):
                    current = name
                    yield label_at(machine, name, step)
                    break


def label_at(machine: Machine, state: str, step: NormalStep) -> str:
    """A state's label at a step. The name of a script, or the first word of a stray sentence, stays out of it."""
    if not machine.states[state].named or step.action.type == SHELL or not is_common_name(step):
        return state
    name = name_of(step.action)
    return state_label(state, name if _NAME.fullmatch(name) else "")


def _parts(step: NormalStep) -> Iterator[tuple[Part, str, frozenset[Sign]]]:
    if step.thought:
        yield "thought", step.thought[:_READ], _THOUGHT
    action = step.action
    text = name_of(action)
    if action.type == SHELL:
        text += " " + " ".join(str(value)[:_READ] for value in action.arguments.values())
    yield "action", text, _signs(action) if step.valid else _signs(action) | {"refused"}
    yield "result", step.result[:_READ], frozenset() if step.valid else _REFUSAL


def _signs(action: Action) -> frozenset[Sign]:
    if action.type == SHELL:
        return frozenset({"action"})
    if is_answer(action.name):
        return frozenset({"action", "reply", "answer"} if action.type == REPLY else {"action", "answer"})
    return _effect(action.name)


@lru_cache(maxsize=4096)
def _effect(name: str) -> frozenset[Sign]:
    odds = odds_from_name(Action(type=name))
    return frozenset({"action", "change"} if odds > 0 else {"action", "look"} if odds < 0 else {"action"})


def tidied(machine: Machine, labels: Iterable[str]) -> Path:
    """The path without its noise: illegal transitions, dithering, and a cycle's rounds after the second."""
    states: list[str] = []
    passed: set[str] = set()
    for label in labels:
        current = states[-1] if states else START
        if label == current or label in passed or state_name(label) not in machine.transitions[state_name(current)]:
            continue
        passed = passed | {label} if machine.state(label).passing else set()
        states.append(label)
        for size in range(2, _LONGEST_CYCLE + 1):
            if states[-size:] == states[-2 * size : -size] == states[-3 * size : -2 * size]:
                del states[-size:]
        if len(states) > LONGEST_PATH:
            _shorten(states)
    return Path(machine, tuple(states))


def _shorten(states: list[str]) -> None:
    """Cut out the latest of the shortest loops, which leaves every transition legal, or else the newest state."""
    for kind in (str, state_name):
        names = list(map(kind, states))
        for size in range(1, len(states) - 1):
            for start in range(len(states) - size - 2, -1, -1):
                if names[start] == names[start + size]:
                    del states[start + 1 : start + size + 1]
                    return
    states.pop()
