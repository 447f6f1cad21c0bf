"""Finding the words of one task that play the same part as given words of another."""

import re
from functools import lru_cache

from emg_neo4j.literals import AMOUNT, NAME
from emg_neo4j.wording import BREAKS, FUNCTION_WORDS, MOST_PLACES, SHORT_TEXT, Span, Words, is_identifier

_PARTS = frozenset({"by", "from", "to", "with"})  # before a name, these say what part it plays
_ENDS = frozenset({"", "\n"})  # what lies beyond the end of a line is another record
_LONGEST_PHRASE = 5
_REACH = 6  # words of context compared on each side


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
    if kind == NAME and (link := source.folded[span[0] - 1]) in _PARTS and len(source.places[link]) == 1:
        after = [target.phrase_at(place + 1, 1) for place in target.places.get(link, ())]
        if len(named := [at for at in after if target.written(at).istitle() or at in target.literals]) == 1:
            return named[0] if target.literals.get(named[0], (NAME,))[0] == NAME else None
    ours, theirs = ([at for at, (other, _) in each.literals.items() if other == kind] for each in (source, target))
    if len(ours) == len(theirs) == 1 and _has_no_rival(kind, source, target):
        return theirs[0]
    fit, best = max(((_context(span, source, other, target), other) for other in theirs), default=(0, None))
    return best if best and fit >= 3 and all(_context(at, source, best, target) <= fit for at in ours) else None


def _has_no_rival(kind: str, source: Words, target: Words) -> bool:
    """Whether being the only one of its kind is enough to show a value's part."""
    if kind == AMOUNT:
        return sum(map(_is_number, target.places)) <= sum(map(_is_number, source.places))
    # A long text names places and products too, and a text on another matter names other people.
    is_alike = not source.frame.isdisjoint(target.frame) or min(len(source.literals), len(target.literals)) > 1
    return kind != NAME or (is_alike and len(target.folded) < 2 * SHORT_TEXT)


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
    spans = [other for word in alike[:MOST_PLACES] for other in target.spans([word])]
    if len(alike) == len(source.like(identifier)) == 1 and not _is_vague(identifier):
        return spans[0]
    fit, best = max(((_context(span, source, other, target), other) for other in spans), default=(0, None))
    return best if fit >= 3 else None


def _beside(span: Span, source: Words, target: Words) -> list[Span]:
    """The phrases of `target` that follow the word before `span`, or lead up to the word after it."""
    before, after = source.folded[span[0] - 1], source.folded[span[1]]
    found = []
    for place in target.places.get(before, [])[:MOST_PLACES]:
        start, end = target.phrase_at(place + 1, 1)
        found += [(start, stop) for stop in range(start + 1, end) if target.folded[stop] == after]
        found += [(start, end)] if after in BREAKS else []
    if before in BREAKS:
        found += [target.phrase_at(place - 1, -1) for place in target.places.get(after, [])[:MOST_PLACES]]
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
