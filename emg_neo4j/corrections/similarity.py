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
_INSTANCE = re.compile(r"(?<=[^\W\d]) \d{1,2}$")
_LONGEST_READ = 4000


def words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text[:_LONGEST_READ].casefold()))


@lru_cache(maxsize=8192)
def action_words(action: Action) -> frozenset[str]:
    """The words of what an action is applied to."""
    values = (
        value if isinstance(value, str) else canonical_json(value) for value in action.arguments.values()
    )
    return words(" ".join([action.target, action.destination, *values]))


def overlap(ours: frozenset[str], theirs: frozenset[str]) -> float:
    shared = len(ours & theirs)
    return shared / (len(ours) + len(theirs) - shared) if shared else 0.0


def similarity(ours: Action, theirs: Action) -> float:
    """1 for equal actions, 0 for different tools or verbs, and between them by the words shared."""
    if ours.name != theirs.name:
        return 0.0
    return (
        1.0 if ours.label == theirs.label else 0.2 + 0.7 * overlap(action_words(ours), action_words(theirs))
    )


def affinity(ours: Sequence[Action], theirs: Sequence[Action]) -> NDArray[np.float64]:
    return np.array([[similarity(action, other) for other in theirs] for action in ours])


def is_prose(value: object) -> bool:
    """Whether a value is free text, which no two runs word alike."""
    return isinstance(value, str) and len(_PLAIN_WORD.findall(value[:_LONGEST_READ])) >= 8


def without_instances(text: str) -> str:
    """The text with "mug 2" as "mug": one thing of a kind usually serves as well as another."""
    return _INSTANCE.sub("", text)


def gist(action: Action) -> Hashable:
    """What two actions share if they do the same thing, perhaps to another of its kind or in another place."""
    return action.label if action.type in (CALL, SHELL) else (action.name, without_instances(action.target))
