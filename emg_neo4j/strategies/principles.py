"""Whether a move's tally is evidence for a principle, and that principle in words."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from emg_neo4j.graph.phrases import POINTING
from emg_neo4j.lessons import Lesson
from emg_neo4j.lessons.conditions import parse
from emg_neo4j.lessons.phrasing import circumstance
from emg_neo4j.strategies.machine import END, START, Machine, action_name
from emg_neo4j.strategies.votes import Side, Tally
from emg_neo4j.text import digest, plural

Source = Literal["contrast", "successes", "similar tasks"]
Level = Literal["high", "medium", "low"]

SOURCES: tuple[Source, ...] = ("contrast", "successes", "similar tasks")  # the most trusted first
ENOUGH = 3  # tasks

_MARGIN = 1.5  # standard deviations by which a move must beat the toss of a coin
_LEAST_SHARE = 0.6
_TRUST: dict[Source, float] = {"contrast": 1.0, "successes": 0.55, "similar tasks": 0.4}
_LONGEST_CONDITION = 90
_OFTEN: dict[Level, str] = {"high": "usually", "medium": "often", "low": "sometimes"}


@dataclass(frozen=True)
class Principle:
    tally: Tally
    machine: Machine
    source: Source
    side: Side  # the votes that speak for it
    against: int
    lessons: Sequence[Lesson]  # all that hold

    @property
    def warns(self) -> bool:
        return self.side in ("lost", "doubted")

    @property
    def support(self) -> int:
        return self.tally.counts[self.side]

    @property
    def strategy(self) -> str:
        """It holds no situation, count or wording, so a person's override outlives further learning."""
        return digest("strategy", self.machine.name, self.tally.then, self.warns)

    @property
    def confidence(self) -> float:
        return round(_TRUST[self.source] * (self.support + 1) / (self.support + self.against + 2), 3)

    @property
    def level(self) -> Level:
        return level_of(self.confidence)

    @property
    def rank(self) -> tuple[int, bool, float, str]:
        """Advice comes before warnings, since it may name the same error and say what to do instead."""
        return SOURCES.index(self.source), self.warns, -_lead(self.support, self.against), self.tally.id

    @cached_property
    def error(self) -> str:
        """The state to avoid: the move itself, or what failed runs commonly did in its place."""
        if self.warns:
            return self.tally.then
        choices = (label for label in self.rivals if not self.machine.state(label).passing)
        return next((label for label in choices if self._words(label, "avoid")), "")

    @property
    def rivals(self) -> list[str]:
        """What failed runs commonly did in place of the move, the commonest first."""
        counts = self.tally.instead
        common = [label for label, count in counts.items() if 3 * count >= self.support and self.source != "successes"]
        return sorted(common, key=lambda label: (-counts[label], label))

    @property
    def tools(self) -> list[str]:
        return list(filter(None, map(action_name, (self.tally.after, self.tally.then, self.error))))

    @property
    def related(self) -> list[Lesson]:
        """The lessons on what goes wrong with the actions that it names, the surest first."""
        topics = {action_name(self.tally.then), action_name(self.error)} - {""}
        found = (each for each in self.lessons if each.topic in topics and each.kind != "habit")
        return sorted(found, key=lambda lesson: (-lesson.confidence, lesson.id))

    @property
    def condition(self) -> Lesson | None:
        """The lesson that knows when the error is one. Paths alone cannot tell."""
        for lesson in self.related:
            applies = lesson.kind == "risk" and lesson.topic == action_name(self.error) and not lesson.speculative
            if applies and lesson.conditions and len(lesson.conditions[0]) <= _LONGEST_CONDITION:
                return lesson
        return None

    @property
    def summary(self) -> str:
        then = self._words(self.tally.then, "avoid" if self.warns else "do")
        return f"Beware of {then}" if self.warns else f"Consider {then}"

    @cached_property
    def claim(self) -> str:
        """What holds in its situation."""
        often, error = _OFTEN[self.level], self._words(self.error, "avoid") if self.error else ""
        when = f" when {circumstance(parse(lesson.conditions[0]) or ())}" if (lesson := self.condition) else ""
        if self.warns:
            return f"{error} {often} goes with failure{when}"
        advice = self._words(self.tally.then, "do")
        if self.source == "successes":
            return f"{advice} may help, as it did in successful runs"
        return f"{advice} {often} {f'works better than {error}' if error else 'helps'}{when}"

    @property
    def text(self) -> str:
        return text_of([self])

    @property
    def error_text(self) -> str:
        return f"{_situations([self])}: {self._words(self.error, 'avoid')}." if self.error else ""

    @property
    def uncertainty(self) -> str:
        tasks = plural(self.support, "task")
        if self.source == "successes":
            return f"Seen in {tasks} with no failed run to compare, so it may be a habit and not a cause."
        against = f"{self.against or 'none'} spoke against it"
        if self.source == "contrast":
            return f"It told success from failure in {tasks}, and {against}. That is an association, not a test."
        return f"Speculative: {tasks} with only failures differed so from similar tasks' successes, and {against}."

    def _words(self, label: str, role: str) -> str:
        return words_for(self.machine, label, role)


def text_of(principles: Sequence[Principle]) -> str:
    """A sentence for each claim, with all the situations in which it holds."""
    claims = dict.fromkeys(each.claim for each in principles)
    return " ".join(
        f"{_situations([each for each in principles if each.claim == claim])}, {claim}." for claim in claims
    )


def _situations(principles: Sequence[Principle]) -> str:
    machine, labels = principles[0].machine, [each.tally.after for each in principles]
    after = [words_for(machine, label, "after") for label in labels if label != START]
    later = (", or after " if any(" " in words.strip("`") for words in after) else " or ").join(after)
    if START not in labels:
        return f"After {later}"
    return f"{machine.opening}, or after {later}" if later else machine.opening


def level_of(confidence: float) -> Level:
    return "high" if confidence >= 0.8 else "medium" if confidence >= 0.6 else "low"


def words_for(machine: Machine, label: str, role: str) -> str:
    """A label as a situation ("after"), as advice ("do") or as an error ("avoid"). Empty if it cannot be one."""
    words: str = getattr(machine.state(label), role)
    if name := action_name(label):
        return words.replace("{}", f"`{name}`")
    return words.replace("{}", "a command") if role == "after" or "{}" not in words else ""


def principle_of(tally: Tally, machine: Machine, lessons: Sequence[Lesson], least: int) -> Principle | str:
    """The principle that a move shows in at least `least` tasks, or else the reason why it shows none."""
    if not POINTING.isdisjoint(map(action_name, (tally.after, tally.then))):
        return "it cannot say which click it means"
    counts = tally.counts
    successful = counts["won"] + counts["even"] + counts["plain"]
    pairs: tuple[tuple[Source, Side, Side], ...] = (("contrast", "won", "lost"), ("similar tasks", "hinted", "doubted"))
    for source, good, bad in pairs:
        if _holds(counts[good], counts[bad], least) and (source == "contrast" or counts["won"] >= counts["lost"]):
            if not words_for(machine, tally.then, "do"):
                return "it is nothing that an agent can choose to do"
            return _telling(Principle(tally, machine, source, good, counts[bad], lessons))
        if _holds(counts[bad], counts[good], least):
            if successful > counts[bad] or not words_for(machine, tally.then, "avoid"):
                return "it is no error in itself"
            return _telling(Principle(tally, machine, source, bad, max(counts[good], successful), lessons))
        if source == "contrast" and counts[good] + counts[bad] >= ENOUGH:
            return "successful and failed paths do not differ clearly"
    if counts["plain"] < least:
        return "too little evidence"
    if counts["lost"] or counts["even"] + counts["doubted"] > counts["plain"]:
        return "its effect cannot be told apart from its tasks being easy"
    is_more_of_the_same = action_name(tally.then) and action_name(tally.then) == action_name(tally.after)
    if machine.state(tally.then).passing or is_more_of_the_same or not words_for(machine, tally.then, "do"):
        return "it is routine"
    return Principle(tally, machine, "successes", "plain", 0, lessons)


def _telling(principle: Principle) -> Principle | str:
    """The principle, unless an agent would learn nothing from it, or be put off an action that it needs."""
    tally = principle.tally
    if not (principle.warns or action_name(tally.then)) and principle.rivals[:1] == [END]:
        return "it shows only that the failed runs stopped early"
    if principle.warns and action_name(tally.then) and principle.level == "low" and not principle.condition:
        return "it is a weak warning, and cannot say when it applies"
    return principle


def _holds(support: int, against: int, least: int) -> bool:
    if support < least:
        return False
    return not against or (_lead(support, against) >= _MARGIN and support >= _LEAST_SHARE * (support + against))


def _lead(support: int, against: int) -> float:
    return (support - against) / math.sqrt(support + against)
