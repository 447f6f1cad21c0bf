"""The steps of one topic as a table. A set of steps is the bits of an integer, so search is cheap."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

from emg_neo4j.graph.actions import SHELL
from emg_neo4j.graph.runs import NormalStep, Run, per_run
from emg_neo4j.lessons.conditions import Clause
from emg_neo4j.lessons.privacy import letters_of, personal_words, terms_in
from emg_neo4j.lessons.situations import situations_of
from emg_neo4j.lessons.topics import pattern_of, program_in, steps_by_topic
from emg_neo4j.lessons.values import Finding
from emg_neo4j.slots import SHARED_BY
from emg_neo4j.trajectory import REPLY

# Below this many tasks, what happened in one is worth telling. Above it, that is an accident.
_FEW_TASKS = 8
_MOST_CHOICES = 12
_MOST_LIMITS = 24
_USUAL = 0.75  # of the runs
_FROM_DATA = re.compile(r'"[^"]*"|\.[\w.-]+(?=`)|(?<=the `)[\w-]+')

# How far-fetched a fact is as the cause of a mistake when it is true, and when it is false (None: never).
# A precondition that was not met is the usual cause. The first prefix that matches counts.
_ODDS: dict[str, tuple[float | None, float | None]] = {
    "named in the last": (3, 0.1),
    "named since": (None, 0.2),
    "named in any": (None, 0),
    "named in the first": (3, 1),
    "named in the task": (None, 1),
    "the <target> of the last": (1, 0.2),
    "the <destination> of the last": (2, 1.5),
    "the <": (2, 1),
    "last used as": (1.5, 0.5),
    "described as": (0.5, 1.5),
    "said to be": (1.5, 0.5),
    'a "': (2, 1.5),
    "worded with": (1, 0.5),
    "given ": (2, 0.5),
    "preceded by": (2.5, 0.6),
    "followed by": (None, 1),
    "showing the word": (2, 3),
    "one with": (3, 1.5),
    "one where": (1.5, 2.5),
    "one that was given": (1.5, 0.4),
    "taken from": (None, 0),
    "of the form": (None, 0.5),
    "the same as": (0.5, 2),
    "as long as": (None, 0.5),
    "listed in": (1.5, 0.3),
    "above the": (0, 2),
    "": (0, 0.1),
}


class Case(NamedTuple):
    run: Run
    number: int

    @property
    def step(self) -> NormalStep:
        return self.run.steps[self.number]


class Candidate(NamedTuple):
    """A clause, the cases in which it holds, and the evidence (in nats) needed to pick it out of its kind."""

    cost: float
    clause: Clause
    cases: int


class Cases:
    def __init__(self, topic: str, runs: Sequence[Run]) -> None:
        self.topic = topic
        self.runs = {run.id: run for run in sorted(runs, key=lambda run: run.id)}
        self.all: list[Case] = []
        self.accepted = self.succeeded = 0
        self._bits: dict[tuple[str, int | None], int] = {}
        self._of_task: dict[str, int] = defaultdict(int)
        for run in self.runs.values():
            for number in steps_by_topic(run).get(topic, ()):
                bit = self._bits[run.id, number] = 1 << len(self.all)
                self.all.append(Case(run, number))
                self._of_task[run.task_key] |= bit
                if run.steps[number].valid:
                    self.accepted |= bit
                    self.succeeded |= bit if run.success else 0

    def at(self, findings: Iterable[Finding]) -> int:
        return sum({self._bits.get((finding.run, finding.step), 0) for finding in findings})

    def tasks_of(self, findings: Iterable[Finding]) -> int:
        return len({self.runs[finding.run].task_key for finding in findings})

    def recurs(self, findings: Iterable[Finding]) -> bool:
        return self.is_small or self.tasks_of(findings) > 1

    @property
    def is_small(self) -> bool:
        return self.task_count < _FEW_TASKS

    @cached_property
    def task_count(self) -> int:
        return len({run.task_key for run in self.runs.values()})

    @cached_property
    def pattern(self) -> str:
        """The action as it is most often worded when it is accepted."""
        patterns = Counter(pattern_of(case.step) for case in (self.among(self.accepted) or self.all)[:100])
        return max(sorted(patterns), key=patterns.__getitem__, default=self.topic)

    @cached_property
    def means(self) -> str:
        """The one sort of thing that successful runs all did this with, as "sink" in "clean mug with sink"."""
        sorts = self.facts.get("<destination>", {}).items() if self.succeeded else ()
        always = (str(fact) for fact, cases in sorts if cases & self.succeeded == self.succeeded)
        return next(
            (fact[3:-1] for fact in always if fact.startswith('a "') and self.is_general(fact, self.succeeded)), ""
        )

    @cached_property
    def company(self) -> tuple[str, ...]:
        """The other kinds of action that most runs with this one take. They tell one domain from another."""
        if program_in(self.topic):
            return (SHELL,)
        used = [steps_by_topic(run).keys() for run in self.runs.values() if self.topic in steps_by_topic(run)]
        counts = Counter(topic for topics in used for topic in topics if topic not in (self.topic, REPLY))
        return tuple(sorted(topic for topic, count in counts.items() if count >= _USUAL * len(used)))

    def among(self, cases: int) -> list[Case]:
        return [case for case, bit in zip(self.all, bin(cases)[:1:-1], strict=False) if bit == "1"]

    def tasks(self, cases: int) -> int:
        return sum(1 for own in self._of_task.values() if own & cases)

    def run_ids(self, cases: int) -> tuple[str, ...]:
        return tuple(dict.fromkeys(case.run.id for case in self.among(cases)))

    @cached_property
    def facts(self) -> dict[str, dict[str | float, int]]:
        """For each subject, the cases in which each fact, or each number, is true of it."""
        grouped: dict[tuple[str, frozenset[str] | float], int] = defaultdict(int)
        for index, case in enumerate(self.all):
            bit = 1 << index
            for entry in situations_of(case.run)[case.number].items():
                grouped[entry] |= bit
        facts: dict[str, dict[str | float, int]] = defaultdict(lambda: defaultdict(int))
        for (subject, known), cases in grouped.items():
            for fact in [known] if isinstance(known, float) else ["", *known]:
                facts[subject][fact] |= cases
        return {subject: dict(facts[subject]) for subject in sorted(facts)}

    @cached_property
    def candidates(self) -> list[Candidate]:
        """The clauses that any task may be shown, the likeliest first, and one for each set of cases."""
        kinds: dict[int, tuple[float, str, Clause]] = {}
        for subject, facts in self.facts.items():
            # A field that no accepted step had cannot show which of its values are accepted.
            if subject.startswith("the `") and not any(cases & self.accepted for cases in facts.values()):
                continue
            for clause, cases in [*self._worded(subject, facts), *self._numeric(subject, facts)]:
                prefix = next(prefix for prefix in _ODDS if clause.fact.startswith(prefix))
                odds = _ODDS[prefix][not clause.true]
                if odds is not None and cases:
                    distant = " from `" in subject or subject.startswith("the <")
                    kind = f"{prefix} {distant} {clause.limit is None and clause.true} {clause.limit is None}"
                    entry = (odds + 2 * distant + (clause.limit is not None), kind, clause)
                    kinds[cases] = min(kinds.get(cases, entry), entry)
        # The more clauses of a kind there are, the likelier it is that one fits by chance.
        sizes = Counter(kind for _, kind, _ in kinds.values())
        return sorted(
            Candidate(odds + math.log(sizes[kind]), clause, cases) for cases, (odds, kind, clause) in kinds.items()
        )

    def is_general(self, fact: str, cases: int, subject: str = "") -> bool:
        """Whether the values and inner keys that a clause shows belong to no task or person."""
        shown = _FROM_DATA.findall(f"{subject} {fact}")
        if not shown or fact.startswith(("of the form", "worded with")):
            return True
        return self.tasks(cases) >= SHARED_BY and self.personal.isdisjoint(letters_of(" ".join(shown)))

    def is_vocabulary(self, word: str) -> bool:
        """Whether enough tasks were shown a word as a field's name or a choice for it to be none's own."""
        return self._terms[word] >= SHARED_BY and word not in self.personal

    @cached_property
    def _terms(self) -> Counter[str]:
        runs = {run.task_key: run for run in self.runs.values()}
        return Counter(term for run in runs.values() for term in terms_in(run.steps))

    @cached_property
    def personal(self) -> set[str]:
        return {word for run in self.runs.values() for word in _personal_words_of(run)}

    def _worded(self, subject: str, facts: dict[str | float, int]) -> Iterable[tuple[Clause, int]]:
        known = facts.get("", 0)
        if subject.startswith(("the `", "the value")) and len(facts) > _MOST_CHOICES + 1:
            return
        for fact, cases in facts.items():
            if fact and isinstance(fact, str) and self.is_general(fact, cases, subject):
                yield Clause(subject, fact), cases
                yield Clause(subject, fact, False), known & ~cases

    def _numeric(self, subject: str, facts: dict[str | float, int]) -> Iterable[tuple[Clause, int]]:
        numbers = sorted((number, cases) for number, cases in facts.items() if isinstance(number, float))
        known = above = sum(cases for _, cases in numbers)
        if not numbers or self.tasks(known) < SHARED_BY or not self.is_general("", known, subject):
            return
        limits: list[tuple[int, float, int]] = []
        for (low, cases), (high, _) in pairwise(numbers):
            above &= ~cases
            limits += ((rank, limit, above) for rank, limit in islice(_round_numbers(low, high), 1))
        # Rules are set at round numbers, and a round number is nobody's data.
        for _, limit, above in sorted(limits)[:_MOST_LIMITS]:
            fact = f"above {limit:f}".rstrip("0").rstrip(".")
            yield Clause(subject, fact, True, limit), above
            yield Clause(subject, fact, False, limit), known & ~above


@per_run
def _personal_words_of(run: Run) -> set[str]:
    return personal_words(run.steps)


def _round_numbers(low: float, high: float) -> Iterator[tuple[int, float]]:
    """Round numbers from `low` up to, but short of, `high`, the roundest first, each after its rank."""
    if low <= 0 < high:
        yield 0, 0.0
    top = max(math.floor(math.log10(max(abs(low), abs(high)))), -1)
    for rank, size in enumerate(times * 10.0 ** (top - lower) for lower in range(3) for times in (5, 1)):
        if (limit := round(math.ceil(low / size) * size, 4)) < high:
            yield rank, limit
