"""Secrets that are known by their own form or their place in a header, an address or a command."""

import re
from collections.abc import Iterator
from functools import cache

from emg_neo4j.redaction.values import Span, is_secret

# The catalog takes only keys that are whole and exact. These are too common to miss when cut short.
_PREFIXED_KEY = (
    r"(?<![\w-])((?:sk-(?:proj|ant|svcacct|admin)-|github_pat_|glpat-|xox[abeprs]-|xapp-|AIza|ya29\.)[\w-]{16,}"
    r"|(?:gh[oprsu]_|[rs]k_(?:live|test)_|whsec_)[A-Za-z0-9]{16,}|(?:sk-|hf_)[A-Za-z0-9]{20,}"
    r"|eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)"
)
_AWS_ID = r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"
_AWS_SECRET = r"(?<![\w/+])(?![0-9a-f]{40})([A-Za-z0-9/+]{40})(?![\w/+])"
_PRIVATE_KEY = (
    r"(-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:\s*+(?:Proc-Type|DEK-Info|Version|Comment): [^\n\f\"']{0,200}+){0,5}+"
    r"(?:(?:[\w\s+/=.]|\\/)*+-----END [A-Z0-9 ]{0,30}-----|(?:\s*+[A-Za-z0-9+/=]{16,}+)++))"
)
_URL_PASSWORD = (
    r"""://[^\s:/"'\\]{0,200}+:(?!\d+[/?#,])"""  # digits there are a port
    r"""((?:[^\s"'\\@:]|:(?!//)){1,2000}+(?:@[^\s"'\\/@,]{0,200}+(?=@)){0,9})@"""
)
_AUTHORIZATION = (
    r"""(?i)authorization\\*+["']?\]? ?[:=] ?\\*+["']?(?:basic|bearer|token|bot|apikey|key|negotiate) +"""
    r"""([^\s"'`\\,]++)"""
)
_ARGUMENT = r"""\\?["']?((?<=["'])[^\n"'\\]++|[^\s"'\\]++)"""
_SAME_COMMAND = r"(?= )[^\n\f|;&]{0,200}? "

# A pattern's group is the secret. It is tried only on text that holds its hint.
_PLACES = {
    "private key": _PRIVATE_KEY,
    "://": _URL_PASSWORD,
    "authorization": _AUTHORIZATION,
    "bearer ": r"\b[Bb]earer (?![a-z_-]{0,40}(?![\w~+/=-]))([\w.~+/=-]{12,}+)",
    "cookie:": r"""(?i)\bcookie: ?([\w.-]{1,80}=[^\r\n\f"'\\]++)""",
    "sig=": r"[?&]sig=([\w%+/=-]{16,}+)",
    "-signature=": r"X-(?:Amz|Goog)-Signature=(\w{16,}+)",
    "</": r"(?i)<\w{0,30}(?:password|secret|api_?key)>([^<\n]++)</",
    "curl ": rf"""\bcurl{_SAME_COMMAND}(?:-u ?|--user[ =])\\?["']?[^\s:]{{0,200}}+:{_ARGUMENT}""",
    "mysql": rf"\bmysql(?:dump|admin)?{_SAME_COMMAND}-p{_ARGUMENT}",
    "sshpass": rf"\bsshpass -p ?{_ARGUMENT}",
    "docker login": rf"\bdocker login{_SAME_COMMAND}-p {_ARGUMENT}",
    "cypher-shell": rf"\bcypher-shell{_SAME_COMMAND}-p {_ARGUMENT}",
    "redis-cli": rf"\bredis-cli{_SAME_COMMAND}-a {_ARGUMENT}",
    " pass:": r"""-pass(?:in|out|word)? pass:([^\s"'\\]++)""",
    "identified by": r"(?i)\bidentified by '([^'\n]++)'",
}
SHAPE_HINTS = tuple(_PLACES)

_compiled = cache(re.compile)


def placed_secrets(text: str) -> Iterator[Span]:
    lowered = text.lower()
    for hint, pattern in _PLACES.items():
        if hint in lowered:
            yield from (match.span(1) for match in _compiled(pattern).finditer(text) if is_secret(match[1]))


def common_keys(text: str) -> Iterator[Span]:
    yield from (match.span(1) for match in _compiled(_PREFIXED_KEY).finditer(text))
    for key_id in _compiled(_AWS_ID).finditer(text):
        yield key_id.span()
        # An AWS secret has no prefix: without a name, only the id beside it tells it from a hash.
        if secret := _compiled(_AWS_SECRET).search(text, key_id.end(), key_id.end() + 200):
            yield secret.span(1)
