"""A task's text as words, with its identifiers and literal values."""

import re
from bisect import bisect
from functools import cached_property, lru_cache
from itertools import islice

from emg_neo4j.literals import AMOUNT, QUOTATION, bare_number, literals_in

Span = tuple[int, int]

FUNCTION_WORDS = frozenset(
    """about after all also am and any are around as at be because been before but by called can could did do
    does down each for from had has have he her here him his how i if in inside into is it its just me might
    must near no not of off on once only onto or our out over please she should so than that their them then
    there these they this those to under until up us using was we were what when where whether which while who
    whom whose why will with without would you""".split()  # noqa: SIM905
)
# "a mug", "the mug" and "some mug" play one part, so these are not counted as words.
_DETERMINERS = frozenset({"a", "an", "the", "some", "my", "your"})
# A word with the punctuation that ids, paths and addresses have inside them, or a mark that ends a phrase.
_WORD = re.compile(r"(?:[#$€£/~]|(?<!\w)-(?=\d))?\w+(?:(?:[-./@'+:]|(?<=\d),(?=\d{3}\b))\w+)*|[.,;:?!()\n]")
# The "'s" of "Ann Lee's order", and not that of "pay Trader Joe's for it".
_POSSESSIVE = re.compile(rf"(?<=[a-z])['\u2019]s(?= (?!(?:{'|'.join(sorted(FUNCTION_WORDS))})\b)[\"\w])")
_IDENTIFIER = re.compile(r"\d{3}|[^\W\d]\d|\d[^\W\d]|[@/#]|_\d|[^\W\d]-\d|[^\W\d]\.\w")
_PART = re.compile(r"[^\W_]+")
_CODE = re.compile(r"[0-9a-fA-F]{4,}|(?=.*\d)[^\W_]{6,}")
_STEM = re.compile(r"[^\W\d_]{2,}[-_]")  # as in "ord-998" and "ord-1002"
_MARKS = frozenset([*".,;:?!()\n", ""])
# What people put round a request, and that is no part of it.
_FRAMING = frozenset({"goal", "hello", "hey", "hi", "job", "kindly", "like", "need", "now", "task", "thanks", "want"})
BREAKS = FUNCTION_WORDS | _MARKS | _FRAMING

_LONGEST_TEXT = 20_000
SHORT_TEXT = 16  # words
_MOST_LITERALS = 24
MOST_PLACES = 12  # occurrences of one word that are tried


def is_identifier(word: str) -> bool:
    """Whether a word is, or holds, an id, a code, a long number, an e-mail address or a path."""
    return _IDENTIFIER.search(word) is not None


@lru_cache(maxsize=8192)
def shape_of(identifier: str) -> str:
    """What identifiers of one kind have in common: "A-0123" and "B-c4f7" are both "a-xxxx"."""
    if "@" in identifier:
        return "@"
    if "/" in identifier:
        return "/" + identifier.rpartition("/")[2].partition(".")[2]
    if identifier.isalnum():
        return ("9" if identifier.isdigit() else "x") * len(identifier)
    return _PART.sub(_shape_of_part, identifier)


def _shape_of_part(part: re.Match[str]) -> str:
    # Where a random code has its digits is chance.
    if _CODE.fullmatch(text := part[0]):
        return "x" * len(text)
    return re.sub(r"\d{1,2}$" if len(text) < 3 else r"\d", "9", re.sub(r"[^\W\d_]+", "a", text))


class Words:
    """A text's words. An empty word stands at each end, so that the ends align as words do."""

    def __init__(self, text: str) -> None:
        self.text = text[:_LONGEST_TEXT]
        found = _WORD.findall(_POSSESSIVE.sub("", self.text))
        # A capital "A" inside a sentence is a name, as in "substance A".
        self._written = ["", *(word for word in found if word == "A" or word.lower() not in _DETERMINERS), ""]
        self.folded = [word.lower() for word in self._written]
        self.places: dict[str, list[int]] = {}
        for place, word in enumerate(self.folded):
            self.places.setdefault(word, []).append(place)

    @property
    def is_short(self) -> bool:
        return len(self.folded) < SHORT_TEXT

    @cached_property
    def content(self) -> frozenset[str]:
        return frozenset(self.places) - BREAKS

    @cached_property
    def literals(self) -> dict[Span, tuple[str, str]]:
        """Where each quotation, amount and name first stands, with its kind and its text."""
        found: dict[Span, tuple[str, str]] = {}
        for kind, text in islice(literals_in(self.text), _MOST_LITERALS):
            spans = (span for form in (text, text.removesuffix("'s")) for span in self.spans(words(form).folded[1:-1]))
            if (kind, text) not in found.values() and (span := next((at for at in spans if at not in found), None)):
                found[span] = kind, text
        return found

    @cached_property
    def frame(self) -> frozenset[str]:
        """The words that say what is to be done, without the values that it is to be done with."""
        values = {word for start, end in self.literals for word in self.folded[start:end]}
        return frozenset(word for word in self.content - values if word.isalpha())

    def written(self, span: Span) -> str:
        kind, text = self.literals.get(span, ("", ""))
        return text if kind == QUOTATION else " ".join(self._written[span[0] : span[1]])

    def spans(self, phrase: list[str]) -> list[Span]:
        """Where these folded words stand."""
        starts = self.places.get(phrase[0], []) if phrase else []
        spans = ((start, start + len(phrase)) for start in starts)
        return [span for span in spans if self.folded[span[0] : span[1]] == phrase][:MOST_PLACES]

    def find(self, phrase: str) -> Span | None:
        wanted = words(phrase).folded[1:-1]
        is_filler = BREAKS.issuperset(wanted) and f'"{phrase}"' not in self.text
        return None if is_filler else next(iter(self.spans(wanted)), None)

    def find_amount(self, number: str) -> Span | None:
        amounts = ((span, text) for span, (kind, text) in self.literals.items() if kind == AMOUNT)
        return next((span for span, text in amounts if bare_number(text) == number), None)

    def line_of(self, word: str) -> frozenset[str]:
        """The words of the line in which a word first stands."""
        place, breaks = self.places[word][0], [0, *self.places.get("\n", ()), len(self.folded)]
        line = bisect(breaks, place)
        return frozenset(self.folded[breaks[line - 1] : breaks[line]])

    def has_rival(self, span: Span) -> bool:
        """Whether the text has another phrase with the same last word, as "blue box" is to "red box"."""
        modifier, kind = self.folded[span[1] - 2 : span[1]]
        others = (self.folded[place - 1] for place in self.places[kind])
        return kind not in BREAKS and any(other != modifier and other not in BREAKS for other in others)

    def like(self, identifier: str) -> list[str]:
        """The identifiers of the same shape, once each, or else those that start with the same word."""
        if alike := self._shapes.get(shape_of(identifier)):
            return alike
        stem = _STEM.match(identifier)
        return [word for found in self._shapes.values() for word in found if word.startswith(stem[0])] if stem else []

    @cached_property
    def _shapes(self) -> dict[str, list[str]]:
        shapes: dict[str, list[str]] = {}
        for word in self.places:
            if not word.isalpha() and is_identifier(word):
                shapes.setdefault(shape_of(word), []).append(word)
        return shapes

    def phrase_at(self, place: int, direction: int) -> Span:
        """The content words from `place` on, rightwards (1) or leftwards (-1)."""
        end = place
        while 0 <= end < len(self.folded) and self.folded[end] not in BREAKS:
            end += direction
        return (place, end) if direction > 0 else (end + 1, place + 1)


words = lru_cache(maxsize=2048)(Words)
