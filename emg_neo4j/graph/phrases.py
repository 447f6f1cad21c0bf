"""A text action as an English command: a verb, and the things that it names. And a result as lines of such words."""

import re
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Self

from emg_neo4j.wording import FUNCTION_WORDS

Name = tuple[str, ...]  # the words of one thing, as ("flower", "pot", "2")

BRACKETS = "]["  # the link between two labels, as in "type[phone][555]"
LINKS = FUNCTION_WORDS - {"can"} | {"in/on", BRACKETS}  # in a command, a "can" is a thing
COMPASS = frozenset({"north", "south", "east", "west"})
SEARCHES = frozenset({"search", "lookup", "query", "type"})  # verbs that take free text
POINTING = frozenset({"click", "press", "tap"})  # verbs that mean nothing without their label
LONGEST_PHRASE = 200
LONGEST_RESULT = 6000  # characters of a result that are read

_ARTICLES = frozenset({"a", "an", "the"})
_DIRECTION = re.compile(r"(?:north|south)?(?:east|west)?|up|down|left|right|forward|back")
_MOVES = frozenset({"go", "goto", "walk", "travel", "navigate", "enter", "visit"})
# Any other verb that is followed by "to" and one thing is a move too, as in "drive to depot".
_ADDRESSING = frozenset(
    {"add", "connect", "listen", "point", "reply", "respond", "say", "set", "speak", "talk", "write"}
)
_PAGING = re.compile(r"(?:scroll|swipe|page) (?:down|up|left|right)|(?:(?:click|press|tap) )?(?:next|more) page")
_LOOKS = frozenset({"look", "examine", "inspect", "inventory"})
_SENTENCE_END = re.compile(r"\n|(?<=[.!?]) ")
_TOKEN = re.compile(r"\w+(?:[-.'/@]\w+)*")
_BRACKETED = re.compile(r"\s*(\w+) ?\[(.*)\]\s*", re.DOTALL)
_BETWEEN = re.compile(r"\] ?\[")


class Phrase(str):
    """For "take mug 2 from shelf 1": the verb "take", the link "from", and two things.

    As a string it is the command in lower case without articles, which makes it a fast key.
    """

    def __new__(cls, text: str) -> Self:
        text = text[:LONGEST_PHRASE]
        if brackets := _BRACKETED.fullmatch(text):
            text = _BETWEEN.sub(f" {BRACKETS} ", " ".join(brackets.groups()))
        tokens = text.lower().split()
        # A last "a" is a name, as in "substance a".
        return super().__new__(cls, " ".join([*(w for w in tokens[:-1] if w not in _ARTICLES), *tokens[-1:]]))

    def __init__(self, text: str) -> None:
        self.source = text
        self.bracketed = _BRACKETED.fullmatch(text[:LONGEST_PHRASE]) is not None
        self.verb, *rest = self.split() or [""]
        self.words: Name = tuple(rest)
        self.parts = [(link, tuple(group)) for link, group in groupby(self.words, LINKS.__contains__)]
        self.things: tuple[Name, ...] = tuple(part for link, part in self.parts if not link)
        heading = self.words[0] if len(self.words) == 1 and self.verb in {*_MOVES, "move"} else self.verb
        self.is_directional = bool(heading and len(self.words) <= 1 and _DIRECTION.fullmatch(heading))
        heads_for = self.words[:1] == ("to",) and len(self.things) == 1 and self.verb not in _ADDRESSING
        fills_in = self.verb == "enter" and (len(self.things) > 1 or '"' in self)
        self.is_move = self.is_directional or heads_for or (self.verb in _MOVES and bool(self.things) and not fills_in)
        self.turns_the_page = _PAGING.fullmatch(self) is not None
        self.is_look = self.verb in _LOOKS
        self.content = frozenset(word for thing in self.things for word in thing)

    @cached_property
    def order(self) -> tuple[tuple[int, str], ...]:
        """Breaks ties the same way everywhere, with "shelf 2" before "shelf 10"."""
        return (
            (len(self.words), self.verb),
            *((len(word) * word.isdigit(), word) for word in self.words),
            (0, self.source),
        )

    def text(self, words: Name) -> str:
        """The command with other words after its verb."""
        if not self.bracketed:
            return " ".join([self.verb, *words])
        gap = " " * self.source.partition("[")[0].endswith(" ")
        labels = " ".join(words).split(f" {BRACKETS} ")
        return self.verb + "".join(f"{gap}[{label}]" for label in labels)

    @property
    def labels(self) -> list[str]:
        """What stands in each pair of brackets, as written."""
        return _BETWEEN.split(self.source.partition("[")[2].rstrip()[:-1]) if self.bracketed else []


@lru_cache(maxsize=65536)
def phrase_of(text: str) -> Phrase:
    return Phrase(text)


def clears_the_way(phrase: Phrase, move: Phrase) -> bool:
    """Whether a command only prepares a move, as "open door to hall" does "go to hall"."""
    if not move.is_move or phrase.is_move:
        return False
    heading = move.words[-1] if move.words else move.verb
    return heading in phrase.words if move.is_directional else phrase.things[1:] == move.things


@lru_cache(maxsize=4096)
def lines_of(text: str) -> tuple[Name, ...]:
    """The words of each line or sentence."""
    lines = (_TOKEN.findall(line) for line in _SENTENCE_END.split(text[:LONGEST_RESULT].lower()))
    return tuple(tuple(line) for line in lines if line)


@lru_cache(maxsize=4096)
def vocabulary(text: str) -> frozenset[str]:
    return frozenset(word for line in lines_of(text) for word in line)
