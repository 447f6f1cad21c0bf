"""The commands that are open to a live run: the agent's candidates, or else a guess from what it has seen."""

from collections.abc import Sequence
from functools import cached_property
from itertools import product
from typing import Protocol

from emg_neo4j.slots import is_answer, placeholder
from emg_neo4j.workflows.atlas import Atlas
from emg_neo4j.workflows.names import UNRELATED, kind_of, likeness, readings
from emg_neo4j.workflows.phrases import SEARCHES, Name, Phrase, phrase_of
from emg_neo4j.workflows.scene import Scene

_MOST_OPTIONS = 60


class Menu(Protocol):
    @property
    def moves(self) -> dict[Phrase, Name | None]:
        """Each move, and where it is known to lead."""

    def options(self, wanted: Phrase) -> list[Phrase]:
        """The commands with that verb which come nearest."""

    def offers(self, wanted: Phrase) -> bool:
        """Whether exactly that command is open."""

    def shows(self, thing: Name) -> bool:
        """Whether a thing is at hand."""

    def written(self, phrase: Phrase) -> str: ...


class Candidates:
    """Lists run to thousands, so this narrows them by plain string search, and parses only what is left."""

    def __init__(self, candidates: Sequence[str], atlas: Atlas, scene: Scene) -> None:
        self._atlas, self._scene = atlas, scene
        self._text = "\n".join(candidates).lower()
        is_plain = self._text.count("\n") == len(candidates) - 1
        folded = self._text.split("\n") if is_plain else [text.lower() for text in candidates]
        self._written = dict(zip(folded, candidates, strict=True))
        self._verbs: dict[str, list[str]] = {}
        self._options: dict[Phrase, list[Phrase]] = {}

    @cached_property
    def moves(self) -> dict[Phrase, Name | None]:
        phrases = (phrase_of(text) for verb in sorted(self._atlas.verbs) for text in self._starting(verb))
        return {move: self._atlas.leads_to(move, self._scene) for move in phrases if move.is_move}

    def options(self, wanted: Phrase) -> list[Phrase]:
        if wanted not in self._options:
            pool = self._starting(wanted.verb)
            # The second side first: few things can be a destination.
            for side in reversed(readings(wanted)[0]):
                if len(pool) > _MOST_OPTIONS:
                    pool = list({text: None for word in kind_of(side[0]) for text in pool if word in text}) or pool
            for word in (word for thing in wanted.things for word in reversed(thing)):
                if len(pool) > _MOST_OPTIONS:
                    pool = [text for text in pool if word in text] or pool
            phrases = map(phrase_of, pool if len(pool) <= _MOST_OPTIONS else sorted(pool)[: 2 * _MOST_OPTIONS])
            self._options[wanted] = [phrase for phrase in phrases if phrase.verb == wanted.verb]
        return self._options[wanted]

    def offers(self, wanted: Phrase) -> bool:
        return wanted.source in self._written

    def shows(self, thing: Name) -> bool:
        return " ".join(thing) in self._text

    def written(self, phrase: Phrase) -> str:
        return self._written[phrase.source]

    def _starting(self, verb: str) -> list[str]:
        if verb not in self._verbs:
            self._verbs[verb] = [text for text in self._written if text.startswith(verb)]
        return self._verbs[verb]


class Guesses:
    """Commands made of words that this run has seen, or that several tasks share. No others can appear."""

    def __init__(self, atlas: Atlas, scene: Scene) -> None:
        self._atlas, self._scene = atlas, scene

    @cached_property
    def moves(self) -> dict[Phrase, Name | None]:
        atlas, scene = self._atlas, self._scene
        moves = [move for move in atlas.exits.get(scene.here, ()) if move.is_directional]
        moves += [move for exits in atlas.exits.values() for move in exits if move.words[-1:] in self._at_hand]
        if form := next(iter(atlas.moves.values()), None):
            lead = form.words[: -len(form.things[-1])]
            kinds = {kind_of(place) for place in atlas.moves}
            places = [place for place in atlas.neighbours(scene.here) if kind_of(place) == place]
            seen = [name for name in scene.names() if kind_of(name) in kinds]
            places = [place for place in places if place in atlas.moves] or seen
            moves += [phrase_of(form.text(lead + place)) for place in places if place != scene.here]
        return {move: atlas.leads_to(move, scene) for move in moves if self._is_known(move)}

    def options(self, wanted: Phrase) -> list[Phrase]:
        if is_answer(wanted.verb) or wanted.verb in SEARCHES:
            return []
        heads = [side[0] for side in readings(wanted)[0]]
        choices = [self._like(part) if part in heads else [part] for _, part in wanted.parts]
        phrases = (phrase_of(wanted.text(sum(parts, ()))) for parts in product(*choices))
        return [phrase for phrase in phrases if self._is_known(phrase)]

    def offers(self, wanted: Phrase) -> bool:
        if wanted.verb in SEARCHES:
            return self._scene.task.find(" ".join(wanted.words)) is not None
        heads = [side[0] for side in readings(wanted)[0]]
        return not is_answer(wanted.verb) and self._is_known(wanted) and all(map(self.shows, heads))

    def shows(self, thing: Name) -> bool:
        scene = self._scene
        if thing == scene.here or thing in scene.handled or thing in self._at_hand:
            return True
        # With nowhere to go, nothing is out of reach. A number, though, may be another thing's.
        seen = scene.sightings.get(scene.here, set()) if self._atlas.verbs else scene.spelling.keys()
        return kind_of(thing) == thing and all(word in seen for word in thing)

    def written(self, phrase: Phrase) -> str:
        spelling = self._scene.spelling
        return phrase.text(tuple(word if word.isalpha() else spelling.get(word, word) for word in phrase.words))

    def blank(self, wanted: Phrase) -> Phrase:
        """The command with placeholders for the things that this run cannot supply."""
        role = placeholder("answer" if is_answer(wanted.verb) else "query" if wanted.verb in SEARCHES else "object")
        parts = (part if link or self.offers(phrase_of(wanted.text(part))) else (role,) for link, part in wanted.parts)
        return phrase_of(wanted.text((role,) if wanted.bracketed or role != "<object>" else sum(parts, ())))

    @cached_property
    def _at_hand(self) -> dict[Name, None]:
        return dict.fromkeys(self._scene.names(self._scene.here))

    def _like(self, thing: Name) -> list[Name]:
        names = [*self._at_hand, *sorted(self._scene.handled), self._scene.here]
        alike = [name for name in names if name and likeness((thing,), (name,)) > UNRELATED]
        alike.sort(key=lambda name: -likeness((thing,), (name,)))
        return [thing] * self.shows(thing) + alike[:4] or names[: _MOST_OPTIONS // 6]

    def _is_known(self, phrase: Phrase) -> bool:
        if phrase.is_directional:
            return True
        return all(word in self._scene.spelling or self._atlas.is_general(word) for word in phrase.content)
