"""An example run, prepared for following: its goals, where it reached them, and what it saw on the way."""

from dataclasses import dataclass, replace
from itertools import zip_longest

from emg_neo4j.graph.actions import SHELL
from emg_neo4j.graph.phrases import COMPASS, LINKS, Name, Phrase, clears_the_way, lines_of, phrase_of, vocabulary
from emg_neo4j.graph.runs import NormalStep, Run, per_run
from emg_neo4j.suggestions.names import kind_of
from emg_neo4j.wording import Span, Words, words

_LONGEST_RUN = 1000
_LONGEST_LINE = 25  # words; a longer line lists things that have nothing to do with each other
_LONGEST_LOOP = 3  # steps


@dataclass(frozen=True, slots=True)
class Loop:
    """The last `length` goals were repeated `times` over, until a result held the words `until`."""

    length: int
    times: int
    until: frozenset[str]


@dataclass(frozen=True, slots=True, eq=False)
class Goal:
    """A step that did some of the work, as opposed to getting there."""

    phrase: Phrase
    step: int  # its place in `Script.steps`
    place: Name
    moved: bool  # whether the run had to go somewhere for it
    loop: Loop | None = None
    told: tuple[Words, Span] | None = None  # where the observation before it spells the command out


def is_text(step: NormalStep) -> bool:
    """Whether a step is a command in words, and no tool call, however that was written."""
    return isinstance(step.written, str) and not step.action.tool


def headline(text: str) -> Name:
    return next(iter(lines_of(text)), ())


def destination(move: Phrase, result: str) -> Name:
    """The place that a move names, or for "go north", the first line of what it led to."""
    return headline(result) if move.is_directional else move.things[-1]


class Script:
    """Holds nothing of a live run, so episodes share it."""

    def __init__(self, run: Run) -> None:
        self.id, self.text, self.task = run.id, run.task, words(run.task)
        self.steps = [step for step in run.steps[:_LONGEST_RUN] if step.valid and is_text(step)]
        self.opening = run.steps[0].observation
        self.start = headline(self.opening)
        self.roads: list[tuple[Name, Phrase, Name]] = []
        self.openers: dict[Phrase, Phrase] = {}  # for a move, what cleared its way
        self.pagers: list[Phrase] = []  # what it did to see more of a list
        self.arrivals: list[tuple[str, str]] = []  # what a place showed, and the verb then used on it
        self.sightings: dict[Name, set[str]] = {}
        self.goals = _looped(self._walk(), self.steps)
        self.slots = self._slots()
        self.words = frozenset(word for step in self.steps for word in phrase_of(str(step.written)).split())
        self.commands = frozenset(phrase_of(str(step.written)).verb for step in self.steps if _is_command(step))
        self._companions: dict[Goal, bool] = {}
        self._lines: dict[tuple[int, Name], Name] = {}

    def line_of(self, goal: Goal, thing: Name) -> Name:
        """The line in which the run first saw a thing."""
        if (goal.step, thing) not in self._lines:
            texts = (self.opening, *(step.result for step in self.steps[: goal.step]))
            lines = (line for text in texts if vocabulary(text).issuperset(thing) for line in lines_of(text))
            found = (line for line in lines if set(thing).issubset(line))
            self._lines[goal.step, thing] = next(found, ())
        return self._lines[goal.step, thing]

    def goes_with_the_last(self, goal: Goal) -> bool:
        """Whether a goal's thing was seen together with the previous goal's, as a pot is with its plant."""
        if goal not in self._companions:
            number = self.goals.index(goal)
            last = self.goals[number - 1].phrase.things[:1] if number else ()
            own = goal.phrase.things[:1]
            is_other = bool(last and own) and set(kind_of(last[0])).isdisjoint(own[0])
            line = self.line_of(goal, own[0]) if is_other else ()
            self._companions[goal] = 0 < len(line) <= _LONGEST_LINE and set(last[0][-2:]).issubset(line)
        return self._companions[goal]

    def _walk(self) -> list[Goal]:
        goals: list[Goal] = []
        place, moved = self.start, False
        phrases = [phrase_of(str(step.written)) for step in self.steps]
        for number, (phrase, following) in enumerate(zip_longest(phrases, phrases[1:])):
            result = self.steps[number].result
            if phrase.is_move and following:
                self.roads.append((place, phrase, destination(phrase, result)))
                place, moved = self.roads[-1][2], True
                self.arrivals.append((result, _verb_on_arrival(following, place)))
            elif following and phrase.turns_the_page:
                self.pagers.append(phrase)
            elif following and clears_the_way(phrase, following):
                self.openers[following] = phrase
            elif following and (
                _peeks(phrase) or (number and phrases[number - 1].is_move and _verb_on_arrival(phrase, place))
            ):
                pass
            elif not (phrase.is_look and following and _leaves(phrases, number + 1)):
                goals.append(Goal(phrase, number, place, moved, told=self._told(phrases, number)))
                moved = False
            self.sightings.setdefault(place, set()).update(vocabulary(result))
        return goals

    def _told(self, phrases: list[Phrase], number: int) -> tuple[Words, Span] | None:
        phrase, seen = phrases[number], self.steps[number - 1].result if number else self.opening
        # A result often echoes the command that it answers.
        if not phrase.things or phrase.verb not in vocabulary(seen) or phrases[number - 1 : number] == [phrase]:
            return None
        return (words(seen), span) if (span := words(seen).find(phrase)) else None

    def _slots(self) -> dict[Name, list[Span]]:
        """The stretches of words in the run's things and places that the task has too, and where."""
        names = {thing for goal in self.goals for thing in (*goal.phrase.things, goal.place)} - {self.start}
        found: dict[Name, list[Span]] = {}
        whole: set[Name] = set()
        for name in sorted(names):
            start = 0
            while start < len(name):
                runs = (name[start:end] for end in range(min(len(name), start + 8), start, -1))
                run = next((run for run in runs if self.task.spans(list(run))), ())
                if run and not run[0].isdigit():
                    found[run] = self.task.spans(list(run))
                    whole.update([run] if len(run) == len(name) else [])
                start += len(run) or 1
        # The "orange" of "orange wire" is not the task's if it tells the task's "orange box" from another box.
        return {
            run: spans
            for run, spans in found.items()
            if run in whole or len(run) > 1 or not self.task.has_rival((spans[0][0], spans[0][1] + 1))
        }


@per_run
def script_of(run: Run) -> Script:
    return Script(run)


def _peeks(phrase: Phrase) -> bool:
    """Whether a command only gets a sight of what lies one way, as "open door to north"."""
    return len(phrase.things) == 2 and phrase.words[-1] in COMPASS and phrase.verb == "open"


def _is_command(step: NormalStep) -> bool:
    """Whether the first word is surely a verb, and not the start of an answer, a sentence or a script."""
    phrase = phrase_of(str(step.written))
    is_plain = str(step.written)[:1].islower() and bool(phrase.words or phrase.is_look)
    return phrase.verb.isalpha() and (phrase.bracketed or (is_plain and step.action.type != SHELL))


def _verb_on_arrival(phrase: Phrase, place: Name) -> str:
    return phrase.verb if phrase.words == place and not (phrase.is_move or phrase.is_look) else ""


def _leaves(phrases: list[Phrase], number: int) -> bool:
    following = phrases[number : number + 2]
    return following[0].is_move or (len(following) > 1 and clears_the_way(*following))


def _looped(goals: list[Goal], steps: list[NormalStep]) -> list[Goal]:
    """The goals with each stretch that repeats at once kept only once, and marked as a loop."""
    phrases = [goal.phrase for goal in goals]
    kept: list[Goal] = []
    start = 0
    while start < len(goals):
        times, length = 1, 1
        for size in range(1, _LONGEST_LOOP + 1):
            count, body = 1, phrases[start : start + size]
            while phrases[start + count * size : start + (count + 1) * size] == body:
                count += 1
            if count > 1 and count * size > times * length:
                times, length = count, size
        end = start + times * length
        kept += goals[start : start + length]
        if times > 1:
            seen = [vocabulary(steps[goal.step].result) for goal in goals[start:end]]
            until = frozenset().union(*seen[-length:]).difference(*seen[:-length]) - LINKS
            kept[-1] = replace(kept[-1], loop=Loop(length, times, until))
        start = end
    return kept
