"""Whether two commands mean the same, though environments and agents name one thing in several ways."""

from functools import lru_cache

from emg_neo4j.workflows.phrases import Name, Phrase

# How well two names match. At SAME and above they are taken for one thing, as "fork" and "metal fork".
SAME = 0.7
UNRELATED = 0.1

Side = tuple[Name, ...]  # a thing, then those that describe it: "mug", "inventory" for "mug in inventory"
Pairing = tuple[tuple[Side, Side], ...]

# Links that separate a command's two sides, strongest first.
_SPLITS = (("to", "into", "onto", "from"), ("with", "using"), ("on", "in/on", "under"), ("in",))


@lru_cache(maxsize=65536)
def readings(phrase: Phrase) -> tuple[tuple[Side, ...], ...]:
    """The ways to read a command as one side or two. "in" may describe a thing, or lead to the second."""
    inner = list(enumerate(phrase.parts))[1:-1]
    for links in _SPLITS:
        cuts = [sum(not link for link, _ in phrase.parts[:n]) for n, (_, part) in inner if part[0] in links]
        if cuts:
            pairs = tuple((phrase.things[:cut], phrase.things[cut:]) for cut in cuts)
            return (*pairs, (phrase.things,)) if links != _SPLITS[0] else pairs
    return ((phrase.things,),) if phrase.things else ((),)


@lru_cache(maxsize=65536)
def likeness(wanted: Side, offered: Side) -> float:
    """1 for the same name, SAME or more for a shorter or longer one, less for another of its kind."""
    head, ours, theirs = wanted[0], words_of(wanted), words_of(offered)
    shared = len(theirs.intersection(head))
    if not shared:
        return UNRELATED
    kept = shared / len(set(head))
    # In English the last word says what a thing is: "orange box" may be called "box", but hardly "orange".
    same_kind = kind_of(head)[-1:] == kind_of(offered[0])[-1:]
    if theirs <= ours and not set(offered[0]).isdisjoint(head):
        return 1 - 0.01 * len(ours - theirs) if kept == 1 else SAME + 0.15 * kept + 0.1 * same_kind
    if kept == 1 and not set(offered[0]).isdisjoint(head):
        return SAME + 0.2 * same_kind + 0.05 * len(ours & theirs) / len(theirs)
    return UNRELATED + 0.5 * len(ours & theirs) / len(ours | theirs) + 0.05 * same_kind


@lru_cache(maxsize=65536)
def paired(wanted: Phrase, offered: Phrase) -> tuple[float, Pairing]:
    """The sides of two commands set against each other in the way that fits best, and how well they fit."""
    best: tuple[float, Pairing] = (0.0, ())
    for ours in readings(wanted):
        for theirs in readings(offered):
            if len(ours) == len(theirs):
                fit, pairs = 1.0, tuple(zip(ours, theirs, strict=True))
                for pair in pairs:
                    fit *= likeness(*pair)
                # As one side, "pour a in b" would match "pour b in a".
                if len(ours) == 1 and len(wanted.things) > 1 and len(offered.things) > 1:
                    fit *= 1 if not set(ours[0][0]).isdisjoint(theirs[0][0]) else UNRELATED
                if fit > best[0]:
                    best = fit, pairs
    return best


@lru_cache(maxsize=65536)
def words_of(side: Side) -> frozenset[str]:
    return frozenset(word for name in side for word in name)


def kind_of(name: Name) -> Name:
    """The name without its number: "shelf 2" is a shelf."""
    return tuple(word for word in name if not word.isdigit())


def holds(name: Name, part: Name) -> bool:
    return any(name[start : start + len(part)] == part for start in range(len(name)))
