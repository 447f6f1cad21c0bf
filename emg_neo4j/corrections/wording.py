"""The sentences of key edits. Actions stand in backticks, and results only ever as quoted data."""

from collections.abc import Hashable, Sequence
from itertools import zip_longest
from typing import Any

from emg_neo4j.corrections.arguments import Change
from emg_neo4j.corrections.evidence import Evidence
from emg_neo4j.graph.actions import CALL, SHELL, command_of
from emg_neo4j.graph.runs import NormalStep
from emg_neo4j.text import canonical_json, excerpt, plural, quoted

UNEXPLAINED = "The actions do not explain this failure"

_WIDTH = 160
_VALUE_WIDTH = 90
_MOST_CHANGES = 3


def code(text: str, width: int = _WIDTH) -> str:
    return "`" + excerpt(text, width).replace("`", "'") + "`"


def action(step: NormalStep) -> str:
    written = step.written
    if isinstance(written, str):
        return code(written)
    if command := command_of(written):
        return code(command)
    # Each value is shortened by itself, so that a long one does not hide the ids after it.
    values = (f"{name}={_value(value)}" for name, value in sorted(written.arguments.items()))
    return code(f"{written.name}({', '.join(values)})", 2 * _WIDTH)


def verb(step: NormalStep) -> str:
    return {CALL: "Call", SHELL: "Run"}.get(step.action.type, "Do")


def amendments(changes: Sequence[Change]) -> str:
    """How to mend a call, naming only the arguments that differ."""
    told = [_change(change) for change in changes[:_MOST_CHANGES]]
    if len(changes) > _MOST_CHANGES:
        others = dict.fromkeys(change.path for change in changes[_MOST_CHANGES:])
        told.append(f"also change {excerpt(', '.join(others), _VALUE_WIDTH)}")
    return "; ".join(told)


def refusal(step: NormalStep) -> str:
    return f"was refused ({quoted(step.result, 120)})" if step.result.strip() else "was refused"


def support(evidence: Evidence, feature: Hashable) -> str:
    """What the task's other runs say, if there are any."""
    if evidence.successes + evidence.failures <= 2:
        return ""
    successes, failures = evidence.counts(feature)
    return (
        f" Done in {successes:,} of {plural(evidence.successes, 'successful run')}"
        f" and {failures:,} of {plural(evidence.failures, 'failed run')}."
    )


def contrast(old: str, new: str, width: int = _VALUE_WIDTH) -> tuple[str, str]:
    """Two long texts from shortly before the place where they part."""
    start = next((i for i, (a, b) in enumerate(zip_longest(old, new)) if a != b), 0) - width // 4
    if start <= 0 or max(len(old), len(new)) <= width:
        return excerpt(old, width), excerpt(new, width)
    return excerpt("…" + old[start:], width), excerpt("…" + new[start:], width)


def _change(change: Change) -> str:
    path = excerpt(change.path, 60)
    old, new = _values(change.old, change.new)
    if change.new is None:
        return f"leave out {path}={old}"
    if change.old is None:
        return f"add {path}={new}"
    if isinstance(change.old, list) and isinstance(change.new, list):
        added = [item for item in change.new if item not in change.old]
        dropped = [item for item in change.old if item not in change.new]
        if bool(added) != bool(dropped):
            items = excerpt(canonical_json(added or dropped)[1:-1], _VALUE_WIDTH)
            return f"add {items} to {path}" if added else f"leave {items} out of {path}"
    return f"use {path}={new}, not {old}"


def _values(old: Any, new: Any) -> tuple[str, str]:
    if isinstance(old, str) and isinstance(new, str):
        old, new = contrast(old, new)
        return quoted(old, _VALUE_WIDTH), quoted(new, _VALUE_WIDTH)
    return contrast(canonical_json(old), canonical_json(new))


def _value(value: Any) -> str:
    return quoted(value, 60) if isinstance(value, str) else excerpt(canonical_json(value), _VALUE_WIDTH)
