"""What a task's runs, taken together, say about each action."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from statistics import fmean

from emg_neo4j.corrections.effects import odds_from_name, odds_of_change
from emg_neo4j.corrections.similarity import gist
from emg_neo4j.graph.actions import Action, command_of
from emg_neo4j.graph.runs import Run
from emg_neo4j.graph.shell import programs

# Above this, one sign more says nothing about which change mattered.
_SURE = 0.9


class Evidence:
    """A feature is an action's label, its `gist`, its tool or verb, or the name of a program that it ran."""

    def __init__(self, runs: Iterable[Run]) -> None:
        self.successes = self.failures = 0
        self._in_successes: Counter[Hashable] = Counter()
        self._in_failures: Counter[Hashable] = Counter()
        odds = defaultdict(list)
        for run in runs:
            for name, value in odds_of_change(run):
                odds[name].append(value)
            if run.success:
                self.successes += 1
                self._in_successes.update(set(_features(run)))
            elif run.success is not None:
                self.failures += 1
                self._in_failures.update(set(_features(run)))
        self._odds = {name: fmean(values) for name, values in odds.items()}

    def effect(self, action: Action) -> float:
        """How likely actions of this kind are to change something, and not only to look."""
        odds = self._odds[action.name] if action.name in self._odds else odds_from_name(action)
        return min(_SURE, 1 / (1 + math.exp(-odds)))

    def counts(self, feature: Hashable) -> tuple[int, int]:
        """How many successful runs, and how many failed ones, have the feature."""
        return self._in_successes[feature], self._in_failures[feature]

    def need(self, feature: Hashable) -> float:
        """Near 1 if every success has the feature; low if runs succeed without it."""
        return 0.25 + 0.75 * self._in_successes[feature] / self.successes if self.successes else 1.0

    def harm(self, feature: Hashable) -> float:
        """1 if no success has the feature; low if runs succeed with it."""
        return 0.2 if self._in_successes[feature] else 1.0


def _features(run: Run) -> Iterator[Hashable]:
    for step in run.steps:
        if step.valid:
            yield from (step.action.label, gist(step.action), step.action.name)
            yield from programs(command_of(step.written, run.profile) or "")
