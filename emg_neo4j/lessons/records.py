"""What the results so far have said about each entity, such as an order or an account."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from emg_neo4j.corrections.effects import odds_from_name
from emg_neo4j.graph.actions import Action
from emg_neo4j.graph.observations import parse_structure
from emg_neo4j.graph.runs import NormalStep
from emg_neo4j.lessons.privacy import is_personal, is_term
from emg_neo4j.lessons.topics import FIELD_NAME, slots_of
from emg_neo4j.slots import is_identifier

_PAIR = re.compile(r"""(?<![\w-])([A-Za-z_]{2,40})["']?(?:: |=)["']?([\w.#@-]{1,40})["']?(?=\s*(?:[,;}\n]|$)| \w+=)""")
_KEY_FIELD = re.compile(r"(?:^|_)(?:id|number|key|code|sku|ref)$|[a-z]I[dD]$")
_NUMBER = re.compile(r"-?\d{1,15}(?:\.\d{1,15})?")
_DEPTH = 5


@dataclass
class Record:
    """One object in a result."""

    source: dict[str, Any]

    @cached_property
    def fields(self) -> dict[str, str | float]:
        """The fields that a rule could turn on: choices, flags and numbers, but nobody's name or address."""
        found: dict[str, str | float] = {}
        for name, value in self.source.items():
            if not FIELD_NAME.fullmatch(name):
                continue
            if not isinstance(value, bool) and (is_personal(name) or _KEY_FIELD.search(name)):
                continue
            if isinstance(value, dict):
                inner = Record({k: v for k, v in value.items() if not isinstance(v, dict)}).fields
                found.update((f"{name}.{field}", held) for field, held in inner.items())
            elif (held := comparable(value, name)) is not None:
                found[name] = held
        return found

    @cached_property
    def text(self) -> str:
        return repr(self.source)


def comparable(value: object, field: str) -> str | float | None:
    """A number as a number, a flag or a choice as a condition spells it, and anything else as None."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return float(value) if abs(value) < 1e15 else None
    return f'"{value}"' if isinstance(value, str) and is_term(value, field) else None


def entities_of(action: Action) -> dict[str, str]:
    """The arguments of a call that each name one record."""
    named = ((name, value) for name, value in action.arguments.items() if _KEY_FIELD.search(name))
    return {name: str(value) for name, value in named if isinstance(value, str | int)}


class Records:
    def __init__(self) -> None:
        self.of_entity: dict[str, Record] = {}
        self.of_tool: dict[str, Record] = {}

    def read(self, step: NormalStep) -> None:
        self._read_result(step)
        if odds_from_name(step.action) > 0:
            self._apply(step.action)

    def _apply(self, change: Action) -> None:
        """An accepted change has set the fields that it names, though its result may only say "ok"."""
        for entity in entities_of(change).values():
            if known := self.of_entity.get(entity):
                self._update(entity, {name: new for name, new in change.arguments.items() if name in known.fields})

    def _read_result(self, step: NormalStep) -> None:
        structure = _structure(step.result)
        self._index(structure, _DEPTH)
        # An envelope such as {"ok": true, "data": {...}} is about whatever it wraps.
        if isinstance(structure, dict):
            wrapped = [value for value in structure.values() if isinstance(value, dict)]
            if len(wrapped) == 1 and len(structure) <= 2:
                structure = wrapped[0]
        if not isinstance(structure, dict) or not structure:
            return
        self.of_tool[step.action.name] = Record(structure)
        asked = [str(values[0]) for values in slots_of(step.action).values() if len(values) == 1]
        echoed = {str(value) for value in structure.values() if isinstance(value, str | int)}
        for entity in asked:
            if len(asked) == 1 or (entity in echoed and is_identifier(entity)):
                self._update(entity, structure)

    def _update(self, entity: str, source: dict[str, Any]) -> None:
        # A short answer, such as {"status": "cancelled"}, changes only the fields that it names.
        known = self.of_entity.get(entity)
        self.of_entity[entity] = Record({**known.source, **source} if known else source)

    def _index(self, value: object, depth: int) -> None:
        if isinstance(value, list) and depth:
            for item in value:
                self._index(item, depth - 1)
        elif isinstance(value, dict) and depth:
            keys = [name for name in value if _KEY_FIELD.search(name) and isinstance(value[name], str | int)]
            for name in ["id"] if "id" in keys else keys:
                # An order also holds its customer's id, and must not replace the customer's own record.
                if name == "id" or len(keys) == 1 or str(value[name]) not in self.of_entity:
                    self._update(str(value[name]), value)
            for name, item in value.items():
                if isinstance(item, dict | list):
                    self._index(item, depth - 1)
                    if isinstance(item, dict) and not FIELD_NAME.fullmatch(name):
                        self._update(name, item)


def _structure(result: str) -> dict[str, Any] | list[Any]:
    """The result's JSON, or else its "name: value" pairs."""
    if (structure := parse_structure(result)) is not None:
        return structure
    pairs = reversed(_PAIR.findall(result[:2000]))
    return {name: float(value) if _NUMBER.fullmatch(value) else value for name, value in pairs}
