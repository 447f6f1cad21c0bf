"""The commands that are open to a live run, when the agent lists them."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain, pairwise
from typing import Protocol

from emg_neo4j.graph.phrases import Name, Phrase, phrase_of
from emg_neo4j.suggestions.atlas import Atlas
from emg_neo4j.suggestions.names import UNRELATED, Side, kind_of, likeness, main_link, readings
from emg_neo4j.suggestions.scene import Scene

_FEW = 6
_NEAREST = 5  # names for one side
_MOST_OPTIONS = 150


class Menu(Protocol):
    @property
    def moves(self) -> dict[Phrase, Name | None]:
        """Each move, and where it is known to lead."""

    def options(self, wanted: Phrase, *, any_thing: bool) -> list[Phrase]:
        """The commands with that verb which come nearest. With `any_thing`, those for unrelated things too."""

    def offers(self, wanted: Phrase) -> bool:
        """Whether exactly that command is open."""

    def shows(self, thing: Name) -> bool:
        """Whether a thing is at hand."""

    def written(self, phrase: Phrase) -> str:
        """The command as the agent would write it."""

    def blank(self, wanted: Phrase) -> Phrase | None:
        """A form of the command for the agent to complete, if it may write its own."""


class Candidates:
    """The commands that the agent listed, as they stand to the run."""

    def __init__(self, candidates: Sequence[str], atlas: Atlas, scene: Scene) -> None:
        self._atlas, self._scene = atlas, scene
        listing = self._listing = _listing_of(tuple(candidates))
        self.options, self.offers, self.written = listing.options, listing.offers, listing.written

    @cached_property
    def moves(self) -> dict[Phrase, Name | None]:
        phrases = (phrase_of(text) for verb in self._atlas.verbs for text in self._listing.starting(verb))
        return {move: self._atlas.leads_to(move, self._scene) for move in phrases if move.is_move}

    def shows(self, thing: Name) -> bool:
        return thing in self._scene.handled or self._listing.names(thing)

    def blank(self, wanted: Phrase) -> None:
        return None


class _Listing:
    """Lists run to thousands, so this narrows them by plain string operations, and parses only what is left."""

    def __init__(self, candidates: Sequence[str]) -> None:
        self._candidates = candidates
        text = "\n".join(candidates)
        self._text = text.lower()
        self._folded = candidates if text == self._text else [candidate.lower() for candidate in candidates]
        self._open = frozenset(self._folded)
        self._verbs: dict[str, list[str]] = {}
        self._tables: dict[str, tuple[dict[str, dict[str, str]], dict[str, None]]] = {}
        self._options: dict[tuple[Phrase, bool], list[Phrase]] = {}
        self._named: dict[Name, bool] = {}

    def options(self, wanted: Phrase, *, any_thing: bool) -> list[Phrase]:
        if (wanted, any_thing) not in self._options:
            pool = self.starting(wanted.verb)
            if len(pool) > _FEW and wanted.things:
                pool = self._narrowed(pool, wanted, any_thing)
            phrases = map(phrase_of, sorted(pool)[:_MOST_OPTIONS])
            self._options[wanted, any_thing] = [phrase for phrase in phrases if phrase.verb == wanted.verb]
        return self._options[wanted, any_thing]

    def offers(self, wanted: Phrase) -> bool:
        return wanted.source.lower() in self._open

    def names(self, thing: Name) -> bool:
        if thing not in self._named:
            pairs = map(" ".join, pairwise(thing)) if len(thing) > 2 else [" ".join(thing)]
            self._named[thing] = any(pair in self._text for pair in pairs)
        return self._named[thing]

    def written(self, phrase: Phrase) -> str:
        if self._folded is self._candidates:
            return phrase.source.lower()
        return self._candidates[self._folded.index(phrase.source.lower())]

    def starting(self, verb: str) -> list[str]:
        if verb not in self._verbs:
            after = verb + "\uffff"
            self._verbs[verb] = [text for text in self._folded if verb <= text < after]
        return self._verbs[verb]

    def _narrowed(self, pool: list[str], wanted: Phrase, any_thing: bool) -> list[str]:
        """A long list pairs a few things in every way, so each side can be chosen by itself."""
        pairs = [reading for reading in readings(wanted) if len(reading) == 2]
        link = main_link(phrase_of(min(zip(map(len, pool), pool, strict=True))[1]))
        if not pairs or not link or wanted.bracketed:
            head = kind_of(wanted.things[0])
            return pool if any_thing else list({text: None for word in head for text in pool if word in text})
        if wanted.verb not in self._tables:
            table: dict[str, dict[str, str]] = {}
            for text in pool:
                left, _, right = text.partition(link)
                table.setdefault(left, {})[right] = text
            self._tables[wanted.verb] = table, dict.fromkeys(chain.from_iterable(table.values()))
        table, rights = self._tables[wanted.verb]
        found: dict[str, None] = {}
        for first, second in pairs:
            seconds = _nearest(second, rights, "- ", any_thing)
            for left in _nearest(first, table, "", any_thing):
                found.update((table[left][right], None) for right in seconds if right in table[left])
        return list(found)


# Many steps leave the list as it was, and runs come back to where they have been.
_listing_of = lru_cache(maxsize=16)(_Listing)


def _nearest(side: Side, texts: Iterable[str], verb: str, any_thing: bool) -> list[str]:
    ranked = sorted((-_likeness(side, verb + text), text) for text in texts)
    alike = [text for rank, text in ranked[:_NEAREST] if -rank > UNRELATED]
    return alike or [text for _, text in ranked if any_thing]


@lru_cache(maxsize=65536)
def _likeness(side: Side, command: str) -> float:
    things = phrase_of(command).things
    return likeness(side, things) if things else 0
