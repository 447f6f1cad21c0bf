"""JSON a record at a time, for documents that are too large to hold or that break off.

Each record is parsed by the standard library. ijson and json-stream refuse or garble some of what
`json.dump` writes (NaN, half a surrogate pair), so with them a log would read differently once it had grown.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

from emg_neo4j.errors import InputError, LimitError
from emg_neo4j.limits import MAX_CONTAINERS, MAX_RECORD

# A document up to this many characters is parsed whole.
WHOLE = 8_000_000
DECODER = json.JSONDecoder(strict=False)

_SPACE = re.compile(r"[\s\ufeff]*")
_MARGIN = 400  # a value or a fault this near the end of the buffer may only be cut off


@dataclass(frozen=True)
class Members:
    """An object as its (key, value) pairs. A list in it comes as an iterator, to be used up in its turn."""

    pairs: Iterator[tuple[str, Any]]


def check_size(characters: int, containers: int = 0) -> None:
    if characters > MAX_RECORD:
        raise LimitError(f"a record is over the limit of {MAX_RECORD:,} characters")
    if containers > MAX_CONTAINERS:
        raise LimitError(f"a record is over the limit of {MAX_CONTAINERS:,} lists and objects")


def checked(text: str) -> str:
    """A record's text, if it was decoded without loss and is small enough to parse."""
    check_size(len(text), text.count("{") + text.count("[") if len(text) > WHOLE else 0)
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            raise InputError("the text is not UTF-8; save the file as UTF-8") from None
    return text


def not_json(message: str, place: str) -> InputError:
    return InputError(f"not valid JSON: {message.removesuffix(' at')} at {place}")


class Stream:
    """A text whose `head` has been read already."""

    def __init__(self, head: str, rest: IO[str]) -> None:
        self._buffer, self._at, self._rest = head, 0, rest
        self._line = 1  # of the buffer's start

    def readline(self) -> str:
        """The next line, or its start if it is over the limit."""
        start, self._at = self._at, self._buffer.find("\n", self._at) + 1 or len(self._buffer)
        line = self._buffer[start : self._at]
        return line if line.endswith("\n") else line + self._rest.readline(MAX_RECORD + 1 - len(line))

    def documents(self) -> Iterator[Any]:
        while mark := self._peek():
            try:
                value, end = DECODER.raw_decode(self._buffer, self._at)
                checked(self._buffer[self._at : end])
                self._at = end
            except (ValueError, RecursionError):
                value = Members(self._pairs()) if mark == "{" else self._lazy()
            yield value

    def _pairs(self) -> Iterator[tuple[str, Any]]:
        for _ in self._separated("}"):
            key = self._value()
            self._take(":")
            value = self._lazy()
            if isinstance(value, InputError):
                raise value
            yield str(key), value

    def _lazy(self) -> Any:
        return (self._value() for _ in self._separated("]")) if self._peek() == "[" else self._value()

    def _separated(self, closing: str) -> Iterator[None]:
        self._at += 1
        while self._peek() != closing:
            yield
            if self._peek() != closing:
                self._take(",")
        self._at += 1

    def _take(self, mark: str) -> None:
        if self._peek() != mark:
            raise self._fault(f"Expecting '{mark}' delimiter", self._at)
        self._at += 1

    def _peek(self) -> str:
        """The next character that is not white space, or nothing at the end."""
        while (space := _SPACE.match(self._buffer, self._at)) and space.end() == len(self._buffer):
            if not self._extend():
                break
        self._at = space.end() if space else self._at
        return self._buffer[self._at : self._at + 1]

    def _value(self) -> Any:
        self._peek()
        while True:
            try:
                value, end = DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                cut_off = error.msg.startswith("Unterminated") or error.pos + _MARGIN > len(self._buffer)
                if cut_off and self._extend():
                    continue
                raise self._fault(error.msg, error.pos) from None
            if end + _MARGIN < len(self._buffer) or not self._extend():
                break
        start, self._at = self._at, end
        try:
            checked(self._buffer[start:end])
        except InputError as error:
            return error
        return value

    def _extend(self) -> bool:
        """Drop what has been used, and read as much again as is left. False at the end of the text."""
        left = len(self._buffer) - self._at
        check_size(left - _MARGIN)
        more = self._rest.read(min(max(left, WHOLE // 8), MAX_RECORD + _MARGIN + 1 - left))
        if more:
            self._line += self._buffer.count("\n", 0, self._at)
            self._buffer, self._at = self._buffer[self._at :] + more, 0
            if len(self._buffer) > WHOLE:
                check_size(0, self._buffer.count("{") + self._buffer.count("["))
        return bool(more)

    def _fault(self, message: str, at: int) -> InputError:
        line = self._line + self._buffer.count("\n", 0, at)
        return not_json(message if at < len(self._buffer) else "the file ends too soon", f"line {line}")
