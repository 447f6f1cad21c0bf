"""What a user said: the part of a conversation that a live agent has to go by."""

import math
import re
import zlib
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from emg_neo4j.graph.runs import Run
from emg_neo4j.trajectory import REPLY

OPENING_TURNS = 3

Hashes = NDArray[np.uint32]

_WORD = re.compile(r"[^\W_]+")
_MOST_WORDS = 400
_STEM = 6  # letters
_NUMBER_WEIGHT = 3  # an id or a postal code says more than a word that is as rare
_SMALL_TALK = frozenset(
    "a about afternoon am an and any are ask assist assistance be by can could d day do evening for get good "  # noqa: SIM905
    "got had has have having hello help hey hi hope hoping how i if in is issue it just like little ll looking "
    "m made me morning my need of ok okay on one out placed please problem question questions quick re recent "
    "recently regarding s so some something thank thanks that the there this to today trouble ve want wanted "
    "was we with wondering would yes you your".split()
)


def turns_of(run: Run) -> list[str]:
    """The user's messages in a run, or none if it is no conversation."""
    steps = run.trajectory.steps
    replies = [step.action.type == REPLY for step in run.steps]
    if not (run.loosely_identified or any(replies)):
        return []
    turns: list[str | None] = []
    for number, (step, is_reply) in enumerate(zip(steps, replies, strict=True)):
        if not number or step.observation != steps[number - 1].result:
            turns.append(step.observation)
        if is_reply:
            turns.append(step.result)
    return [turn for turn in turns if turn]


def is_vague(text: str) -> bool:
    """Whether there is next to nothing but small talk, as in "Hi, I need some help with an order"."""
    words = set(_WORD.findall(text[:2000].lower()))
    telling = words - _SMALL_TALK
    return not telling or (len(telling) == 1 and len(words) > 3)


def word_hashes(texts: Iterable[str]) -> Hashes:
    """The sorted hashes of the first distinct words. The lowest bit marks a word with a digit."""
    words = dict.fromkeys(
        word[:_STEM] if word.isalpha() else word for text in texts for word in _WORD.findall(text[:4000].lower())
    )
    hashes = [zlib.crc32(word.encode()) & ~1 | (not word.isalpha()) for word in list(words)[:_MOST_WORDS]]
    return np.unique(np.array(hashes, dtype=np.uint32))


def overlaps(query: Hashes, candidates: Sequence[bytes]) -> NDArray[np.float64]:
    """The share of the query's words that each candidate has, counting most those that few candidates have."""
    held = np.frombuffer(b"".join(candidates), np.uint32)
    owners = np.repeat(np.arange(len(candidates)), [len(words) // 4 for words in candidates])
    places = np.searchsorted(query, held) % len(query)
    hits = query[places] == held
    holders = np.bincount(places[hits], minlength=len(query))
    weights = np.log((len(candidates) + 1) / (holders + 0.5)) * np.where(query & 1, _NUMBER_WEIGHT, 1)
    total = math.fsum(weights[holders > 0]) or 1.0
    return np.bincount(owners[hits], weights[places[hits]], len(candidates)) / total
