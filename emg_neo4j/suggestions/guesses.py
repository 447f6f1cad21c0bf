"""The commands that are open to a live run, guessed from what it has seen when the agent lists none."""

from functools import cached_property
from itertools import islice, product

from emg_neo4j.graph.phrases import COMPASS, LONGEST_PHRASE, SEARCHES, Name, Phrase, phrase_of
from emg_neo4j.literals import QUOTED, quotation
from emg_neo4j.slots import is_answer, placeholder
from emg_neo4j.suggestions.atlas import Atlas
from emg_neo4j.suggestions.names import UNRELATED, kind_of, likeness, main_link, readings
from emg_neo4j.suggestions.scene import Scene

_NEAREST = 3  # names for one thing
_MOST_STRANGERS = 12
_MOST_OPTIONS = 60


class Guesses:
    """A `Menu` of words that this run has seen, or that several tasks share. No others can appear."""

    def __init__(self, atlas: Atlas, scene: Scene) -> None:
        self._atlas, self._scene = atlas, scene
        self._options: dict[tuple[Phrase, bool], list[Phrase]] = {}
        self._alike: dict[Name, list[Name]] = {}

    @cached_property
    def moves(self) -> dict[Phrase, Name | None]:
        atlas, scene = self._atlas, self._scene
        moves = [move for move in atlas.roads.exits(scene.here) if move.is_directional]
        for form in atlas.directions[:1]:
            seen = COMPASS & scene.sightings.get(scene.here, set())
            moves += [phrase_of(form.text((word,)) if form.words else word) for word in sorted(seen)]
        places = self._places() if atlas.moves else []
        known = {move: atlas.leads_to(move, scene) for move in moves}
        named = {atlas.move_to(place): place for place in places if place != scene.here}
        return known | {move: place for move, place in named.items() if self._is_known(move)}

    def options(self, wanted: Phrase, *, any_thing: bool) -> list[Phrase]:
        if is_answer(wanted.verb) or wanted.verb in SEARCHES or QUOTED.search(wanted.source):
            return []
        if (wanted, any_thing) not in self._options:
            heads = [side[0] for side in readings(wanted)[0]]
            choices = [self._like(part, any_thing) if part in heads else [part] for _, part in wanted.parts]
            combinations = (
                parts for parts in islice(product(*choices), _MOST_OPTIONS) if len(set(parts)) == len(parts)
            )
            phrases = (phrase_of(wanted.text(sum(parts, ()))) for parts in combinations)
            self._options[wanted, any_thing] = [phrase for phrase in phrases if self._is_known(phrase)]
        return self._options[wanted, any_thing]

    def offers(self, wanted: Phrase) -> bool:
        if not is_answer(wanted.verb) and (quoted := list(QUOTED.finditer(wanted.source))):
            # Quoted text is this run's own or none: that several tasks typed it does not make it vocabulary.
            return all(self._scene.has_seen(quotation(match)) for match in quoted) and self._is_known_around(wanted)
        if wanted.turns_the_page:
            return True
        if is_answer(wanted.verb) or not self._is_known(wanted):
            return False
        if wanted.verb in SEARCHES:
            # The text is the task's. Any other label, as a field's name, has only to be known.
            labels = wanted.labels or [" ".join(wanted.words)]
            return any(self._scene.task.find(label) for label in labels[len(labels) > 1 :])
        # What a thing is to be made into is not there yet.
        sides = readings(wanted)[0][: 1 if main_link(wanted) == " into " else None]
        return all(self.shows(side[0]) for side in sides)

    def shows(self, thing: Name) -> bool:
        scene = self._scene
        if thing == scene.here or thing in scene.handled or thing in self._at_hand:
            return True
        # With nowhere to go, nothing is out of reach. A number, though, may be another thing's.
        seen = scene.sightings.get(scene.here, set()) if self._atlas.verbs else scene.spelling.keys()
        return kind_of(thing) == thing and all(word in seen for word in thing)

    def written(self, phrase: Phrase) -> str:
        scene = self._scene
        if QUOTED.search(phrase.source):
            return phrase.source

        def spelled(word: str) -> str:
            # Elsewhere than in a label or in the task, a word may have had its capital only from standing first.
            is_own = phrase.bracketed or not word.isalpha() or scene.task.places.get(word, [0])[0] > 1
            return scene.spelling.get(word, word) if is_own else word

        return phrase.text(tuple(map(spelled, phrase.words)))

    def blank(self, wanted: Phrase) -> Phrase | None:
        """The command with placeholders for the things that this run cannot supply."""
        if wanted.verb not in self._atlas.commands or not wanted.things:
            return None
        if QUOTED.search(wanted.source):
            blanked = phrase_of(QUOTED.sub(f'"{placeholder("text")}"', wanted.source))
            return blanked if self._is_known_around(wanted) else None
        role = "answer" if is_answer(wanted.verb) else "query" if wanted.verb in SEARCHES else "object"
        if wanted.bracketed or role != "object":
            return phrase_of(wanted.text((placeholder(role),)))
        parts = (part if link or self.shows(part) else (placeholder(role),) for link, part in wanted.parts)
        return phrase_of(wanted.text(sum(parts, ())))

    @cached_property
    def _at_hand(self) -> dict[Name, None]:
        return self._scene.names_here()

    def _places(self) -> list[Name]:
        """Where a move may go from here. The examples' numbered places belong to their own worlds."""
        atlas, scene = self._atlas, self._scene
        if atlas.is_listed:
            return [name for name in scene.listed if kind_of(name) != name or name in atlas.kinds]
        near = [place for place in atlas.roads.neighbours(scene.here) if atlas.kinds.get(place) == place]
        return [*filter(self._knows, near), *(name for name in self._at_hand if kind_of(name) in atlas.kinds)]

    def _like(self, thing: Name, any_thing: bool) -> list[Name]:
        scene = self._scene
        if thing not in self._alike:
            kind = set(kind_of(thing))
            names = dict.fromkeys([*sorted(scene.handled), *self._at_hand, scene.here])
            ranks = {name: likeness((thing,), (name,)) for name in names if not kind.isdisjoint(name)}
            alike = sorted((name for name in ranks if ranks[name] > UNRELATED), key=lambda name: -ranks[name])
            self._alike[thing] = [thing] * self.shows(thing) + alike[:_NEAREST]
        return self._alike[thing] or list(self._at_hand)[: _MOST_STRANGERS * any_thing]

    def _knows(self, name: Name) -> bool:
        return all(word in self._scene.spelling or self._atlas.is_general(word) for word in name)

    def _is_known_around(self, phrase: Phrase) -> bool:
        """Whether all of a command but its quotations is known."""
        rest = QUOTED.sub("", phrase.source)
        return len(rest) <= LONGEST_PHRASE and self._is_known(phrase_of(rest))

    def _is_known(self, phrase: Phrase) -> bool:
        is_command = phrase.verb in self._atlas.commands or self._atlas.is_general(phrase.verb)
        return is_command and all(map(self._knows, phrase.things))
