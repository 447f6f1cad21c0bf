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


def affinity(ours: Sequence[Action], theirs: Sequence[Action]) -> NDArray[np.float64]:
    """For each pair: 1 if equal, 0 if their tools or verbs differ, and between by what they are applied to."""
    marks = [[_marks(action) for action in side] for side in (ours, theirs)]
    common = frozenset().union(*marks[0]) & frozenset().union(*marks[1])
    columns = {mark: column for column, mark in enumerate(common)}
    # Counts are exact in floats, so the order of the columns cannot show.
    has = [np.zeros((len(side), len(common)), dtype=np.float32) for side in marks]
    for table, side in zip(has, marks, strict=True):
        for row, found in enumerate(side):
            table[row, [columns[mark] for mark in found & common]] = 1
    shared = (has[0] @ has[1].T).astype(np.float64)
    either = np.add.outer(*([len(found) for found in side] for side in marks)) - shared
    kinds = {action.name: number for number, action in enumerate([*ours, *theirs])}
    related = np.equal.outer(*([kinds[action.name] for action in side] for side in (ours, theirs)))
    equal = np.equal.outer(*([action.label for action in side] for side in (ours, theirs)))
    return np.where(equal, 1.0, related * (0.2 + 0.7 * shared / np.maximum(either, 1)))


@lru_cache(maxsize=8192)
def _marks(action: Action) -> frozenset[str]:
    """An action's words, with those that say which thing is meant counted four times."""
    found = action_words(action)
    naming = words(without_instances(action.target)).union(filter(_ID.fullmatch, found))
    return found | {f"{word} {copy}" for word in naming for copy in range(3)}
