"""A run with its identity settled and its steps normalized: what all later layers work on."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

from emg_neo4j.graph.actions import Action, fold, hands_in, normalize_action
from emg_neo4j.graph.observations import observation_label
from emg_neo4j.graph.profile import DEFAULT_PROFILE, Profile
from emg_neo4j.graph.refusals import shows_refusal
from emg_neo4j.text import digest
from emg_neo4j.trajectory import Origins, Step, ToolCall, Trajectory

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class NormalStep:
    """A step with its defaults filled in."""

    action: Action
    written: str | ToolCall  # the action as the log has it
    observation: str  # what the agent stood on: a refusal leaves it unchanged
    result: str
    valid: bool
    thought: str


@dataclass(frozen=True)
class Run:
    id: str
    task_key: str
    trajectory: Trajectory
    profile: Profile = DEFAULT_PROFILE

    @classmethod
    def of(cls, run: Trajectory, profile: Profile = DEFAULT_PROFILE, origins: Origins | None = None) -> "Run":
        """Identify a run. `origins` keeps the identical runs of one call apart."""
        task = task_key(run)
        if run.run_id is not None:
            return cls(digest(task, "named", run.run_id), task, run, profile)
        if run.origin is None:
            run = run.with_origin((origins or Origins()).of(run.to_record()))
        return cls(digest(task, run.origin), task, run, profile)

    def rewritten(self, rewrite: Callable[[Trajectory], Trajectory]) -> "Run":
        """The run with other texts but the same ids, so that its identity does not change with the redaction rules."""
        return replace(self, trajectory=rewrite(self.trajectory))

    @property
    def task(self) -> str:
        return self.trajectory.task

    @property
    def success(self) -> bool | None:
        return self.trajectory.success

    @property
    def loosely_identified(self) -> bool:
        """Whether only an opening message, which many conversations share, says what the task is."""
        run = self.trajectory
        return run.task_id is None and run.steps[0].observation == run.task

    @cached_property
    def steps(self) -> tuple[NormalStep, ...]:
        steps: list[NormalStep] = []
        for number, step in enumerate(self.trajectory.steps, 1):
            last = number == len(self.trajectory.steps)
            steps.append(normalize_step(step, steps[-1] if steps else None, self.profile, last=last))
        return tuple(steps)


def per_run(compute: Callable[[Run], T]) -> Callable[[Run], T]:
    """Keep a result for as long as its run lives."""
    results: WeakKeyDictionary[Run, T] = WeakKeyDictionary()

    @wraps(compute)
    def cached(run: Run) -> T:
        if (result := results.get(run)) is None:
            result = results[run] = compute(run)
        return result

    return cached


def task_key(run: Trajectory) -> str:
    if run.task_id is not None:
        return digest("id", run.task_id, fold(run.task))
    # A conversation's first observation is its task, whether or not that was said.
    seen = run.steps[0].observation
    return digest("text", fold(run.task), observation_label(seen if seen and seen != run.task else ""))


def normalize_step(
    step: Step, previous: NormalStep | None, profile: Profile = DEFAULT_PROFILE, *, last: bool = False
) -> NormalStep:
    action = normalize_action(step.action, profile)
    valid = step.valid
    if valid is None:
        valid = not shows_refusal(step, action, profile) or (last and hands_in(step.action, profile))
    if previous is None:
        observation = step.observation or ""
    elif previous.valid:
        observation = previous.result if step.observation is None else step.observation
    elif valid and step.observation not in (None, previous.result):
        observation = step.observation or ""
    else:
        observation = previous.observation
    return NormalStep(action, step.action, observation, step.result, valid, step.thought or "")
