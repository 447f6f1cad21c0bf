"""A text action as an English command: a verb, and the things that it names."""

import re
from functools import lru_cache
from itertools import groupby

from emg_neo4j.wording import FUNCTION_WORDS

Name = tuple[str, ...]  # the words of one thing, as ("flower", "pot", "2")

LINKS = FUNCTION_WORDS | {"in/on"}
SEARCHES = frozenset({"search", "lookup", "query", "type"})  # verbs that take free text
LONGEST_PHRASE = 200

_ARTICLES = frozenset({"a", "an", "the"})
_DIRECTION = re.compile(r"(?:north|south)?(?:east|west)?|up|down|left|right|forward|back")
_MOVES = frozenset({"go", "goto", "walk", "travel", "navigate", "enter", "visit"})
_LOOKS = frozenset({"look", "examine", "inspect", "inventory"})
_BRACKETED = re.compile(r"\s*(\w+) ?\[(.*)\]\s*", re.DOTALL)


class Phrase:
    """For "take mug 2 from shelf 1": the verb "take", the link "from", and two things."""

    def __init__(self, text: str) -> None:
        self.source = text
        text = text[:LONGEST_PHRASE]
        brackets = _BRACKETED.fullmatch(text)
        self.bracketed = brackets is not None
        self.verb, *rest = (" ".join(brackets.groups()) if brackets else text).lower().split() or [""]
        # A last "a" is a name, as in "substance a".
        self.words: Name = (*(word for word in rest[:-1] if word not in _ARTICLES), *rest[-1:])
        self._key = " ".join([self.verb, *self.words])
        self.parts = [(link, tuple(group)) for link, group in groupby(self.words, LINKS.__contains__)]
        self.things: tuple[Name, ...] = tuple(part for link, part in self.parts if not link)
        heading = self.words[0] if len(self.words) == 1 and self.verb in {*_MOVES, "move"} else self.verb
        self.is_directional = bool(heading and len(self.words) <= 1 and _DIRECTION.fullmatch(heading))
        self.is_move = self.is_directional or (self.verb in _MOVES and bool(self.things))
        self.is_look = self.verb in _LOOKS
        self.content = frozenset(word for thing in self.things for word in thing)

    @property
    def order(self) -> tuple[tuple[int, str], ...]:
        """Breaks ties the same way everywhere, with "shelf 2" before "shelf 10"."""
        return ((0, self.verb), *((len(word) * word.isdigit(), word) for word in self.words), (0, self.source))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Phrase) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def text(self, words: Name) -> str:
        """The command with other words after its verb."""
        return f"{self.verb}[{' '.join(words)}]" if self.bracketed else " ".join([self.verb, *words])


@lru_cache(maxsize=65536)
def phrase_of(text: str) -> Phrase:
    return Phrase(text)


def clears_the_way(phrase: Phrase, move: Phrase) -> bool:
    """Whether a command only prepares a move, as "open door to hall" does "go to hall"."""
    if not move.is_move or phrase.is_move:
        return False
    heading = move.words[-1] if move.words else move.verb
    return heading in phrase.words if move.is_directional else phrase.things[1:] == move.things
