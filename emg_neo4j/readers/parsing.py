"""From a file's text to its top-level values: JSON Lines, JSON documents or plain text."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from emg_neo4j.errors import InputError, LimitError
from emg_neo4j.limits import MAX_RECORD, MAX_UNREADABLE, TOO_DEEP
from emg_neo4j.readers.streaming import DECODER, WHOLE, Stream, checked, not_json
from emg_neo4j.readers.transcripts import is_transcript

_OPENS_JSON = re.compile(r'\s*+(?:\{|\[\s*+(?:[\[\]{"]|$))')
_OPENS_ARRAY = re.compile(r"\s*+\[(?:.*,)?[ \t]*+\n")
# A line that looks like a whole value, and that the next line does not carry on from.
_JSON_LINE = re.compile(r'^[ \t]*+(?:\{ *+"|\[\{).*[}\]][ \t]*+$(?!\s*+[,\]}])', re.MULTILINE)


def values(text: IO[str], *, lines: bool = False) -> Iterator[tuple[str, Any]]:
    """Each value with its place. One that does not parse comes as an InputError, and plain text as a str.

    `lines` settles what the text's start cannot show: that its only line so far is one of JSON Lines.
    """
    head = text.read(WHOLE)
    whole, is_json = len(head) < WHOLE, _OPENS_JSON.match(head)
    one_line = "\n" not in head.strip()
    if lines and one_line and head.startswith("{"):
        yield from _lines(Stream(head, text))
    elif whole and is_json and not isinstance(value := _parsed(head), InputError):
        yield "", value
    elif not one_line and _has_lines(head, whole):
        yield from _lines(Stream(head, text))
    elif is_json:
        for number, value in enumerate(Stream(head, text).documents(), 1):
            yield f"document {number}" if number > 1 else "", value
    else:
        yield "", checked(head + text.read(MAX_RECORD + 1 - len(head)))


def document(text: IO[str]) -> Any:
    """A small file's one value, in the manner of `values`."""
    content = text.read(MAX_RECORD + 1)
    return _parsed(content) if _OPENS_JSON.match(content) else checked(content)


def _has_lines(head: str, whole: bool) -> bool:
    line = None if _OPENS_ARRAY.match(head) else _JSON_LINE.search(head)
    if line is None or (line.end() == len(head) and not whole):
        return False
    # A transcript's observations may be lines of JSON.
    return bool(_OPENS_JSON.match(head)) or not is_transcript(head)


def _lines(text: Stream) -> Iterator[tuple[str, Any]]:
    blank = 0
    for number, line in enumerate(iter(text.readline, ""), 1):
        blank = blank + 1 if line.isspace() and len(line) <= MAX_RECORD else 0
        if blank > MAX_UNREADABLE:
            raise LimitError(f"more blank lines in a row than the limit of {MAX_UNREADABLE:,}")
        if not blank:
            # Files that were joined keep each one's byte order mark.
            yield f"line {number}", _parsed(line.removeprefix("\ufeff").rstrip("\n"))
        # Look for the end of an overlong line, but not for ever: a small gzip file can hold terabytes.
        cut_off = len(line) > MAX_RECORD and not line.endswith("\n")
        if cut_off and all(len(text.readline()) > MAX_RECORD for _ in range(4)):
            raise LimitError("given up: the line does not end")


def _parsed(text: str) -> Any:
    try:
        return DECODER.decode(checked(text))
    except json.JSONDecodeError as error:
        return not_json(error.msg, f"line {error.lineno}" if "\n" in text else f"column {error.colno}")
    except RecursionError:
        return LimitError(TOO_DEEP)
    except ValueError as error:  # a limit of ours, or Python's on the digits of a number
        return InputError(str(error))
