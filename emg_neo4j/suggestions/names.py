"""Whether two commands mean the same, though environments and agents name one thing in several ways."""

import math
from functools import lru_cache

from emg_neo4j.graph.phrases import BRACKETS, Name, Phrase

# How well two names match. At SAME and above they are taken for one thing, as "fork" and "metal fork".
SAME = 0.7
UNRELATED = 0.1

Side = tuple[Name, ...]  # a thing, then those that describe it: "mug", "inventory" for "mug in inventory"
Pairing = tuple[tuple[Side, Side], ...]

# Links that separate a command's two sides, strongest first.
_SPLITS = ((BRACKETS,), ("to", "into", "onto", "from"), ("with", "using"), ("on", "in/on", "under"), ("in",))
_PLACING = frozenset({"put", "place", "insert", "drop", "store"})  # verbs that need a second side


@lru_cache(maxsize=65536)
def main_link(phrase: Phrase) -> str:
    """The word that separates a command's two sides, with its spaces, or "" if it has one side."""
    inner = [part[0] for link, part in phrase.parts[1:-1] if link]
    return next((f" {link} " for links in _SPLITS for link in inner if link in links), "")


@lru_cache(maxsize=65536)
def readings(phrase: Phrase) -> tuple[tuple[Side, ...], ...]:
    """The ways to read a command, likeliest first. "in" may lead to the second side, or describe the first."""
    link, things = main_link(phrase).strip(), phrase.things
    places = [number for number, (_, part) in enumerate(phrase.parts[1:-1], 1) if part[0] == link]
    cuts = [sum(not is_link for is_link, _ in phrase.parts[:number]) for number in reversed(places)]
    pairs = [(things[:cut], things[cut:]) for cut in cuts]
    whole = [(things,) if things else ()]
    describes = link == "in" and len(pairs) == 1 and phrase.verb not in _PLACING
    return tuple(whole + pairs if describes else pairs + whole)


@lru_cache(maxsize=65536)
def likeness(wanted: Side, offered: Side) -> float:
    """1 for the same name, SAME or more for a shorter or longer one, less for another of its kind."""
    head, ours, theirs = wanted[0], words_in(wanted), words_in(offered)
    shared = len(theirs.intersection(head))
    if set(head).isdisjoint(offered[0]):
        return UNRELATED
    kept = shared / len(set(head))
    # In English the last word says what a thing is: "orange box" may be called "box", but hardly "orange".
    same_kind = kind_of(head)[-1:] == kind_of(offered[0])[-1:]
    if theirs <= ours and kept == 1:
        return 1 - 0.01 * len(ours - theirs)
    if theirs <= ours and (same_kind or shared > 1):
        return SAME + 0.15 * kept + 0.1 * same_kind
    overlap = len(ours & theirs) / len(ours | theirs)
    if kept == 1 and len(wanted) > 1 and not ours <= theirs:
        return 0.45 + 0.2 * overlap  # the same part of another thing: "lid of pot", "lid of pan"
    if kept == 1:
        return SAME + 0.2 * same_kind + 0.05 * overlap
    return UNRELATED + 0.5 * overlap + 0.05 * same_kind + 0.1 * (theirs <= ours)


@lru_cache(maxsize=65536)
def paired(wanted: Phrase, offered: Phrase) -> tuple[float, Pairing]:
    """The sides of two commands set against each other in the way that fits best, and how well they fit."""
    best: tuple[float, Pairing] = (0.0, ())
    has_two_sides = main_link(wanted) not in ("", " in ") and main_link(offered) not in ("", " in ")
    for ours in readings(wanted):
        for theirs in readings(offered):
            if len(ours) == len(theirs) and (len(ours) == 2 or not has_two_sides):
                pairs = tuple(zip(ours, theirs, strict=True))
                fit = math.prod(likeness(*pair) for pair in pairs)
                # A reading that has to ignore the end of the command is probably cut in the wrong place.
                if len(ours) == 2 and main_link(wanted) == " in " and len(ours[1]) > len(theirs[1]):
                    fit *= 0.6
                if fit > best[0]:
                    best = fit, pairs
    return best


@lru_cache(maxsize=65536)
def words_in(side: Side) -> frozenset[str]:
    return frozenset(word for name in side for word in name)


@lru_cache(maxsize=65536)
def kind_of(name: Name) -> Name:
    """The name without its number: "shelf 2" is a shelf."""
    return tuple(word for word in name if not word.isdigit())


def holds(name: Name, part: Name) -> bool:
    return any(name[start : start + len(part)] == part for start in range(len(name)))
