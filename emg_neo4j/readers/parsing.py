"""From a file's text to JSON values, in bounded memory."""

import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TextIO

from emg_neo4j.errors import InputError, LimitError
from emg_neo4j.limits import MAX_CONTAINERS, MAX_NESTING, MAX_RECORD, MAX_UNREADABLE

TOO_DEEP = f"values are nested deeper than the limit of {MAX_NESTING} levels"

# A document up to this many characters is parsed whole, which is faster than streaming it.
WHOLE = 8_000_000
_CHUNK = 1_000_000
_OPENS_JSON = re.compile(r'\s*(?:\{|\[\s*(?:[\[\]{"\d]|$))')
_JSON_LINE = re.compile(r'^ ?(?:\{ ?"|\[\{).*[}\]][ \t]*$', re.MULTILINE)
_OPEN_LINE = re.compile(r"\s*(?:[\[{][ \t]*\n|\[.*,[ \t]*\n)")


@dataclass(frozen=True)
class Members:
    """An object too large to hold, as its (key, value) pairs. A list in it comes as an iterator."""

    pairs: Iterator[tuple[str, Any]]


def values(text: TextIO) -> Iterator[tuple[str, Any]]:
    """Each top-level value with its place. One that does not parse comes as an InputError; plain text as a str."""
    head = text.read(WHOLE)
    whole = len(head) < WHOLE
    if not _OPEN_LINE.match(head) and (line := _JSON_LINE.search(head)) and (whole or line.end() < WHOLE):
        if head[line.end() :].strip() or head[: line.start()].strip() or not whole:
            yield from _lines(_Rejoined(head, text))
            return
    if not _OPENS_JSON.match(head):
        head += text.read(MAX_RECORD + 1 - len(head))
        if head.strip() or len(head) > MAX_RECORD:
            yield "", _checked(head)
        return
    if not whole:
        yield from _streamed(_Rejoined(head, text))
        return
    value = _parsed(head)
    if not isinstance(value, _Malformed):
        yield "", value
        return
    # Several documents in a row, or one that breaks off: the runs before the fault still count.
    try:
        yield from _streamed(_Rejoined(head, text), fault=value)
    except InputError as error:
        yield "", error


def document(text: TextIO) -> Any:
    """A small file's one value, in the manner of `values`."""
    content = text.read(MAX_RECORD + 1)
    return _parsed(content) if _OPENS_JSON.match(content) else _checked(content)


class _Malformed(InputError):
    """Text that is not JSON."""


def _checked(text: str) -> str:
    check_size(len(text), 0)
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            raise InputError("the text is not UTF-8; save the file as UTF-8") from None
    return text


def check_size(characters: int, containers: int) -> None:
    if characters > MAX_RECORD:
        raise LimitError(f"a record is over the limit of {MAX_RECORD:,} characters")
    if containers > MAX_CONTAINERS:
        raise LimitError(f"a record is over the limit of {MAX_CONTAINERS:,} lists and objects")


def _parsed(text: str, *, line: bool = False) -> Any:
    try:
        if len(text) > WHOLE:
            check_size(len(text), text.count("{") + text.count("["))
        return json.loads(_checked(text), strict=False)
    except json.JSONDecodeError as error:
        place = f"column {error.colno}" if line else f"line {error.lineno}, column {error.colno}"
        return _Malformed(f"not valid JSON: {error.msg.removesuffix(' at')} at {place}")
    except RecursionError:
        return LimitError(TOO_DEEP)
    except ValueError as error:
        return error if isinstance(error, InputError) else InputError(f"not valid JSON: {error}")


class _Rejoined:
    """A text whose start has been read already."""

    def __init__(self, head: str, rest: TextIO) -> None:
        self._head, self._rest = io.StringIO(head), rest
        self.unyielded = 0  # characters that the streaming parser has taken since the last record

    def readline(self) -> str:
        line = self._head.readline()
        return line if line.endswith("\n") else line + self._rest.readline(MAX_RECORD + 1 - len(line))

    def read(self, size: int) -> bytes:
        chunk = self._head.read(size) or self._rest.read(size)
        self.unyielded += len(chunk)
        check_size(self.unyielded, 0)
        return _checked(chunk).encode()


def _lines(text: _Rejoined) -> Iterator[tuple[str, Any]]:
    blank = 0
    for number, line in enumerate(iter(text.readline, ""), 1):
        blank = blank + 1 if line.isspace() else 0
        if blank > MAX_UNREADABLE:
            raise LimitError(f"more blank lines in a row than the limit of {MAX_UNREADABLE:,}")
        if len(line) > MAX_RECORD:
            # Look for the next line, but not for ever: a small gzip file can hold a line of terabytes.
            ends = line.endswith("\n") or any(len(text.readline()) <= MAX_RECORD for _ in range(4))
            if not ends:
                raise LimitError(f"line {number} is over the limit of {MAX_RECORD:,} characters")
        if not blank:
            # Files that were joined keep each one's byte order mark.
            yield f"line {number}", _parsed(line.removeprefix("\ufeff").rstrip("\n"), line=True)


def _streamed(text: _Rejoined, fault: InputError | None = None) -> Iterator[tuple[str, Any]]:
    events = _Events(text, fault)
    for number, (event, value) in enumerate(events.stream, 1):
        place = f"document {number}" if number > 1 else ""
        yield place, Members(events.pairs()) if event == "start_map" else events.lazy(event, value)
        text.unyielded = 0


class _Events:
    """Builds values from a streaming parser's events, one record at a time."""

    def __init__(self, text: _Rejoined, fault: InputError | None) -> None:
        self._text = text
        self._containers = 0
        self.stream = self._parse(fault)

    def _parse(self, fault: InputError | None) -> Iterator[tuple[str, Any]]:
        import ijson

        try:
            yield from ijson.basic_parse(self._text, buf_size=_CHUNK, multiple_values=True)
        except (ijson.JSONError, UnicodeDecodeError) as error:
            cause = str(error).splitlines()[0]
            raise fault or InputError(f"not valid JSON: {cause}") from None

    def pairs(self) -> Iterator[tuple[str, Any]]:
        for event, key in self.stream:
            if event == "end_map":
                return
            yield key, self.lazy(*next(self.stream))

    def lazy(self, event: str, value: Any) -> Any:
        return self._items() if event == "start_array" else self._record(event, value)

    def _items(self) -> Iterator[Any]:
        for event, value in self.stream:
            if event == "end_array":
                return
            yield self._record(event, value)

    def _record(self, event: str, value: Any) -> Any:
        self._text.unyielded = self._containers = 0
        return self._build(event, value, 0)

    def _build(self, event: str, value: Any, depth: int) -> Any:
        if not event.startswith("start"):
            return float(value) if event == "number" and not isinstance(value, int) else value
        self._containers += 1
        check_size(0, self._containers)
        if depth > 2 * MAX_NESTING:  # the limit applies to a run's values, which lie some levels down
            raise LimitError(TOO_DEEP)
        if event == "start_array":
            return [self._build(*item, depth + 1) for item in iter(self.stream.__next__, ("end_array", None))]
        keys = iter(self.stream.__next__, ("end_map", None))
        return {key: self._build(*next(self.stream), depth + 1) for _, key in keys}
