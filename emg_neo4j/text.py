"""Small operations on text that every layer shares."""

import hashlib
import json
import re

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_CANONICAL = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=str)


def canonical_json(value: object) -> str:
    """JSON in which equal values are equal text."""
    return _CANONICAL.encode(value)


def digest(*parts: object) -> str:
    """A 96-bit key for JSON-like values, the same in every process."""
    return hashlib.blake2b(canonical_json(parts).encode(errors="replace"), digest_size=12).hexdigest()


def printable(text: str) -> str:
    """The text with control characters spelled out, so that a terminal shows them and does not obey them."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def excerpt(text: str, width: int) -> str:
    """One printable line of at most `width` characters."""
    head = text[: width * 8]
    line = printable(" ".join(head.split()))
    return line if len(line) <= width and len(head) == len(text) else line[: width - 1] + "…"


def quoted(text: str, width: int = 80) -> str:
    """Text from a tool or a user as short, quoted data that cannot close its own quotes."""
    return json.dumps(excerpt(text, width), ensure_ascii=False)


def plural(count: int, noun: str, nouns: str | None = None) -> str:
    """For example "1 run" or "2 runs"."""
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"
