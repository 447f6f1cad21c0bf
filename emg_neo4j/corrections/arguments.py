"""Where two actions of one kind differ, down to the item of a list."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from emg_neo4j.corrections.similarity import as_text, is_prose, without_instances, words
from emg_neo4j.graph.actions import CALL, Action
from emg_neo4j.text import canonical_json


@dataclass(frozen=True, slots=True)
class Change:
    """A value that differs. None stands for a value that was not given."""

    argument: str
    path: str  # the argument with the place inside it, as in "flights[1].date"
    old: Any
    new: Any


def gravest_changes(ours: Action, theirs: Action, task: frozenset[str]) -> tuple[float, list[Change]]:
    """The changes that are likeliest to matter, and how likely. `task` holds the task's words."""
    old, new = _fields(ours), _fields(theirs)
    found = [change for name in old | new for change in _changes(name, name, old.get(name), new.get(name))]
    weights = [_in_call(change) if ours.type == CALL else _in_phrase(change, task) for change in found]
    most = max(weights, default=0.0)
    return most, [change for change, weight in zip(found, weights, strict=True) if weight == most]


def _fields(action: Action) -> dict[str, Any]:
    parts = {"target": action.target, "destination": action.destination}
    return {name: value for name, value in parts.items() if value} | action.arguments


def _in_call(change: Change) -> float:
    old, new = change.old, change.new
    if is_prose(old) and is_prose(new):
        return 0.25
    if as_text(old).startswith("[") and as_text(new).startswith("["):
        ours, theirs = (re.findall(r"\w+", as_text(value)) for value in (old, new))
        if sorted(ours) == sorted(theirs):
            # The tool accepted one list in two spellings, or in two orders.
            return 0.1 if ours == theirs else 0.3
    return 0.4 if change.path != change.argument and None in (old, new) else 1.0


def _in_phrase(change: Change, task: frozenset[str]) -> float:
    old, new = (as_text(value or "") for value in (change.old, change.new))
    if without_instances(old) == without_instances(new):
        return 1.0 if (words(old) ^ words(new)) & task else 0.25
    return 1.0 if change.argument == "target" or (words(old) ^ words(new)) & task else 0.25


def _changes(argument: str, path: str, old: Any, new: Any) -> Iterator[Change]:
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            yield from _changes(argument, f"{path}.{name}", old.get(name), new.get(name))
    elif _parallel(old, new):
        for index, (ours, theirs) in enumerate(zip(old, new, strict=True)):
            yield from _changes(argument, f"{path}[{index}]", ours, theirs)
    elif canonical_json(old) != canonical_json(new):
        yield Change(argument, path, old, new)


def _parallel(old: Any, new: Any) -> bool:
    """Whether two values are lists to be compared item by item."""
    if not (isinstance(old, list) and isinstance(new, list) and len(old) == len(new)):
        return False
    return sorted(map(canonical_json, old)) != sorted(map(canonical_json, new))
