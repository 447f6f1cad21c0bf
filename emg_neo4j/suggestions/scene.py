"""What a live run has seen and done."""

import re
from collections import Counter
from functools import lru_cache
from itertools import chain, groupby

from emg_neo4j.graph.phrases import LINKS, LONGEST_RESULT, Name, Phrase, lines_of, vocabulary
from emg_neo4j.suggestions.names import Side, words_in
from emg_neo4j.wording import words

_PIECE = re.compile(r"\w+(?:[-.'/@]\w+)*|[^\w\s]|\n")
_LONGEST_NAME = 6
_MOST_TEXTS = 30


class Scene:
    def __init__(self, task: str) -> None:
        self.task = words(task)
        self.here: Name = ()
        self.results: list[tuple[str, str]] = []  # the verb and result of each step that was not refused
        self.listed: list[Name] = []  # the things mentioned before the first step
        self.has_travelled = False
        self.visits: Counter[Name] = Counter()  # since the last goal was reached
        self.tried: set[Phrase] = set()  # since the last move
        self.refused: set[Phrase] = set()  # since anything changed
        self.closed: set[tuple[Name, Phrase]] = set()  # moves that were refused, and from where
        self.handled: set[Name] = set()
        self.latest: Name = ()  # the thing handled last
        self.arrival = ""
        self.prompt = ""  # the observation that the next step answers
        self.has_moved = False  # since the last goal was reached
        self.sightings: dict[Name, set[str]] = {}
        self.spelling = {word.lower(): word for word in _PIECE.findall(task[:LONGEST_RESULT])}
        self._texts: dict[Name, dict[str, None]] = {}
        self._lines: dict[str, list[frozenset[str]]] = {}

    def observe(self, text: str) -> None:
        texts = self._texts.setdefault(self.here, {})
        if text in texts:
            return
        texts[text] = None
        self.listed += [] if self.results else _names_in(text)
        self.sightings.setdefault(self.here, set()).update(vocabulary(text))
        self.spelling = {word.lower(): word for word in _PIECE.findall(text[:LONGEST_RESULT])} | self.spelling
        for line in map(frozenset, lines_of(text)):
            for word in line:
                self._lines.setdefault(word, []).append(line)

    def refuse(self, phrase: Phrase) -> None:
        self.refused.add(phrase)
        if phrase.is_move:
            self.closed.add((self.here, phrase))

    def move(self, phrase: Phrase, place: Name, result: str) -> None:
        self.closed.discard((self.here, phrase))
        self.here, self.has_travelled = place, True
        self.visits.update({place, *(() if phrase.is_directional else phrase.things[-1:])})
        self.tried, self.arrival, self.has_moved = set(), result, True

    def act(self, phrase: Phrase, result: str) -> None:
        if not phrase.is_move:
            self.tried.add(phrase)
        if not phrase.is_look:
            self.handled.update(() if phrase.is_move else phrase.things)
            self.latest = phrase.things[0] if phrase.things and not phrase.is_move else self.latest
            self.refused = set()
        self.results.append((phrase.verb, result))
        self.observe(result)

    def progress(self) -> None:
        """A goal was reached, so every other place is worth a visit again."""
        self.visits, self.has_moved = Counter([self.here]), False

    def has_seen(self, text: str) -> bool:
        """Whether the task, or something seen at this place, has just these words."""
        whole = re.compile(rf"(?<![\w$€£]){re.escape(text)}(?![.,]?\w)", re.IGNORECASE)
        seen = list(self._texts.get(self.here, ()))[-_MOST_TEXTS:]
        return any(whole.search(each, 0, LONGEST_RESULT) for each in (self.task.text, *seen))

    def lines_with(self, side: Side) -> list[frozenset[str]]:
        wanted = words_in(side[:1])
        return [line for line in self._lines.get(side[0][0], ()) if wanted <= line]

    def is_with_latest(self, side: Side) -> bool:
        """Whether a thing was seen in one line with the thing handled last, if it was seen at all."""
        lines = self.lines_with(side)
        return not lines or any(line.issuperset(self.latest[-2:]) for line in lines)

    def names_here(self) -> dict[Name, None]:
        """The things mentioned at this place, the latest first."""
        texts = list(self._texts.get(self.here, ()))[-_MOST_TEXTS:]
        return dict.fromkeys(chain.from_iterable(map(_names_in, reversed(texts))))


@lru_cache(maxsize=1024)
def _names_in(text: str) -> list[Name]:
    """The stretches of words between articles, links and punctuation."""
    pieces = _PIECE.findall(text[:LONGEST_RESULT].lower())
    groups = groupby(pieces, lambda word: word[0].isalnum() and word not in LINKS and word not in ("a", "an", "the"))
    return [name for is_name, group in groups if is_name and len(name := tuple(group)) <= _LONGEST_NAME]
