"""How alike two actions are."""

import re
from collections.abc import Hashable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from emg_neo4j.graph.actions import CALL, SHELL, Action
from emg_neo4j.text import canonical_json

_WORD = re.compile(r"\w+")
_PLAIN_WORD = re.compile(r"(?<!\S)[^\W\d_]+(?!\S)")
_INSTANCE = re.compile(r"(?<=[^\W\d]) \d{1,2}\b")
_ID = re.compile(r"(?=\w*\d)\w{5,}")
_LONGEST_READ = 4000


def words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text[:_LONGEST_READ].casefold()))


def as_text(value: object) -> str:
    return value if isinstance(value, str) else canonical_json(value)


@lru_cache(maxsize=8192)
def action_words(action: Action) -> frozenset[str]:
    """The words of what an action is applied to."""
    return words(" ".join([action.target, action.destination, *map(as_text, action.arguments.values())]))


def is_prose(value: object) -> bool:
    """Whether a value is free text, which no two runs word alike."""
    return isinstance(value, str) and len(_PLAIN_WORD.findall(value[:_LONGEST_READ])) >= 8


def without_instances(text: str) -> str:
    """The text with "mug 2" as "mug": one thing of a kind usually serves as well as another."""
    return _INSTANCE.sub("", text)


@lru_cache(maxsize=8192)
def gist(action: Action) -> Hashable:
    """What two actions share if they do the same thing, in other words or to another thing of its kind."""
    if action.type in (CALL, SHELL):
        values = ((name, value) for name, value in action.arguments.items() if not is_prose(value))
        return action.name, frozenset((name, words(as_text(value))) for name, value in values)
    return action.name, without_instances(action.target), without_instances(action.destination)


def overlap(ours: frozenset[str], theirs: frozenset[str]) -> float:
    shared = len(ours & theirs)
    return shared / (len(ours) + len(theirs) - shared) if shared else 0.0


def similarity(ours: Action, theirs: Action) -> float:
    """1 for equal actions, 0 for different tools or verbs, and between them by what they are applied to."""
    if ours.name != theirs.name:
        return 0.0
    return 1.0 if ours.label == theirs.label else _alike(_marks(ours), _marks(theirs))


def affinity(ours: Sequence[Action], theirs: Sequence[Action]) -> NDArray[np.float64]:
    """The `similarity` of every pair."""
    table = np.zeros((len(ours), len(theirs)))
    named: dict[str, list[tuple[int, int, frozenset[str]]]] = {}
    for j, action in enumerate(theirs):
        named.setdefault(action.name, []).append((j, action.label, _marks(action)))
    for i, action in enumerate(ours):
        label, marks = action.label, _marks(action)
        for j, other, other_marks in named.get(action.name, ()):
            table[i, j] = 1.0 if label == other else _alike(marks, other_marks)
    return table


def _alike(ours: frozenset[str], theirs: frozenset[str]) -> float:
    return 0.2 + 0.7 * overlap(ours, theirs)


@lru_cache(maxsize=8192)
def _marks(action: Action) -> frozenset[str]:
    """An action's words, with those that say which thing is meant counted four times."""
    found = action_words(action)
    naming = words(without_instances(action.target)).union(filter(_ID.fullmatch, found))
    return found | {f"{word} {copy}" for word in naming for copy in range(3)}
