"""Following one successful example through a live run."""

import math
import re
from functools import cache, cached_property, lru_cache

from emg_neo4j.counterparts import counterpart
from emg_neo4j.graph.phrases import Name, Phrase, phrase_of, vocabulary
from emg_neo4j.literals import QUOTED, quotation
from emg_neo4j.slots import placeholder
from emg_neo4j.suggestions.bindings import Bindings
from emg_neo4j.suggestions.clues import clues_of
from emg_neo4j.suggestions.names import SAME, UNRELATED, Pairing, Side, likeness, paired, readings, words_in
from emg_neo4j.suggestions.scene import Scene
from emg_neo4j.suggestions.script import Goal, Script
from emg_neo4j.wording import Span, Words, words

LOOKAHEAD = 10  # goals
_MEMORY = 0.85  # how much of an example's past misfit still counts after a step
_ENCORES = 3
_KEPT_FITS = 2048
_LONGEST_WAIT = 24  # steps spent in one loop

Key = tuple[str, frozenset[str]]
Fit = tuple[float, list[Side], Pairing]


class Follower:
    def __init__(self, script: Script, scene: Scene, similarity: float) -> None:
        self.script, self._scene = script, scene
        self.bindings = Bindings(script, scene.task)
        self.prior = math.exp(4 * similarity) / (1 + self.bindings.differences) ** 3
        self.pending = list(script.goals)
        self._misfit = 0.0
        self._rounds = 0
        self._encores = 0
        self._asked: dict[Name, frozenset[str]] = {}
        self._requoted = cache(self._with_live_quotation)
        self._fit = lru_cache(_KEPT_FITS)(self._bound_fit)  # until the bindings learn more
        self._clues: dict[int, frozenset[str]] = {}

    @property
    def weight(self) -> float:
        return self.prior * math.exp(-self._misfit)

    def wanted(self, goal: Goal) -> Phrase:
        """The goal's command, in the live run's words."""
        if goal.told and (told := self._told(*goal.told)):
            return told
        if quoting := self._requoted(goal):
            return quoting
        # "take mug from shelf 2" means from wherever the mug turns up, unless the task says where.
        if goal.place in goal.phrase.things and self._scene.has_travelled and not self._is_fixed(goal):
            return self.bindings.phrase(goal.phrase, goal.place, self._scene.here)
        return self.bindings.phrase(goal.phrase)

    def _with_live_quotation(self, goal: Goal) -> Phrase | None:
        """A command that quotes its task, with the live task's text in its place, or a placeholder."""
        source, live = self.script.task, self._scene.task

        def requoted(match: re.Match[str]) -> str:
            if not (span := source.find(quotation(match))):
                return match[0]
            text = live.written(other) if (other := counterpart(span, source, live)) else placeholder("text")
            return match[0][0] + text + match[0][-1]

        quotes_the_task = any(source.find(quotation(match)) for match in QUOTED.finditer(goal.phrase.source))
        return phrase_of(QUOTED.sub(requoted, goal.phrase.source)) if quotes_the_task else None

    def _told(self, source: Words, span: Span) -> Phrase | None:
        """The command that the live run was given in the place where the example was given its own."""
        live = words(self._scene.prompt)
        other = counterpart(span, source, live)
        return phrase_of(live.written(other).lower()) if other else None

    def _is_fixed(self, goal: Goal) -> bool:
        """Whether the goal's place matters. What is fetched "from" a place only happened to lie there."""
        return "from" not in goal.phrase.words

    def asked(self, thing: Name) -> frozenset[str]:
        if thing not in self._asked:
            self._asked[thing] = self.bindings.asked(thing)
        return self._asked[thing]

    @cached_property
    def demands(self) -> dict[Goal, frozenset[str]]:
        """The words of the live task in each goal."""
        return {goal: frozenset().union(*map(self.asked, goal.phrase.things)) for goal in self.script.goals}

    @cached_property
    def keys(self) -> dict[Goal, Key]:
        """What goals of different examples share when they are one and the same."""
        bound = {goal: self.bindings.phrase(goal.phrase) for goal in self.script.goals}
        heads = {goal: readings(phrase)[0] for goal, phrase in bound.items()}
        return {
            goal: (goal.phrase.verb, frozenset(w for side in sides for w in side[0] if not w.isdigit()))
            for goal, sides in heads.items()
        }

    def clues(self, goal: Goal) -> frozenset[str]:
        if goal.step not in self._clues:
            steps = self.script.steps[: goal.step]
            results = [(phrase_of(str(step.written)).verb, step.result) for step in steps]
            self._clues[goal.step] = clues_of(self.script.task, results)
        return self._clues[goal.step]

    def fit(self, goal: Goal, wanted: Phrase, offered: Phrase) -> Fit:
        """How well a live command does for a goal, with the goal's sides and what they were matched to."""
        if goal.told and wanted == self._told(*goal.told):
            return float(paired(wanted, offered)[0] >= SAME), [], ()
        if self._requoted(goal):
            return float(wanted == offered), [], ()
        return self._fit(goal, wanted, offered)

    def _bound_fit(self, goal: Goal, wanted: Phrase, offered: Phrase) -> Fit:
        fit, pairing = paired(wanted, offered)
        if not pairing:
            return fit, [], ()
        things = goal.phrase.things if len(goal.phrase.things) == len(wanted.things) else wanted.things
        cut = len(pairing[0][0])
        sources = [things[:cut], things[cut:]][: len(pairing)]
        # In "pour cup in kitchen in jug", the place only describes the first thing.
        if len(sources) == 2 and len(sources[1]) > 1 and sources[1][0] == goal.place:
            return 0.0, [], ()
        for source, (ours, theirs) in zip(sources, pairing, strict=True):
            asked = self.asked(source[0]) if source[0] != goal.place or self._is_fixed(goal) else frozenset()
            if likeness(ours, theirs) < SAME and not asked <= words_in(theirs):
                # A word that the task shares with a longer name, as "blue" with "blue wire", may be chance.
                if asked.issuperset(ours[0]) or likeness(ours, theirs) == UNRELATED or len(asked) > 1:
                    return 0.0, [], ()
                fit *= 0.5
            is_named = asked.issuperset(ours[0]) or source[0] == goal.place
            if not is_named and self.bindings.is_taken(source, theirs):
                fit *= 0.3
        return fit, sources, pairing

    def push(self, phrase: Phrase, result: str) -> bool:
        """Take in a step that was not refused. Returns whether it reached a goal."""
        best, found = 0.0, None
        # Looking or waiting fits anywhere, so it counts only for a near goal, unless the run insists on it.
        insists = phrase.is_look and [verb for verb, _ in self._scene.results[-2:]] == [phrase.verb] * 2
        for number, goal in enumerate(self.pending[: LOOKAHEAD if phrase.things or insists else 3]):
            verb = self.wanted(goal).verb if goal.told else goal.phrase.verb
            fit, sources, pairing = self.fit(goal, self.wanted(goal), phrase) if verb == phrase.verb else (0, [], ())
            # Only the very next goal can be met by something quite different.
            is_next = number == 0 or not self.pending[number - 1].phrase.things
            if (fit > 0.3 or is_next) and (score := fit * 0.85**number) > best:
                best, found = score, (number, sources, pairing)
        if found is None:
            self._misfit = _MEMORY * self._misfit + (0 if phrase.is_move else 0.1 if phrase.is_look else 0.6)
            return False
        number, sources, pairing = found
        self._misfit = _MEMORY * self._misfit + 0.5 * (1 - best)
        self.bindings.learn(sources, pairing)
        if sources:
            self._fit.cache_clear()
        goal, first = self.pending[number], number
        # Steps of one verb in a row, such as adding ingredients, often come in any order.
        while first and self.pending[first - 1].phrase.verb == phrase.verb and len(phrase.things) > 1:
            first -= 1
        self.pending = self.pending[first:number] + self.pending[number + 1 :]
        self._repeat(goal)
        # The example was over by now and this run is not. What it waited for may take longer here.
        if not self.pending and (goal.loop or not goal.phrase.things) and self._encores < _ENCORES:
            self._encores += 1
            self.pending = self.script.goals[-(goal.loop.length if goal.loop else 1) :]
        return True

    def _repeat(self, goal: Goal) -> None:
        """At the end of a loop, go round again unless the results show what the example waited for."""
        if not (loop := goal.loop):
            return
        self._rounds += 1
        seen = frozenset().union(*(vocabulary(result) for _, result in self._scene.results[-loop.length :]))
        signs = frozenset(word for word in self.bindings.name(tuple(sorted(loop.until))) if word.isalpha())
        limit = min(3 * loop.times if signs else loop.times, _LONGEST_WAIT // loop.length)
        if self._rounds < limit and not (signs and 2 * len(signs & seen) > len(signs)):
            end = self.script.goals.index(goal) + 1
            self.pending = self.script.goals[end - loop.length : end] + self.pending
        else:
            self._rounds = 0
