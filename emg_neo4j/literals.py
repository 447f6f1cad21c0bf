"""The values in a text that its own marks set apart: quotations, amounts of money, and people's names."""

import re
from collections.abc import Iterator

QUOTATION, AMOUNT, NAME = "quotation", "amount", "name"

QUOTED = re.compile(r"""(?<!\w)(?:"([^"\n]{1,200})"|“([^”\n]{1,200})”|'([^'\n]{1,200})')(?!\w)""")
_AMOUNT = re.compile(r"[$€£]\d+(?:,\d{3})*(?:\.\d+)?")
_CAPITALIZED = re.compile(r"(?P<opens>^|[.!?\n]\s{0,4})?\b(?P<name>[A-Z][a-z]+(?: [A-Z][a-z]+){1,3})\b")


def literals_in(text: str) -> Iterator[tuple[str, str]]:
    """Each one as written, after its kind."""
    yield from ((QUOTATION, quotation(match)) for match in QUOTED.finditer(text))
    rest = QUOTED.sub(",", text)
    yield from ((AMOUNT, amount) for amount in _AMOUNT.findall(rest))
    for match in _CAPITALIZED.finditer(rest):
        # In "Call Ann Lee", the first word has its capital from opening the sentence.
        has_verb = match["opens"] is not None and match["name"].count(" ") > 1
        yield NAME, match["name"].partition(" ")[2] if has_verb else match["name"]


def quotation(match: re.Match[str]) -> str:
    return match[match.lastindex or 0]


def bare_number(word: str) -> str:
    """For "$1,200.50", "1200.5". Any other word stays as it is."""
    if not _AMOUNT.fullmatch(word):
        return word
    digits = word[1:].replace(",", "")
    return digits.rstrip("0").removesuffix(".") if "." in digits else digits
