"""A guidance id. It names what was served, so recall writes nothing and any process can give feedback."""

import base64
import hashlib
import secrets
from collections.abc import Sequence
from typing import NamedTuple

from emg_neo4j.errors import NotFoundError
from emg_neo4j.similarity.index import Near
from emg_neo4j.text import quoted

SHORT = 12  # hex digits kept of each id

_ID = SHORT // 2
_NONCE = 8
_CHECK = 5
_SCALE = 10_000


class Ticket(NamedTuple):
    """Ids here are cut to SHORT digits."""

    items: tuple[str, ...]
    tasks: tuple[Near, ...]


def issue(scope: str, items: Sequence[str], tasks: Sequence[Near]) -> str:
    body = secrets.token_bytes(_NONCE) + bytes([len(tasks)])
    for task, score in tasks:
        body += bytes.fromhex(task[:SHORT]) + round(score * _SCALE).to_bytes(2)
    body += b"".join(bytes.fromhex(item[:SHORT]) for item in items)
    return _spelled(body + _check(scope, body))


def redeem(scope: str, guidance: str) -> Ticket:
    try:
        raw = base64.urlsafe_b64decode(guidance[1:] + "==")
    except (ValueError, TypeError):
        raw = b""
    body = raw[:-_CHECK]
    if _spelled(body + _check(scope, body)) != guidance:
        raise NotFoundError(f"{quoted(str(guidance), 40)} is not the id of guidance from this namespace.")
    start = _NONCE + 1
    end = start + body[_NONCE] * (_ID + 2)
    tasks = (
        Near(body[at : at + _ID].hex(), int.from_bytes(body[at + _ID : at + _ID + 2]) / _SCALE)
        for at in range(start, end, _ID + 2)
    )
    return Ticket(tuple(body[at : at + _ID].hex() for at in range(end, len(body), _ID)), tuple(tasks))


def _spelled(raw: bytes) -> str:
    # The letter keeps an id from starting with "-", which a command line would take for an option.
    return "g" + base64.urlsafe_b64encode(raw).decode().rstrip("=")


def _check(scope: str, body: bytes) -> bytes:
    return hashlib.blake2b(scope.encode() + body, digest_size=_CHECK).digest()
