"""Apply the rules to a text, to JSON, and to every string of a run."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from emg_neo4j.errors import InputError
from emg_neo4j.redaction.assignments import assigned_secrets
from emg_neo4j.redaction.catalog import catalogued_keys, may_hold_key
from emg_neo4j.redaction.shapes import SHAPE_HINTS, common_keys, placed_secrets
from emg_neo4j.redaction.values import NAME_ENDINGS, REDACTED, Kind, Span, is_secret, kind_of
from emg_neo4j.text import quoted
from emg_neo4j.trajectory import Frozen, Trajectory

Rule = str | re.Pattern[str] | Callable[[str], str]

# Several searches that each start with a literal are much quicker than one search for any of them.
_HINTS = [re.compile(ending) for ending in NAME_ENDINGS]
_ESCAPED_SPACE = re.compile(r"\\(?<!\\\\)\\*+[nrt]")
_JSON_START = re.compile(r'\s*[{\["]')
_JSON_SCALAR = re.compile(r'"(?:[^"\\]++|\\.)*+"|[\w.+-]+')


class Redactor:
    """Replaces secrets with `[REDACTED]`.

    Each of `extra` is a regular expression, whose matches are replaced too, or a function from text to text.
    """

    def __init__(self, extra: Iterable[Rule] = ()) -> None:
        self._extra = [_as_function(rule) for rule in ([extra] if isinstance(extra, str) else extra)]

    def text(self, text: str) -> str:
        if _is_suspect(text):
            text = _in_json(text) or _in_plain(text)
        for rule in self._extra:
            text = rule(text)
        return text

    def run(self, run: Trajectory) -> Trajectory:
        """The run with every string redacted, or the same object if nothing matched."""
        strings: list[str] = []
        _collect(run, strings)
        if not self._extra and not _is_suspect("\n".join(strings)):
            return run
        redacted: Trajectory = _in_value(run, self.text)
        return redacted


def _as_function(rule: Rule) -> Callable[[str], str]:
    if callable(rule):
        return rule
    try:
        return partial(re.compile(rule).sub, _replacement)
    except re.error as error:
        raise InputError(f"The redaction rule {quoted(str(rule))} is no regular expression: {error}.") from None


def _replacement(match: re.Match[str]) -> str:
    """Leaves alone a match of nothing, or of part of an earlier redaction."""
    around = match.string[max(0, match.end() - len(REDACTED)) : match.start() + len(REDACTED)]
    return match[0] if not match[0] or REDACTED in around else REDACTED


def _collect(value: Any, strings: list[str]) -> None:
    if isinstance(value, str):
        strings.append(value)
    elif isinstance(value, dict):
        strings += value
        _collect(tuple(value.values()), strings)
    elif isinstance(value, list | tuple | Frozen):
        for item in vars(value).values() if isinstance(value, Frozen) else value:
            if item:
                _collect(item, strings)


def _is_suspect(text: str) -> bool:
    """A quick test that every text with a secret passes."""
    lowered = text.lower()
    return (
        any(hint.search(lowered) for hint in _HINTS)
        or any(hint in lowered for hint in SHAPE_HINTS)
        or may_hold_key(text)
    )


def _in_plain(text: str) -> str:
    redacted = _replaced(text)
    # With a secret gone, the words around it can read differently.
    return text if redacted is text else _replaced(redacted)


def _replaced(text: str) -> str:
    pieces: list[str] = []
    done = 0
    for start, end in sorted(_secrets(text)):
        if start >= done:
            pieces += (text[done:start], REDACTED)
        done = max(done, end)
    return "".join(pieces) + text[done:] if pieces else text


def _secrets(text: str) -> Iterator[Span]:
    # The rules read an escaped line break as white space of the same length, so that offsets still hold.
    text = _ESCAPED_SPACE.sub(lambda match: "\f" * len(match[0]), text)
    yield from assigned_secrets(text)
    yield from placed_secrets(text)
    if may_hold_key(text):
        yield from common_keys(text)
        yield from catalogued_keys(text)


def _in_json(text: str) -> str | None:
    """JSON redacted value by value, so that it stays valid and keeps its layout. None for other text."""
    if not _JSON_START.match(text):
        return None
    try:
        value = json.loads(text, object_pairs_hook=_without_repeats)
        redacted = _in_value(value, Redactor().text)
        if redacted is value:
            return text
        before, after = (_JSON_SCALAR.findall(json.dumps(each)) for each in (value, redacted))
    except (ValueError, RecursionError):
        return None
    changes = (None if old == new else new for old, new in zip(before, after, strict=True))
    return _JSON_SCALAR.sub(lambda match: next(changes) or match[0], text)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("a repeated key hides a value")
    return fields


def _in_value(value: Any, redact: Callable[[str], str], name: str = "") -> Any:
    """A model or JSON value that stands under `name`, redacted. The same object if nothing changed."""
    if isinstance(value, Frozen):
        fields = {field: _in_value(item, redact) for field, item in vars(value).items()}
        return value if _same(vars(value).values(), fields.values()) else value.model_copy(update=fields)
    if isinstance(value, dict):
        return _in_fields(value, redact)
    if isinstance(value, list | tuple):
        flags = [name, *(item if isinstance(item, str) and item[:2] == "--" else name for item in value)]
        items = [_in_value(item, redact, flag) for item, flag in zip(value, flags, strict=False)]
        return value if _same(value, items) else type(value)(items)
    if isinstance(value, str):
        redacted = REDACTED if name and _is_named_secret(name, value) else redact(value)
        return value if redacted == value else redacted
    return REDACTED if type(value) is int and value > 999 and _kind(name) is Kind.PASSWORD else value


def _in_fields(fields: dict[str, Any], redact: Callable[[str], str]) -> dict[str, Any]:
    label = fields.get("name", fields.get("key"))  # as in {"name": "DB_PASSWORD", "value": ...}
    redacted: dict[str, Any] = {}
    for key, item in fields.items():
        new_key = _in_value(key, redact)
        if new_key is not key and (new_key in redacted or new_key in fields):
            new_key += f" {len(redacted)}"  # keys that were different secrets stay different
        redacted[new_key] = _in_value(item, redact, label if key == "value" and isinstance(label, str) else key)
    return fields if _same(fields, redacted) and _same(fields.values(), redacted.values()) else redacted


def _same(old: Iterable[object], new: Iterable[object]) -> bool:
    return all(one is other for one, other in zip(old, new, strict=True))


def _kind(name: str) -> Kind | None:
    return kind_of(name) if len(name) <= 80 and "=" not in name else None


def _is_named_secret(name: str, value: str) -> bool:
    if (kind := _kind(name)) and is_secret(value, kind):
        return True
    if not name.lower().endswith(("key", "authorization", "cookie")) or len(name) > 80:
        return False
    # Rules for headers, and for keys that have no prefix, need to see the name beside the value.
    line = f"{name}: {value}"
    return "\n" not in value and _in_plain(line) != f"{name}: {_in_plain(value)}"
