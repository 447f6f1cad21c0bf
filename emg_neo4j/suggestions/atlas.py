"""What all the examples, failed ones too, show of the world: its roads, and where things were seen."""

from collections import Counter
from collections.abc import Iterable, Sequence

from emg_neo4j.graph.phrases import COMPASS, Name, Phrase, phrase_of, vocabulary
from emg_neo4j.slots import SHARED_BY, is_identifier
from emg_neo4j.suggestions.names import holds, kind_of
from emg_neo4j.suggestions.roads import Roads
from emg_neo4j.suggestions.scene import Scene
from emg_neo4j.suggestions.script import Script, destination, headline


class Atlas:
    def __init__(self, scripts: Sequence[Script]) -> None:
        self._scripts = scripts
        roads = [(script, *road) for script in scripts for road in script.roads]
        # For each place, a move that names it.
        self.moves = {place: move for _, _, move, place in reversed(roads) if not move.is_directional}
        self.kinds = {kind_of(place): place for place in sorted(self.moves, reverse=True)}
        self.directions = sorted({move for _, _, move, _ in roads if move.is_directional})
        self.verbs = sorted({move.verb for _, _, move, _ in roads})
        self.openers = {move: opener for script in scripts for move, opener in script.openers.items()}
        self.pagers = Counter(pager for script in scripts for pager in script.pagers)
        self.commands = frozenset().union(*(script.commands for script in scripts))
        # Whether runs are told of all their places at the start, and not of the next ones as they go.
        later = [(script, origin, place) for script, origin, _, place in roads if origin != script.start]
        has_exits = 2 * sum(script.sightings[origin].issuperset(place) for script, origin, place in later) > len(later)
        at_start = 2 * sum(vocabulary(script.opening).issuperset(place) for script, _, _, place in roads) > len(roads)
        self.is_listed = at_start and not has_exits
        self._cues = _cues(arrival for script in scripts for arrival in script.arrivals)
        tasks = {tuple(script.task.folded): script.words for script in scripts}
        self._users = Counter(word for used in tasks.values() for word in used)
        self._named: dict[Name, Name] = {}
        self._finds: dict[frozenset[str], dict[Name, float]] = {}
        self._own = Roads()
        self.roads = Roads()
        for script, origin, move, place in roads:
            self.roads.add(self.named(origin) if origin == script.start else origin, move, place)
        if not self.roads.is_consistent:
            self.roads = self._own

    def travelled(self, origin: Name, move: Phrase, place: Name) -> None:
        """Add a live move. If it contradicts the examples, their map is of another world."""
        self._own.add(origin, move, place)
        self.roads.add(origin, move, place)
        if not self.roads.is_consistent:
            self.roads = self._own

    def named(self, words: Name) -> Name:
        """The known place that words such as "you are in the kitchen" name, or else the words themselves."""
        if words not in self._named:
            places = (place for place in self.moves if holds(words, place))
            self._named[words] = max(places, key=len, default=words)
        return self._named[words]

    def reached(self, move: Phrase, result: str) -> Name:
        """Where a live move led. If it names no known place, its result may."""
        place = self.named(destination(move, result))
        told = self.named(headline(result))
        return told if place not in self.moves and told in self.moves and kind_of(place) == place else place

    def move_to(self, place: Name) -> Phrase:
        """A move to a place, worded as the examples word it."""
        form = self.moves[self.kinds.get(kind_of(place)) or min(self.moves)]
        return phrase_of(form.text(form.words[: -len(form.things[-1])] + place))

    def is_general(self, word: str) -> bool:
        return not is_identifier(word) and self._users[word] >= SHARED_BY

    def verb_on_arrival(self, result: str) -> str | None:
        """What the examples did to a place that greeted them like this, such as open it."""
        return next((verb for word, verb in self._cues.items() if word in vocabulary(result)), None)

    def finds(self, wanted: frozenset[str]) -> dict[Name, float]:
        """For each kind of place, the share of the examples' visits on which it showed these words."""
        if wanted not in self._finds:
            visits: Counter[Name] = Counter()
            found: Counter[Name] = Counter()
            for script in self._scripts:
                for place, seen in script.sightings.items():
                    kind = kind_of(self.named(place) if place == script.start else place)
                    visits[kind] += 1
                    found[kind] += wanted <= seen
            self._finds[wanted] = {kind: count / (visits[kind] + 1) for kind, count in found.items() if count}
        return self._finds[wanted]

    def leads_to(self, move: Phrase, scene: Scene) -> Name | None:
        known = self._own.exits(scene.here).get(move) or self.roads.exits(scene.here).get(move)
        return known if known or move.is_directional else self.named(move.things[-1])

    def steps_to_the_unknown(self, scene: Scene) -> dict[Name, int]:
        """How far each place of the live run is from one that showed a way which has not been taken."""
        steps: dict[Name, int] = {}
        for place, seen in scene.sightings.items() if self.directions else ():
            tried = [*self._own.exits(place), *(move for origin, move in scene.closed if origin == place)]
            if (COMPASS & seen).difference(*(move.split() for move in tried)):
                for other, distance in self._own.distances_to(place).items():
                    steps[other] = min(distance, steps.get(other, distance))
        return steps

    def toward(self, wish: Name, moves: dict[Phrase, Name | None], scene: Scene) -> Phrase | None:
        """The move that leads to a place not yet searched, to another of its kind, or nearer to it."""
        kind = kind_of(wish)
        alike = [move for move, place in moves.items() if place and kind_of(place) == kind]
        # A numbered place belongs to its own world, so the examples' roads to it mean nothing here.
        if alike or kind != wish:
            fresh = [move for move in alike if not scene.visits[moves[move] or ()]]
            return min(fresh, key=lambda move: (moves[move] != wish, move.order), default=None)
        if scene.visits[wish]:
            return None
        distances = self.roads.distances_to(wish)
        costs = {
            move: distances[place] + 0.6 * scene.visits[place] for move, place in moves.items() if place in distances
        }
        best = min(costs, key=lambda move: (costs[move], move.order), default=None)
        # A run that goes round in circles is not in the examples' world.
        return best if best and scene.visits[moves[best] or ()] < 3 else None


def _cues(arrivals: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The words after which a place was nearly always handled, as "closed" is followed by "open"."""
    counted = Counter(arrivals)
    handled = Counter((word, verb) for text, verb in counted.elements() if verb for word in vocabulary(text))
    if not handled:
        return {}
    seen = Counter(word for text, _ in counted.elements() for word in vocabulary(text))
    most = max(handled.values())
    cues = (cue for cue, count in handled.items() if count >= 0.6 * max(seen[cue[0]], most))
    return dict(sorted(cues))
