"""What one example proposes next: its goal if that is open, else the way to it, a search, or the next goal."""

from collections.abc import Iterator
from functools import cache, cached_property

from emg_neo4j.graph.phrases import LINKS, Name, Phrase, phrase_of
from emg_neo4j.suggestions.atlas import Atlas
from emg_neo4j.suggestions.consensus import Consensus
from emg_neo4j.suggestions.follower import LOOKAHEAD, Follower
from emg_neo4j.suggestions.menu import Menu
from emg_neo4j.suggestions.names import SAME, UNRELATED, Side, kind_of, likeness, readings, words_in
from emg_neo4j.suggestions.scene import Scene
from emg_neo4j.suggestions.script import Goal

# How far a proposal is trusted, when the goal itself counts 1.
_TRAVEL, _SEARCH, _EXPLORE = 0.8, 0.2, 0.08
_SKIP_NEEDLESS, _SKIP_NEEDED = 0.6, 0.02
_BLANK = 0.03
_NEGLIGIBLE = 1e-4
_GOOD_ENOUGH = 0.1  # a match that ends the search
_MOST_VISITS = 4


class Proposer:
    """Lives for one `suggest`, so that the examples share what it has worked out."""

    def __init__(self, menu: Menu, scene: Scene, atlas: Atlas, consensus: Consensus) -> None:
        self._menu, self._scene, self._atlas, self._consensus = menu, scene, atlas, consensus
        self._toward = cache(self._way_to)
        self._lines_about = cache(self._words_beside)
        self._suitability = cache(self._stands_in)

    def proposals(self, follower: Follower) -> dict[Phrase, float]:
        found: dict[Phrase, float] = {}
        for phrase, confidence in self._proposals(follower):
            is_absurd = len(phrase.things) == 2 and phrase.things[0] == phrase.things[1]  # "put cup on cup"
            if not is_absurd and phrase not in self._scene.refused and confidence > found.get(phrase, 0):
                found[phrase] = confidence
        return found

    def _proposals(self, follower: Follower) -> Iterator[tuple[Phrase, float]]:
        scene, trust, travels = self._scene, 1.0, False
        goals = follower.pending[:LOOKAHEAD]
        for number, goal in enumerate(goals):
            travels |= goal.moved
            # Looking around and waiting happen where the next goal with a thing does.
            real = next((g for g in goals[number:] if g.phrase.things and g.place == goal.place), goal)
            way = self._way(follower, real) if travels else None
            if way and not self._turns_up(follower, real):
                yield from self._leaving(way, trust * _TRAVEL)
                return
            wanted = follower.wanted(goal)
            matches = self._matches(follower, goal, exact=way is not None)
            if matches and not (scene.here in wanted.things and self._opener):
                yield from ((phrase, trust * fit) for phrase, fit in matches)
                if matches[0][1] >= _GOOD_ENOUGH:
                    return
            is_needed = self._consensus.is_usual(follower, real) or bool(follower.demands[goal])
            # A goal whose things are all at hand, but which is not open, has been met already.
            is_met = all(self._menu.shows(side[0]) for side in readings(wanted)[0])
            if is_needed or (matches and len(wanted.things) > 1):
                yield from ((phrase, trust * fit) for phrase, fit in self._seeking(follower, goal, is_met))
            if not matches and (blank := self._menu.blank(wanted)):
                yield blank, trust * _BLANK
            trust *= _SKIP_NEEDLESS if not matches and (is_met or not is_needed) else _SKIP_NEEDED
            if trust < _NEGLIGIBLE:
                return

    def _turns_up(self, follower: Follower, goal: Goal) -> bool:
        """Once under way, a goal is taken where its things are found. What the run brought along is no find."""
        things = follower.wanted(goal).things
        is_brought = things and self._scene.handled.issuperset(things)
        return self._scene.has_moved and not is_brought and bool(self._matches(follower, goal, exact=True))

    def _way(self, follower: Follower, goal: Goal) -> Phrase | None:
        """The next move to where the goal is likeliest, or None if the run is there or has looked already."""
        wishes = self._consensus.wishes(follower, goal)
        if kind_of(self._scene.here) == kind_of(wishes[0]):
            return None
        return next(filter(None, map(self._toward, wishes)), None)

    def _matches(self, follower: Follower, goal: Goal, *, exact: bool) -> list[tuple[Phrase, float]]:
        """The open commands that may do for a goal, best first. With `exact`, no other thing stands in."""
        wanted, scene = follower.wanted(goal), self._scene
        if wanted in scene.refused and follower.demands[goal]:
            return []  # What the task names is to be found elsewhere, and nothing stands in for it.
        is_offered = self._menu.offers(wanted) and wanted not in scene.refused
        is_companion = follower.script.goes_with_the_last(goal) and not follower.demands[goal]
        if is_offered and not is_companion and follower.fit(goal, wanted, wanted)[0] > 0.99:
            return [(wanted, 1.0)]
        # Where the examples differ on a thing that mattered to them, an unrelated one may be right.
        any_thing = not (exact or self._consensus.is_usual(follower, goal)) and self._recurs(follower, goal)
        matches = []
        for option in self._menu.options(wanted, any_thing=any_thing):
            fit, sources, pairing = follower.fit(goal, wanted, option)
            for source, (ours, theirs) in zip(sources, pairing, strict=True):
                if (like := likeness(ours, theirs)) >= SAME:
                    continue
                renumbered = ours[0] != theirs[0] and kind_of(ours[0]) == kind_of(theirs[0])
                if not (renumbered or (not exact if like > UNRELATED else any_thing)):
                    fit = 0
                    break
                context = follower.bindings.beside(follower.script.line_of(goal, source[0]), source[0])
                fit *= min((1 + renumbered) * self._suitability(goal.phrase.verb, context, theirs[0]), 0.95 / like)
            if fit and is_companion and pairing and not scene.is_with_latest(pairing[0][1]):
                fit /= 4
            if fit and option not in scene.refused:
                matches.append((option, fit / (1 + 4 * self._consensus.fatal[option.verb, option.content])))
        return sorted(matches, key=lambda match: (-match[1], match[0].order))[:3]

    def _recurs(self, follower: Follower, goal: Goal) -> bool:
        """Whether the goal ends the example, or a later goal has its thing or its verb."""
        head = set(kind_of(goal.phrase.things[0])) if goal.phrase.things else set()
        later = (other for other in follower.pending if other.step > goal.step)
        return goal is follower.script.goals[-1] or any(
            head & other.phrase.content or other.phrase.verb == goal.phrase.verb for other in later
        )

    def _stands_in(self, verb: str, context: frozenset[str], thing: Name) -> float:
        """How well another thing stands in: was it seen in a like sentence, and do examples use it so?"""
        lines = self._lines_about((thing,))
        alike = max((len(context & other) / (len(context | other) or 1) for other in lines), default=0)
        usual = len(self._consensus.objects[verb].intersection(thing)) / len(thing)
        return 0.6 + 0.7 * alike + 0.4 * usual

    def _words_beside(self, side: Side) -> set[frozenset[str]]:
        return {line - LINKS - words_in(side) for line in self._scene.lines_with(side)}

    def _leaving(self, way: Phrase, confidence: float) -> Iterator[tuple[Phrase, float]]:
        """A move on, though a place that was just reached is first opened up."""
        if self._scene.has_moved and self._opener:
            yield self._opener, confidence
        else:
            yield from self._moving(way, confidence)

    def _seeking(self, follower: Follower, goal: Goal, is_met: bool) -> Iterator[tuple[Phrase, float]]:
        """The next step of a search for a goal that is not open here."""
        scene, wishes = self._scene, self._consensus.wishes(follower, goal)
        arrived = scene.here == wishes[0]
        if self._opener:
            yield self._opener, _TRAVEL
        elif self._pager and (not is_met or follower.wanted(goal) in scene.refused):
            yield self._pager, _TRAVEL
        if self._opener or (is_met and (arrived or not goal.moved)):
            return
        heads = (side[0] for side in readings(follower.wanted(goal))[0])
        sought = frozenset(next((kind_of(head) for head in heads if not self._menu.shows(head)), ()))
        seen = [place for place, words in scene.sightings.items() if sought and sought <= words]
        finds = self._atlas.finds(sought) if sought else {}
        usual = sorted(finds, key=lambda kind: (-finds[kind], kind))[:4]
        for places, confidence in ((seen, _TRAVEL), (wishes, _SEARCH if arrived else _TRAVEL), (usual, _SEARCH)):
            if way := next(filter(None, map(self._toward, places)), None):
                yield from self._moving(way, confidence)
                return
        if self._frontier and not is_met:
            yield from self._moving(self._frontier, _EXPLORE)

    @cached_property
    def _pager(self) -> Phrase | None:
        """How the examples saw more of a list, unless that has just shown nothing new."""
        last = self._scene.results[-2:]
        if len(last) == 2 and last[0][1] == last[1][1]:
            return None
        return next((pager for pager, _ in self._atlas.pagers.most_common() if self._menu.offers(pager)), None)

    @cached_property
    def _frontier(self) -> Phrase | None:
        """The move toward a place not yet seen, or else to the one searched least, unless that is enough."""
        scene = self._scene
        away = self._atlas.steps_to_the_unknown(scene)
        ranks = {
            move: (away.get(place or (), 0) if place in scene.sightings else -1, scene.visits[place or ()], move.order)
            for move, place in self._moves.items()
            if (scene.here, move) not in scene.closed
        }
        best = min(ranks, key=ranks.__getitem__, default=None)
        return best if best and ranks[best][1] < _MOST_VISITS * (2 if away else 1) else None

    @cached_property
    def _moves(self) -> dict[Phrase, Name | None]:
        """The open moves, and those that will be open once a door is."""
        moves, scene = dict(self._menu.moves), self._scene
        for move, opener in self._atlas.openers.items():
            place = self._atlas.leads_to(move, scene)
            is_barred = move not in moves and (place is None or place not in moves.values())
            if is_barred and opener not in scene.tried and self._menu.offers(opener):
                moves[move] = place
        return moves

    def _way_to(self, place: Name) -> Phrase | None:
        return self._atlas.toward(place, self._moves, self._scene)

    def _moving(self, move: Phrase, confidence: float) -> Iterator[tuple[Phrase, float]]:
        opener = self._atlas.openers.get(move)
        if opener and opener not in self._scene.tried and self._menu.offers(opener):
            yield opener, confidence
            confidence /= 2
        if move in self._menu.moves:
            yield move, confidence

    @cached_property
    def _opener(self) -> Phrase | None:
        """What the examples would first do to this place."""
        verb = self._atlas.verb_on_arrival(self._scene.arrival)
        opener = phrase_of(" ".join([verb, *self._scene.here])) if verb else None
        untried = opener not in self._scene.tried and opener not in self._scene.refused
        return opener if opener and untried and self._menu.offers(opener) else None
