"""What all the examples, failed ones too, show of the world: its roads, and where things were seen."""

from collections import Counter, deque
from collections.abc import Iterable, Sequence

from emg_neo4j.slots import SHARED_BY
from emg_neo4j.workflows.names import kind_of
from emg_neo4j.workflows.phrases import Name, Phrase
from emg_neo4j.workflows.scene import Scene
from emg_neo4j.workflows.script import Script, vocabulary

_FAR = 50


class Atlas:
    def __init__(self, scripts: Sequence[Script]) -> None:
        self._scripts = scripts
        self.moves: dict[Name, Phrase] = {}  # a move that names each place
        self.exits: dict[Name, dict[Phrase, Name]] = {}
        self.openers: dict[Phrase, Phrase] = {}
        self._links: dict[Name, set[Name]] = {}
        for script in scripts:
            self.openers |= script.openers
            for _, move, place in script.roads:
                if not move.is_directional:
                    self.moves.setdefault(place, move)
        for script in scripts:
            for origin, move, place in script.roads:
                origin = self.named(origin) if origin == script.start else origin
                self.exits.setdefault(origin, {}).setdefault(move, place)
                self._link(origin, place)
        self.verbs = frozenset(move.verb for exits in self.exits.values() for move in exits)
        self._cues = _cues(arrival for script in scripts for arrival in script.arrivals)
        tasks = {script.task_key: script.words for script in scripts}
        self._users = Counter(word for used in tasks.values() for word in used)
        self._distances: dict[Name, dict[Name, int]] = {}
        self._finds: dict[frozenset[str], dict[Name, float]] = {}

    def named(self, headline: Name) -> Name:
        """The place that an opening line such as "You are in the kitchen" names, or else the line itself."""
        return next((place for place in self.moves if headline[-len(place) :] == place), headline)

    def is_general(self, word: str) -> bool:
        return word.isalpha() and self._users[word] >= SHARED_BY

    def neighbours(self, place: Name) -> list[Name]:
        return sorted(self._links.get(place, ()))

    def travelled(self, origin: Name, place: Name) -> None:
        if place not in self._links.get(origin, ()):
            self._link(origin, place)
            self._distances = {}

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
        if not move.is_directional:
            return move.things[-1]
        return scene.roads.get((scene.here, move)) or self.exits.get(scene.here, {}).get(move)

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
        distances = self._distances_to(wish)
        costs = {
            move: distances[place] + 0.6 * scene.visits[place] for move, place in moves.items() if place in distances
        }
        best = min(costs, key=lambda move: (costs[move], move.order), default=None)
        # A run that goes round in circles is not in the examples' world.
        return best if best and scene.visits[moves[best] or ()] < 3 else None

    def _link(self, origin: Name, place: Name) -> None:
        self._links.setdefault(origin, set()).add(place)
        self._links.setdefault(place, set()).add(origin)

    def _distances_to(self, goal: Name) -> dict[Name, int]:
        if goal not in self._distances:
            distances = self._distances[goal] = {goal: 0}
            queue = deque([goal])
            while queue and distances[queue[0]] < _FAR:
                place = queue.popleft()
                for other in self._links.get(place, set()).difference(distances):
                    distances[other] = distances[place] + 1
                    queue.append(other)
        return self._distances[goal]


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
