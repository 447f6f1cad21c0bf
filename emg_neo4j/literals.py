"""The values in a text that its own marks set apart: quotations, amounts of money, and people's names."""

import re
from collections.abc import Iterator

QUOTATION, AMOUNT, NAME = "quotation", "amount", "name"

QUOTED = re.compile(r"""(?<!\w)(?:"([^"\n]{1,200})"|“([^”\n]{1,200})”|'((?:[^'\n]|(?<=\w)'(?=\w)){1,200})')(?!\w)""")
# Only what is surely the whole of a sum: not the start of "€12,50" or of "$2 million".
_AMOUNT = re.compile(r"[$€£]\d+(?:,\d{3})*(?:\.\d\d?)?(?![.,]?\w| (?:hundred|thousand|[mb]illion|[km]\b|bn\b))")
_PROPER = r"[A-ZÀ-Þ](?:'[A-Z])?[a-zß-ÿ][^\W\d_]{0,30}(?:-[^\W\d_]{1,30})?"
_CAPITALIZED = re.compile(rf"(?P<opens>^|[.!?\n]\s{{0,4}})?\b(?P<name>{_PROPER}(?: {_PROPER}){{1,3}}(?:'s)?)\b")
# Words that open a request, and so may stand with a capital before a name.
_OPENERS = frozenset(
    """add ask assign bill book call cancel charge chase contact dear delete email find give hello help hi invite
    message move notify pay please refund register remind remove send tell text update""".split()  # noqa: SIM905
)


def literals_in(text: str) -> Iterator[tuple[str, str]]:
    """Each one as written, after its kind."""
    yield from ((QUOTATION, quotation(match)) for match in QUOTED.finditer(text))
    rest = QUOTED.sub(",", text)
    yield from ((AMOUNT, amount) for amount in _AMOUNT.findall(rest))
    for match in _CAPITALIZED.finditer(rest):
        first, _, others = match["name"].partition(" ")
        if first.lower() in _OPENERS and " " in others:
            yield NAME, others
        # An unknown first word of a sentence may be a verb, or the first of three names.
        elif match["opens"] is None or (first.lower() not in _OPENERS and " " not in others):
            yield NAME, match["name"]


def quotation(match: re.Match[str]) -> str:
    return match[match.lastindex or 0]


def bare_number(word: str) -> str:
    """For "$1,200.50", "1200.5". Any other word stays as it is."""
    if not _AMOUNT.fullmatch(word):
        return word
    digits = word[1:].replace(",", "")
    return digits.rstrip("0").removesuffix(".") if "." in digits else digits
