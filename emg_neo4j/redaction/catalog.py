"""Several hundred providers' keys, found by the rule catalog that Kingfisher maintains. Nothing is sent."""

import re
import string
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from emg_neo4j.redaction.values import Span

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_WINDOW, _OVERLAP = 32_768, 4096

_KEY_BYTES = (string.ascii_letters + string.digits + "_+/-").encode()
_OUTLINE = bytes(ord("x" if byte in _KEY_BYTES else " ") for byte in range(256))
_LONG_WORD = re.compile(b"x" * 16 + b"+")  # spelled out, since `re` searches quickly for a literal start
_GENERATED = re.compile(rb"[A-Za-z][0-9]++[A-Za-z]|[0-9][A-Za-z]++[0-9]|[a-z][A-Z]{2}|[A-Za-z0-9]{20}")

# The rules are written for source files, and want a quote or a space after a key. NULs would suggest UTF-16.
_PUNCTUATION = re.compile(rb"[\0)\]},<&]|[.?!*](?![\w/=])")
# Some rules match whole documents or addresses, of which the other modules take only the secret part.
_ONE_KEY = re.compile(r"(?:https://)?(?!.*://)[\w+/=.:~%@|!#*-]{16,}")
_PUBLIC_RULE = re.compile(r"client-id|-pub-|public-key|curl-")
_HASH_OR_UUID = re.compile("[0-9a-fA-F-]+")
_CALLED_A_KEY = re.compile(r"(?:key|token|secret)\W{1,8}$", re.IGNORECASE)


def may_hold_key(text: str) -> bool:
    """Whether some long word looks generated. If none does, the catalog need not even be loaded."""
    data = _one_byte_each(text)
    words = _LONG_WORD.finditer(data.translate(_OUTLINE))
    return any(_GENERATED.search(data, *word.span()) for word in words)


def catalogued_keys(text: str) -> Iterator[Span]:
    for rule, start, end in _findings(_PUNCTUATION.sub(b" ", _one_byte_each(text))):
        key = text[start:end]
        if not _ONE_KEY.fullmatch(key) or _PUBLIC_RULE.search(rule):
            continue
        # Many rules take any hash that follows a provider's name, as in `SENTRY_RELEASE=<commit>`.
        if not _HASH_OR_UUID.fullmatch(key) or _CALLED_A_KEY.search(text, max(0, start - 30), start):
            yield start, end


def _findings(data: bytes) -> Iterator[tuple[str, int, int]]:
    """Scans in overlapping windows, since a few rules take quadratic time on a long text."""
    for offset in range(0, len(data), _WINDOW):
        for finding in _scanner().scan(data[offset : offset + _WINDOW + _OVERLAP]):
            if finding.visible:  # the others are parts of a rule, such as an account's name
                place = finding.location
                yield finding.rule_id, offset + place["start_offset"], offset + place["end_offset"]


def _one_byte_each(text: str) -> bytes:
    """So that offsets in the bytes are offsets in the text."""
    return text.encode("ascii", errors="replace")


@cache
def _scanner() -> "Scanner":
    from kingfisher_sdk import Scanner

    return Scanner(base64=False)
