"""Which names announce a secret, and which values under them are one."""

import re
from enum import Enum
from functools import lru_cache

REDACTED = "[REDACTED]"

Span = tuple[int, int]


class Kind(Enum):
    PASSWORD = "any value is a secret"
    TOKEN = "the name has other uses, so the value must not be a mere word, number or path"


_WORD = re.compile("[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_VARIANTS = "base|value|confirmation|confirm|again|new|old|dev|test|staging|production|prod|live"
_VARIANT = f"(?: (?:{_VARIANTS}))*"

# Every secret's name ends in one of these, in lower case. "Passenger" and "keychain" do not.
NAME_ENDINGS = tuple(
    rf"{stem}s?(?:[_-]?(?:{_VARIANTS})){{0,3}}(?![a-z])"
    for stem in (
        "pass(?:word|wd|phrase|code)?",
        "pwd",
        "secret",
        "token",
        "key",
        "auth(?:orization)?",
        "credential",
        "cookie",
    )
)
_PASSWORD_NAME = re.compile(
    r"(?:(?:password|passwd|passphrase|passcode|secret)s?"
    r"|(?:db|database|smtp|mail|ftp|ssh|mysql|pg|postgres|redis|user|admin|root|auth) ?(?:pass|pwd)"
    r"|(?:api|secret|private|access) ?keys?"
    rf"|(?:access|refresh|auth|api|bearer|session) ?token){_VARIANT}$"
)
_TOKEN_NAME = re.compile(
    r"(?:token|\b(?:pass|pwd|auth|authorization|credentials?|cookie)"
    r"|(?:account|app|auth|client|encryption|license|master|role|service|session|signing|subscription) ?key"
    rf"){_VARIANT}$"
)
_ORDINARY_NAME = re.compile(
    r"\b(?:page|paging|pagination|next|prev|previous|continuation|continue|cursor|sync|resume|idempotency"
    r"|cancellation|bos|eos|pad|unk|sep|cls|mask|stop|start|end|first|last|per|max) ?token$"
    r"|\b(?:boarding|day|season|first|second|to) pass$"
    r"|^(?:has|is|use|uses|need|needs|require|requires|show|num|max|min|forgot) "
)

_STAND_IN = re.compile(
    r"|true|false|yes|no|none|null|nil|undefined|required|optional|str|string|bool|boolean|bytes"
    r"|x{3,}|\W{1,2}|\*+|[a-z_-]{0,12}(?:\*{3,}|\.{3}|…)"
    r"|\$(?-i:[A-Z_][A-Z0-9_]*|[a-z_]+|\d)|\$[{(].*|\{[\w.\[\]]*\}?|\{\{.*|<[^<>]*>?|%\w*%?|%\(\w+\)s"
    r"|\[redacted\]?",
    re.IGNORECASE,
)
_ORDINARY_VALUE = re.compile(
    r"[A-Za-z][a-z]{0,15}(?:[_ .-][A-Za-z][a-z]{0,15})*|[A-Z]{1,16}(?:_[A-Z]{1,16})*|[\d.]{1,15}"
    r"|(?:~|\.{0,2}|[A-Z]:)[/\\][^+=]{0,38}(?:[/\\._-][^+=]*)?|https?://.*|0x[0-9a-fA-F]{40}"
)


@lru_cache(maxsize=4096)
def kind_of(name: str) -> Kind | None:
    """What a name such as `DB_PASSWORD`, `x-api-key` or `accessToken` announces."""
    words = " ".join(_WORD.findall(name)).lower()
    if _ORDINARY_NAME.search(words):
        return None
    if _PASSWORD_NAME.search(words):
        return Kind.PASSWORD
    return Kind.TOKEN if _TOKEN_NAME.search(words) else None


def is_secret(value: str, kind: Kind = Kind.PASSWORD) -> bool:
    """False for what only stands in for a secret, such as `$TOKEN`, `<password>` or `null`."""
    if _STAND_IN.fullmatch(value):
        return False
    if kind is Kind.PASSWORD:
        return True
    return len(value) >= 6 and not any(map(str.isspace, value)) and not _ORDINARY_VALUE.fullmatch(value)
