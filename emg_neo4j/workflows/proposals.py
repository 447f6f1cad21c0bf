"""What one example proposes next: its goal if that is open, else the way to it, a search, or the next goal."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from emg_neo4j.workflows.atlas import Atlas
from emg_neo4j.workflows.follower import LOOKAHEAD, Follower
from emg_neo4j.workflows.menu import Guesses, Menu
from emg_neo4j.workflows.names import SAME, UNRELATED, Side, kind_of, likeness, readings, words_of
from emg_neo4j.workflows.phrases import LINKS, Name, Phrase, phrase_of
from emg_neo4j.workflows.scene import Scene
from emg_neo4j.workflows.script import Goal, Script

Key = tuple[str, frozenset[str]]

# How far a proposal is trusted, when the goal itself counts 1.
_TRAVEL, _SEARCH, _EXPLORE = 0.8, 0.4, 0.15
_SKIP_NEEDLESS, _SKIP_NEEDED = 0.6, 0.02
_NEGLIGIBLE = 1e-4


class Consensus:
    """What the examples agree on: which goals are needed, where, and on what each verb is used."""

    def __init__(self, followers: Sequence[Follower], failures: Sequence[Script], atlas: Atlas) -> None:
        total = sum(follower.prior for follower in followers)
        self.share: dict[Key, float] = defaultdict(float)
        self.places: dict[Key, dict[Name, float]] = defaultdict(lambda: defaultdict(float))
        self.objects: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for follower in followers:
            weight = follower.prior / total
            for key, goal in {key: goal for goal, key in reversed(follower.keys.items())}.items():
                self.share[key] += weight
                for place in places_of(follower, goal, atlas):
                    self.places[key][place] += weight
                for word in key[1]:
                    self.objects[key[0]][word] += weight
        # A failed run that stops at a command which no success used was probably ended by it.
        endings = (script.goals[-1].phrase for script in failures if script.goals)
        used = {goal.phrase for follower in followers for goal in follower.script.goals}
        self.fatal = Counter((end.verb, end.content) for end in endings if end not in used and not end.is_look)


def places_of(follower: Follower, goal: Goal, atlas: Atlas) -> list[Name]:
    """Where a goal may be in the live run."""
    place = atlas.named(goal.place) if goal.place == follower.script.start else goal.place
    bindings = follower.bindings
    return bindings.choices.get(place) or [bindings.name(place)]


class Proposer:
    """Lives for one `suggest`, so that the examples share what it has worked out."""

    def __init__(self, menu: Menu, scene: Scene, atlas: Atlas, consensus: Consensus) -> None:
        self._menu, self._scene, self._atlas, self._consensus = menu, scene, atlas, consensus
        self._ways: dict[Name, Phrase | None] = {}

    def proposals(self, follower: Follower) -> dict[Phrase, float]:
        found: dict[Phrase, float] = {}
        for phrase, confidence in self._proposals(follower):
            if phrase not in self._scene.refused and confidence > found.get(phrase, 0):
                found[phrase] = confidence
        return found

    def _proposals(self, follower: Follower) -> Iterator[tuple[Phrase, float]]:
        scene, trust, travels = self._scene, 1.0, False
        goals = follower.pending[:LOOKAHEAD]
        for number, goal in enumerate(goals):
            travels |= goal.moved
            # Looking around and waiting happen where the next real goal does.
            real = next((g for g in goals[number:] if g.phrase.things and g.place == goal.place), goal)
            key = follower.keys[real]
            wishes = self._wishes(follower, real, key)
            arrived = scene.here in wishes[:1] or kind_of(scene.here) in map(kind_of, wishes[:1])
            way = next(filter(None, map(self._toward, wishes)), None) if travels and not arrived else None
            if way and (not scene.has_moved or not goal.phrase.things):
                if real is goal or not (scene.has_moved and self._matches(follower, real, exact=True)):
                    yield from self._moving(way, trust * _TRAVEL)
                    return
            matches = self._matches(follower, goal, exact=way is not None)
            if matches and not self._needs_opening(follower.wanted(goal)):
                yield from ((phrase, trust * fit) for phrase, fit in matches)
                if matches[0][1] >= 0.3:
                    return
            is_needed = self._consensus.share[key] >= 0.5 or bool(follower.demands(goal))
            is_done = all(self._menu.shows(side[0]) for side in readings(follower.wanted(goal))[0])
            if way or is_needed:
                yield from ((phrase, trust * fit) for phrase, fit in self._seeking(follower, goal, wishes, is_done))
            if isinstance(self._menu, Guesses) and not matches:
                yield self._menu.blank(follower.wanted(goal)), trust * _SKIP_NEEDED * 2
            needless = not way and not matches and (is_done or not is_needed)
            trust *= _SKIP_NEEDLESS if needless else _SKIP_NEEDED
            if trust < _NEGLIGIBLE or way:
                return

    def _matches(self, follower: Follower, goal: Goal, *, exact: bool) -> list[tuple[Phrase, float]]:
        """The open commands that may do for a goal, best first. With `exact`, no other thing stands in."""
        wanted, scene = follower.wanted(goal), self._scene
        offered = self._menu.offers(wanted) and wanted not in scene.refused
        if offered and follower.fit(goal, wanted)[0] > 0.99:
            return [(wanted, 1.0)]
        is_open = not exact and self._consensus.share[follower.keys[goal]] < 0.5
        is_open = is_open and (goal is follower.script.goals[-1] or self._recurs(follower, goal))
        matches = []
        for option in self._menu.options(wanted):
            fit, sources, pairing = follower.fit(goal, option)
            if not fit or option in scene.refused:
                continue
            for source, (ours, theirs) in zip(sources, pairing, strict=True):
                like = likeness(ours, theirs)
                if like < SAME:
                    other_number = kind_of(ours[0]) == kind_of(theirs[0])
                    allowed = other_number or (not exact if like > UNRELATED else is_open)
                    fit *= allowed and (1 + other_number) * self._suitability(follower, goal, source, theirs)
            if fit:
                matches.append((option, min(fit, 0.99) / (1 + 4 * self._consensus.fatal[option.verb, option.content])))
        return sorted(matches, key=lambda match: (-match[1], match[0].order))[:3]

    def _recurs(self, follower: Follower, goal: Goal) -> bool:
        """Whether the example went on to use the goal's thing, or examples differ on the verb's thing."""
        head = set(kind_of(goal.phrase.things[0])) if goal.phrase.things else set()
        later = (other for other in follower.pending if other.step > goal.step)
        return any(head & other.phrase.content or other.phrase.verb == goal.phrase.verb for other in later)

    def _suitability(self, follower: Follower, goal: Goal, source: Side, offered: Side) -> float:
        """How well another thing stands in: was it seen in a like sentence, and do examples use it so?"""
        line = follower.script.line_of(goal, source[0]) - words_of(source[:1])
        context = {word for word in follower.bindings.name(tuple(line)) if word not in LINKS} if line else set()
        context |= follower.bindings.asked(tuple(sorted(line))) if line else set()
        lines = (other - LINKS - words_of(offered[:1]) for other in self._scene.lines_with(offered))
        alike = max((len(context & other) / (len(context | other) or 1) for other in lines), default=0)
        objects = self._consensus.objects[goal.phrase.verb]
        usual = sum(objects.get(word, 0) > 0 for word in offered[0]) / len(offered[0])
        return 0.6 + 0.7 * alike + 0.4 * usual

    def _wishes(self, follower: Follower, goal: Goal, key: Key) -> list[Name]:
        """The places where a goal is likeliest, by this example and then by all."""
        places = dict(self._consensus.places[key])
        own = places_of(follower, goal, self._atlas)
        for place in own:
            places[place] = places.get(place, 0) + (0.3 if goal.moved or follower.script.roads else 0.01)
        return sorted(places, key=lambda place: (-places[place], place))[:4]

    def _seeking(
        self, follower: Follower, goal: Goal, wishes: list[Name], is_done: bool
    ) -> Iterator[tuple[Phrase, float]]:
        """The next step of a search for a goal that is not open here."""
        scene, atlas = self._scene, self._atlas
        if opener := self._opener():
            yield opener, _TRAVEL
            return
        sides = readings(follower.wanted(goal))[0]
        missing = [kind_of(side[0]) for side in sides if not self._menu.shows(side[0])]
        sought = frozenset(missing[0]) if missing else frozenset()
        seen = [place for place, words in scene.sightings.items() if sought and sought <= words]
        finds = atlas.finds(sought) if sought else {}
        usual = sorted(finds, key=lambda kind: (-finds[kind], kind))[:4]
        arrived = scene.here in wishes[:1]
        plans = [(seen, _TRAVEL), (wishes, _SEARCH if arrived else _TRAVEL), (usual, _SEARCH)]
        for places, confidence in plans[: 0 if is_done and arrived else 3]:
            if way := next(filter(None, map(self._toward, places)), None):
                yield from self._moving(way, confidence)
                return
        moves = self._menu.moves
        visits = {move: scene.visits[place] if place else 0 for move, place in moves.items()}
        open_moves = [move for move in moves if (scene.here, move) not in scene.closed and visits[move] < 3]
        if not is_done and open_moves:
            way = min(open_moves, key=lambda move: (visits[move], moves[move] in scene.sightings, move.order))
            yield from self._moving(way, _EXPLORE)

    def _toward(self, place: Name) -> Phrase | None:
        if place not in self._ways:
            self._ways[place] = self._atlas.toward(place, self._menu.moves, self._scene)
        return self._ways[place]

    def _moving(self, move: Phrase, confidence: float) -> Iterator[tuple[Phrase, float]]:
        opener = self._atlas.openers.get(move)
        if opener and opener not in self._scene.tried and self._menu.offers(opener):
            yield opener, confidence
            confidence /= 2
        yield move, confidence

    def _opener(self) -> Phrase | None:
        """What the examples would first do to this place."""
        verb = self._atlas.verb_on_arrival(self._scene.arrival)
        opener = phrase_of(" ".join([verb, *self._scene.here])) if verb else None
        untried = opener not in self._scene.tried and opener not in self._scene.refused
        return opener if opener and untried and self._menu.offers(opener) else None

    def _needs_opening(self, wanted: Phrase) -> bool:
        return isinstance(self._menu, Guesses) and wanted.verb in ("put", "take") and self._opener() is not None
