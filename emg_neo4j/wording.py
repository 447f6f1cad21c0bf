"""Splitting a task's text into words, and finding the words that play the same part in another task."""

import re
from functools import cached_property, lru_cache
from itertools import islice

from emg_neo4j.literals import AMOUNT, NAME, QUOTATION, bare_number, literals_in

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
_POSSESSIVE = re.compile(r"(?<=[a-z])['\u2019]s\b")
_IDENTIFIER = re.compile(r"\d{3}|[^\W\d]\d|\d[^\W\d]|[@/#]|_\d|[^\W\d]-\d|[^\W\d]\.\w")
_PART = re.compile(r"[^\W_]+")
_CODE = re.compile(r"[0-9a-fA-F]{4,}|(?=.*\d)[^\W_]{6,}")
_STEM = re.compile(r"[^\W\d_]{2,}[-_]")  # as in "ord-998" and "ord-1002"
_ENDS = frozenset({"", "\n"})  # what lies beyond the end of a line is another record
_MARKS = frozenset([*".,;:?!()\n", ""])
# What people put round a request, and that is no part of it.
_FRAMING = frozenset({"goal", "hello", "hey", "hi", "job", "kindly", "like", "need", "now", "task", "thanks", "want"})
_BREAKS = FUNCTION_WORDS | _MARKS | _FRAMING

_LONGEST_TEXT = 20_000
_LONGEST_PHRASE = 5
_SHORT_TEXT = 16  # words
_REACH = 6  # words of context compared on each side
_MOST_LITERALS = 24
_MOST_PLACES = 12  # occurrences of one word that are tried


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
        self._text = text[:_LONGEST_TEXT]
        found = _WORD.findall(_POSSESSIVE.sub("", self._text))
        # A capital "A" inside a sentence is a name, as in "substance A".
        self._written = ["", *(word for word in found if word == "A" or word.lower() not in _DETERMINERS), ""]
        self.folded = [word.lower() for word in self._written]
        self.places: dict[str, list[int]] = {}
        for place, word in enumerate(self.folded):
            self.places.setdefault(word, []).append(place)

    @property
    def is_short(self) -> bool:
        return len(self.folded) < _SHORT_TEXT

    @cached_property
    def content(self) -> frozenset[str]:
        return frozenset(self.places) - _BREAKS

    @cached_property
    def literals(self) -> dict[Span, tuple[str, str]]:
        """Where each quotation, amount and name first stands, with its kind and its text."""
        found = ((self.find(text), kind, text) for kind, text in islice(literals_in(self._text), _MOST_LITERALS))
        return {span: (kind, text) for span, kind, text in found if span}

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
        return [span for span in spans if self.folded[span[0] : span[1]] == phrase][:_MOST_PLACES]

    def find(self, phrase: str) -> Span | None:
        wanted = words(phrase).folded[1:-1]
        is_filler = _BREAKS.issuperset(wanted) and f'"{phrase}"' not in self._text
        return None if is_filler else next(iter(self.spans(wanted)), None)

    def find_amount(self, number: str) -> Span | None:
        amounts = ((span, text) for span, (kind, text) in self.literals.items() if kind == AMOUNT)
        return next((span for span, text in amounts if bare_number(text) == number), None)

    def has_rival(self, span: Span) -> bool:
        """Whether the text has another phrase with the same last word, as "blue box" is to "red box"."""
        modifier, kind = self.folded[span[1] - 2 : span[1]]
        others = (self.folded[place - 1] for place in self.places[kind])
        return kind not in _BREAKS and any(other != modifier and other not in _BREAKS for other in others)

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
        while 0 <= end < len(self.folded) and self.folded[end] not in _BREAKS:
            end += direction
        return (place, end) if direction > 0 else (end + 1, place + 1)


words = lru_cache(maxsize=2048)(Words)


@lru_cache(maxsize=16384)
def counterpart(span: Span, source: Words, target: Words) -> Span | None:
    """The words of `target` that stand where `span` stands in `source`, judged by the words around them."""
    start, end = span
    if not 0 < start < end < len(source.folded):
        return None
    if source.folded == target.folded:
        return span
    if span in source.literals and (other := _like_literal(span, source, target)):
        return other
    if end - start == 1 and is_identifier(source.folded[start]) and not _is_number(source.folded[start]):
        return _like_identifier(span, source, target)
    return _like_phrase(span, source, target) or _like_part(span, source, target)


def _like_literal(span: Span, source: Words, target: Words) -> Span | None:
    """The only one of its kind, if each text has just one, or else the one that stands most like it."""
    kind = source.literals[span][0]
    ours, theirs = ([at for at, (other, _) in each.literals.items() if other == kind] for each in (source, target))
    # A long text names places and products too, and a text on another matter names other people.
    is_alike = not source.frame.isdisjoint(target.frame) or min(len(source.literals), len(target.literals)) > 1
    is_comparable = is_alike and len(target.folded) < 2 * _SHORT_TEXT
    if len(ours) == len(theirs) == 1 and (kind != NAME or is_comparable):
        return theirs[0]
    fit, best = max(((_context(span, source, other, target), other) for other in theirs), default=(0, None))
    return best if best and fit >= 3 and all(_context(at, source, best, target) <= fit for at in ours) else None


def _like_part(span: Span, source: Words, target: Words) -> Span | None:
    """For one word of a longer name, the same word of its counterpart."""
    start, end = source.phrase_at(span[0], -1)[0], source.phrase_at(span[1] - 1, 1)[1]
    whole = _like_phrase((start, end), source, target) if start <= span[0] < span[1] <= end else None
    if whole is None or whole[1] - whole[0] != end - start:
        return None
    return span[0] - start + whole[0], span[1] - start + whole[0]


def _like_phrase(span: Span, source: Words, target: Words) -> Span | None:
    start, end = span
    phrase = source.folded[start:end]
    same = target.spans(phrase)
    fits = {other: _context(span, source, other, target) for other in _beside(span, source, target) + same}
    # The same words win a tie, and then a phrase of the same length.
    best = max(fits, key=lambda s: (fits[s] + (s in same), s[1] - s[0] == end - start, -s[0]), default=None)
    if best is None:
        return None
    fit, short = fits[best] + 1.5 * (best in same), source.is_short and target.is_short
    # In "put a cool egg", the word "cool" is no part of the object that "cool some apple" names.
    while short and best[1] - best[0] > end - start and _frames(best, source, target, phrase):
        best = (best[0] + 1, best[1])
    # In a long text, a few words of context agree by chance.
    return best if fit >= (1.5 if short else 3.5) else None


def _frames(span: Span, source: Words, target: Words, phrase: list[str]) -> bool:
    """Whether the first word of the span belongs to the sentence around the thing, not to its name."""
    found = target.folded[span[0] : span[1]]
    return found[0] not in phrase and (found[0] in source.places or found[-len(phrase) :] == phrase)


def _is_number(word: str) -> bool:
    return re.fullmatch(r"-?\d{1,4}(?:\.\d+)?", word) is not None


def _is_vague(identifier: str) -> bool:
    """Whether its shape says too little of its kind: a bare code, or a path."""
    return "/" in identifier or (identifier.isalnum() and not identifier.isdigit())


def _like_identifier(span: Span, source: Words, target: Words) -> Span | None:
    identifier = source.folded[span[0]]
    alike = target.like(identifier)
    spans = [other for word in alike[:_MOST_PLACES] for other in target.spans([word])]
    if len(alike) == len(source.like(identifier)) == 1 and not _is_vague(identifier):
        return spans[0]
    fit, best = max(((_context(span, source, other, target), other) for other in spans), default=(0, None))
    return best if fit >= 3 else None


def _beside(span: Span, source: Words, target: Words) -> list[Span]:
    """The phrases of `target` that follow the word before `span`, or lead up to the word after it."""
    before, after = source.folded[span[0] - 1], source.folded[span[1]]
    found = []
    for place in target.places.get(before, [])[:_MOST_PLACES]:
        start, end = target.phrase_at(place + 1, 1)
        found += [(start, stop) for stop in range(start + 1, end) if target.folded[stop] == after]
        found += [(start, end)] if after in _BREAKS else []
    if before in _BREAKS:
        found += [target.phrase_at(place - 1, -1) for place in target.places.get(after, [])[:_MOST_PLACES]]
    return [
        (start, end)
        for start, end in found
        if 0 < end - start <= _LONGEST_PHRASE
        and not any(is_identifier(word) and not _is_number(word) for word in target.folded[start:end])
    ]


def _context(span: Span, source: Words, other: Span, target: Words) -> float:
    """How many words agree on both sides of the two spans. Two different function words half agree."""
    fit = 0.0
    for here, there, direction in ((span[0] - 1, other[0] - 1, -1), (span[1], other[1], 1)):
        for _ in range(_REACH):
            ours, theirs = source.folded[here], target.folded[there]
            if {ours, theirs} <= _ENDS:
                fit += 1
                break
            if ours != theirs:
                fit += 0.5 * (ours in FUNCTION_WORDS and theirs in FUNCTION_WORDS)
                break
            fit += 1
            here, there = here + direction, there + direction
    return fit
