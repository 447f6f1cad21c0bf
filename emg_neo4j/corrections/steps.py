"""Pairing two runs' tool calls and text actions: first those that are equal, then those that are alike.

The shortest plan will relabel any action as any other to save an edit, so advice cannot rest on its pairs.
"""

from collections import defaultdict, deque
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Self

from emg_neo4j.corrections.similarity import affinity, gist
from emg_neo4j.graph.actions import SHELL
from emg_neo4j.graph.runs import NormalStep, Run
from emg_neo4j.trajectory import REPLY

# Only so many of the last unpaired steps are compared with each other, which keeps long runs quick.
_MOST_COMPARED = 200


@dataclass
class Steps:
    """`ours` are the failed run's steps and `theirs` the successful run's. Each dict maps theirs to ours.

    Runs of different tasks rightly differ in ids and objects, so their steps are equal if their kinds are.
    """

    ours: tuple[NormalStep, ...]
    theirs: tuple[NormalStep, ...]
    same_task: bool
    equal: dict[int, int] = field(default_factory=dict)
    alike: dict[int, int] = field(default_factory=dict)
    missing: list[int] = field(default_factory=list)
    extra: list[int] = field(default_factory=list)

    @classmethod
    def matched(cls, failed: Run, successful: Run, *, same_task: bool) -> Self:
        steps = cls(failed.steps, successful.steps, same_task)
        steps._pair_equal()
        steps._pair_alike()
        return steps

    def identity(self, step: NormalStep) -> Hashable:
        return step.action.label if self.same_task else step.action.name

    def gist(self, step: NormalStep) -> Hashable:
        return gist(step.action) if self.same_task else step.action.name

    def shared(self) -> set[Hashable]:
        """The identities of the actions that both runs carried out."""
        return {self.identity(self.theirs[j]) for j in self.equal}

    def _pair_equal(self) -> None:
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for j in _acting(self.theirs, valid=True):
            waiting[self.identity(self.theirs[j])].append(j)
        for i in _acting(self.ours, valid=True):
            if queue := waiting[self.identity(self.ours[i])]:
                self.equal[queue.popleft()] = i
            else:
                self.extra.append(i)
        self.missing = sorted(j for queue in waiting.values() for j in queue)
        if not self.same_task:
            shared = self.shared()
            self.extra = [i for i in self.extra if self.identity(self.ours[i]) not in shared]
            self.missing = [j for j in self.missing if self.identity(self.theirs[j]) not in shared]

    def _pair_alike(self) -> None:
        shared = self.shared()
        ours = [i for i in self.extra if self.identity(self.ours[i]) not in shared][-_MOST_COMPARED:]
        ours += _acting(self.ours, valid=False)[-_MOST_COMPARED:]
        theirs = [j for j in self.missing if self.identity(self.theirs[j]) not in shared][-_MOST_COMPARED:]
        alike = affinity([self.ours[i].action for i in ours], [self.theirs[j].action for j in theirs])
        # What was carried out bears more on the outcome than what was only tried.
        candidates = sorted(
            (-alike[row, column] - 0.5 * self.ours[ours[row]].valid, theirs[column], ours[row])
            for row, column in zip(*alike.nonzero(), strict=True)
        )
        taken = set()
        for _, j, i in candidates:
            if j not in self.alike and i not in taken:
                self.alike[j] = i
                taken.add(i)
        self.extra = [i for i in self.extra if i not in taken]
        self.missing = [j for j in self.missing if j not in self.alike]


def previous(steps: tuple[NormalStep, ...], number: int) -> int | None:
    """The last action that was carried out before a step."""
    return next((k for k in reversed(range(number)) if steps[k].valid and steps[k].action.type != REPLY), None)


def _acting(steps: tuple[NormalStep, ...], *, valid: bool) -> list[int]:
    return [k for k, step in enumerate(steps) if step.valid == valid and step.action.type not in (REPLY, SHELL)]
