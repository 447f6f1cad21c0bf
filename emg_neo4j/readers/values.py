"""Small readings of the loosely typed values that logs hold."""

import ast
import json
import math
import warnings
from collections.abc import Mapping
from typing import Any

from emg_neo4j.errors import InputError
from emg_neo4j.text import quoted

_LONGEST_LITERAL = 200_000  # Python's parser needs hundreds of bytes for each character
_WORDS = {
    **dict.fromkeys(("true", "yes", "y", "t", "pass", "passed", "success", "successful", "succeeded"), True),
    **dict.fromkeys(("false", "no", "n", "f", "fail", "failed", "failure", "unsuccessful"), False),
    **{"resolved": True, "unresolved": False, "correct": True, "incorrect": False},
}
_UNKNOWN = ("", "null", "none", "nan", "na", "n/a", "pending", "-")


def first(record: Mapping[str, Any], *names: str) -> Any:
    """The first of the named fields that has a value."""
    for name in names:
        if (value := record.get(name)) is not None and value != "":
            return value
    return None


def dig(value: Any, path: str) -> Any:
    """The value at a dotted path, or None. Keys may themselves hold dots, and numbers index lists."""
    if isinstance(value, dict) and path in value:
        return value[path]
    head, _, rest = path.partition(".")
    if isinstance(value, list) and head.isdecimal() and int(head) < len(value):
        return dig(value[int(head)], rest) if rest else value[int(head)]
    if isinstance(value, dict):
        while rest and head not in value:
            more, _, rest = rest.partition(".")
            head += "." + more
        return dig(value.get(head), rest) if rest else None
    return None


def objects(value: Any, what: str) -> list[dict[str, Any]]:
    """A field that must be a list of objects, if it is there at all."""
    if value is None:
        return []
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise InputError(f"{what} must be a list of objects")
    return value


def decoded(value: Any) -> Any:
    """The object or list that a text spells in JSON or as a Python literal. Any other value is unchanged."""
    if not isinstance(value, str) or not value.lstrip().startswith(("{", "[")):
        return value
    try:
        return json.loads(value, strict=False)
    except (ValueError, RecursionError):
        if len(value) > _LONGEST_LITERAL:
            return value
    try:
        with warnings.catch_warnings(action="ignore"):
            literal = ast.literal_eval(value.strip())
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return value
    return literal if isinstance(literal, dict | list) else value


def outcome(value: Any) -> bool | float | None:
    """A verdict, a reward, or None when the value states neither."""
    if value is None or isinstance(value, bool):
        return value
    text = str(value).strip().lower()
    if text in _WORDS or text in _UNKNOWN:
        return _WORDS.get(text)
    try:
        if math.isfinite(reward := float(text)):
            return reward
    except ValueError:
        pass
    raise InputError(f"{quoted(str(value), 40)} is not an outcome; write true, false or a reward such as 0.5")
