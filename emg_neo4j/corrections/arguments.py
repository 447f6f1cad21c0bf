"""Where two actions of one kind differ, down to the item of a list."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from emg_neo4j.corrections.similarity import is_prose, without_instances, words
from emg_neo4j.graph.actions import CALL, Action
from emg_neo4j.text import canonical_json


@dataclass(frozen=True, slots=True)
class Change:
    """A value that differs. None stands for a value that was not given."""

    argument: str
    path: str  # the argument with the place inside it, as in "flights[1].date"
    old: Any
    new: Any


def fields(action: Action) -> dict[str, Any]:
    parts = {"target": action.target, "destination": action.destination}
    return {name: value for name, value in parts.items() if value} | action.arguments


def changes(ours: Action, theirs: Action) -> list[Change]:
    old, new = fields(ours), fields(theirs)
    return [change for name in old | new for change in _changes(name, name, old.get(name), new.get(name))]


def gravity(change: Change, action: Action, task: frozenset[str]) -> float:
    """How likely the change is to matter, given that its action does. `task` holds the task's words."""
    old, new = change.old, change.new
    if action.type == CALL:
        if is_prose(old) and is_prose(new):
            return 0.3
        if _pieces(old) == _pieces(new):
            return 0.4 if isinstance(old, list) or str(old).startswith("[") else 1.0
        return 0.6 if change.path != change.argument and None in (old, new) else 1.0
    old, new = str(old or ""), str(new or "")
    if (words(old) ^ words(new)) & task:
        return 1.0
    if without_instances(old) == without_instances(new):
        return 0.25
    return 1.0 if change.argument == "target" else 0.3


def _pieces(value: Any) -> list[str]:
    return sorted(re.findall(r"\w+", canonical_json(value)))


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
