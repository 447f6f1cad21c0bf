"""What an observation in prose names, and what it says of those things."""

import re
from functools import lru_cache
from itertools import pairwise

from emg_neo4j.graph.phrases import COMPASS, lines_of
from emg_neo4j.lessons.privacy import words_of

_DESCRIPTION = re.compile(r"\b(\w+(?: \d+)?)(?: (?:is|are)(?: now| still| already)? | \()([a-z]+)(?=[.,;)]|$| and)")
_STATEMENT = re.compile(
    r"(?:^|(?<=[.,;:] )|(?<=\n))(?:[Tt]he |[Aa]n? )?(\w+(?: \w+){0,2})"
    r" (?:is|are) ((?!not )\w+(?: (?!and )\w+){0,5})(?=[.,;\n]|$)"
)
_LOWER_CASE_WORD = re.compile(r"(?<![\w@/.'-])[a-z]{3,20}(?![\w@/'-])")
_LONGEST_NAME = 400  # characters that are read


def mentions(text: str) -> frozenset[str]:
    return _short_mentions(text) if len(text) <= 2000 else _short_mentions.__wrapped__(text)


@lru_cache(maxsize=1024)
def _short_mentions(text: str) -> frozenset[str]:
    """The text's words and pairs of words. A text names a value if it has all of the value's pieces."""
    words = words_of(text)
    return frozenset([*words, *map(" ".join, pairwise(words))])


@lru_cache(maxsize=4096)
def pieces_of(name: str) -> frozenset[str]:
    words = words_of(name[:_LONGEST_NAME])
    return frozenset(map(" ".join, pairwise(words)) if len(words) > 1 else words)


@lru_cache(maxsize=1024)
def says(observation: str) -> frozenset[str]:
    return frozenset(f'showing the word "{word}"' for word in _LOWER_CASE_WORD.findall(observation))


@lru_cache(maxsize=1024)
def descriptions(text: str) -> list[tuple[str, str]]:
    """Each name that the text gives a state, with that state: "the door is locked", "a closed door leads north"."""
    if text.startswith(("{", "[")):
        return []
    barred = (line for line in lines_of(text) if "closed" in line) if "closed" in text else ()
    return [
        *_DESCRIPTION.findall(text.casefold()),
        *((way, "closed") for line in barred for way in line if way in COMPASS),
    ]


@lru_cache(maxsize=1024)
def statements(text: str) -> dict[str, list[str]]:
    """For each subject of a sentence, what it is said to be: "the red box is on the table"."""
    states: dict[str, list[str]] = {}
    for name, state in _STATEMENT.findall(text):
        states.setdefault(name.casefold(), []).append(state)
    return states
