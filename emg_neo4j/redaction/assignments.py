"""Values after a secret's name: `PASSWORD=x`, `"api_key": "x"`, `--token x`, `password is x`."""

import re
from collections.abc import Iterator

from emg_neo4j.redaction.values import NAME_ENDINGS, Kind, Span, is_secret, kind_of

_NAME_END = re.compile(
    rf"(?:{'|'.join(NAME_ENDINGS)})(?:[_-]?\d{{1,3}})?"
    r"""(?P<link>(?P<closed>\\{0,15}["']\]?|\*\*|`)?"""
    r"(?: {0,40}(?P<sign>:=|=>|=(?!=)|:(?!:))(?:\*\*(?= ))?[ \t]{0,40}| (?:is:? |was )?))",
    re.IGNORECASE,
)
_NAME_BACKWARDS = re.compile(r"[\w-]*")
_OPENING = re.compile(r"""(?:[bru](?=["']))?(\\{0,15})(["'`])""")
_CLOSING = {quote: re.compile(rf"(?<!\\)(\\*+)({quote}|\n|\Z)") for quote in "\"'`"}
# `&`, `;` and `,` can be part of a password, so they end a value only before another field or a space.
_BARE = re.compile(r"""(?:[^\s"'`\\&;,]|[&;,](?![\w .-]{1,30}=|[\s&"'\\]|\Z))++""")
_LINE_END = re.compile(r"[ \t]*(?:[\r\n\f#]|\Z)")
_CODE = re.compile(r"[A-Za-z_][\w.]*[(\[].*|[A-Za-z_]\w*(?:\.[A-Za-z_]+)+|[A-Za-z_.]+\)[).:\[].*|[\[({|>].*|lambda:?")
# What follows a flag in a usage message or a sentence.
_NO_ARGUMENT = re.compile(r"[-\[].*|and|or|is|to|for|if|option|flag|argument|requires")
_VARIABLE = re.compile("[A-Z_]+")
_IDENTIFIER = re.compile("[A-Za-z_]+")
_LETTERS_AND_DIGITS = re.compile(r"(?=.*\d)(?=.*[A-Za-z]).{6}")


def assigned_secrets(text: str) -> Iterator[Span]:
    position = 0
    while match := _NAME_END.search(text, position):
        position = match.end()
        name = _name(text, match.start("link"))
        kind = kind_of(name)
        if kind is None or (name.lower() == "pass" and match["link"].startswith(":")):  # a test's verdict
            continue
        if opening := _OPENING.match(text, position):
            if _ends_a_string(text, match, opening):
                continue
            start, position = opening.end(), _closing(text, opening)
            found = is_secret(text[start:position], kind) and (match["sign"] or _announces(name, match))
        elif bare := _BARE.match(text, position):
            value = bare[0].rstrip(")]}.")
            start, position = position, position + len(value)
            found = is_secret(value, kind) and _is_literal(name, match, value, text[position : position + 40])
            if not found:
                position = max(start, position - 40)  # the value's end may be the next name
        else:
            continue
        if found:
            yield start, position


def _name(text: str, end: int) -> str:
    before = text[max(0, end - 80) : end][::-1]
    name = _NAME_BACKWARDS.findall(before)[0]
    return "" if before.startswith("/", len(name)) else name[::-1]  # /etc/passwd is a file


def _ends_a_string(text: str, match: re.Match[str], opening: re.Match[str]) -> bool:
    """Whether the quote closes a text that ends in the name, as in `input("Password: ")`."""
    return not match["closed"] and text[opening.end() : opening.end() + 1] in " \r\n\f,;:)]}"


def _closing(text: str, opening: re.Match[str]) -> int:
    """Where a quoted value ends. Each level of escaping doubles the backslashes and adds one to a quote's."""
    escapes = len(opening[1])
    for match in _CLOSING[opening[2]].finditer(text, opening.end()):
        backslashes = len(match[1])
        if match[2] != opening[2] or backslashes < escapes:
            return match.start()
        if backslashes % (2 * escapes + 2) == escapes:
            return match.end(1) - escapes
    return len(text)


def _announces(name: str, match: re.Match[str]) -> bool:
    """Whether a name with no `=` or `:` still introduces a value."""
    introduces = name.startswith("--") or name.lower() in ("password", "passphrase")
    return not match["closed"] and (introduces or len(match["link"]) > 1)


def _is_literal(name: str, match: re.Match[str], value: str, after: str) -> bool:
    """Whether an unquoted value is the secret itself, not code or the next word of a sentence."""
    if name.startswith("--") and not match["closed"]:
        return not _NO_ARGUMENT.fullmatch(value) and not (_VARIABLE.fullmatch(value) and kind_of(value))
    if not match["sign"]:
        return _announces(name, match) and bool(_LETTERS_AND_DIGITS.match(value)) and not _CODE.fullmatch(value)
    in_call = after.startswith((",", ")"))
    if match["link"] == "=" and name.isupper() and not in_call and "(" not in value:
        return True
    if _CODE.fullmatch(value):
        return False
    if not _IDENTIFIER.fullmatch(value):
        return True
    if match["link"] == "=":
        return not in_call
    is_variable = value.lower() in name.lower() or ("_" in value and match["sign"] != ":") or len(value) < 4
    return kind_of(name) is Kind.PASSWORD and not is_variable and bool(_LINE_END.match(after))
