"""Running the user's agent: to gather runs, and to train the strategies' weights from reward."""

import math
import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from numbers import Real
from statistics import fmean
from typing import Any, TypeVar

from pydantic import Field

from emg_neo4j.errors import InputError
from emg_neo4j.guidance.feedback import give_feedback
from emg_neo4j.guidance.recall import Recaller
from emg_neo4j.guidance.selection import Inquiry, routes_for, strategy_item
from emg_neo4j.guidance.values import Guidance
from emg_neo4j.progress import Progress
from emg_neo4j.store.runs import find
from emg_neo4j.strategies.weights import NO_GUIDANCE, probabilities
from emg_neo4j.text import digest, quoted
from emg_neo4j.trajectory import Frozen, Trajectory, validated

# A task is its text, or a mapping that has the text under "task". The agent gets it as it was given.
Task = TypeVar("Task", bound=str | Mapping[str, Any])
# Plays one task with some guidance, which may be empty. It returns the reward, or the run.
Agent = Callable[[Task, Guidance], object]

# The share of episodes that sample evenly. Otherwise a useless strategy with early luck keeps its rivals untried.
_EXPLORING = 0.25
_POINTS = 20  # of a learning curve
_ROOM = 10_000  # tokens: one strategy always fits
_PAGE = 1000


class Point(Frozen):
    """The means over the episodes since the last point."""

    episode: int = Field(title="Episodes So Far")
    reward: float = Field(title="Reward With The Sampled Strategy")
    baseline: float = Field(title="Reward Without Guidance")


class TrainReport(Frozen):
    episodes: int = Field(title="Episodes")
    resumed: int = Field(title="Of Them, Done Earlier")
    guided: int = Field(title="Of Them, With A Strategy")
    curve: tuple[Point, ...] = Field(title="Learning Curve")


def train(
    recaller: Recaller, tasks: Iterable[Task], agent: Agent[Task], episodes: int | None, seed: int, progress: Progress
) -> TrainReport:
    """Each episode is one Feedback node, written with its update, so a training that is cut short goes on exactly."""
    listed = _listed(tasks)
    total = len(listed) if episodes is None else episodes
    if total < 0:
        raise InputError("episodes cannot be negative.")
    space = recaller.shelf.space
    if total and not space.count("strategy/"):
        raise InputError(f"Namespace {space.name!r} has no strategies to train: ingest runs and learn first.")
    training = digest(list(map(_text_of, listed)), seed)
    reports = [digest(training, number) for number in range(total)]
    earlier = {
        report: (node["reward"], node["baseline"], node["guided"])
        for start in range(0, total, _PAGE)
        for report, node in space.get("feedback", reports[start : start + _PAGE]).items()
    }
    results = []
    for number, report in enumerate(reports):
        progress("Training", number, total)
        if report in earlier:
            results.append(earlier[report])
            continue
        task = listed[_order(len(listed), seed, number // len(listed))[number % len(listed)]]
        inquiry = recaller.inquiry(_text_of(task))
        guidance = _sampled(recaller, inquiry, random.Random(f"{seed} episode {number}"))
        reward = baseline = _reward(agent(task, recaller.guidance(inquiry.related, (), _ROOM)), task)
        if guidance:
            reward = _reward(agent(task, guidance), task)
        give_feedback(recaller, guidance.id, reward, baseline, {"id": report, "guided": bool(guidance)})
        results.append((reward, baseline, bool(guidance)))
    progress("Training", total, total)
    guided = sum(guided for _, _, guided in results)
    return TrainReport(episodes=total, resumed=len(earlier), guided=guided, curve=tuple(_curve(results)))


def rollouts(
    recaller: Recaller, tasks: Iterable[Task], agent: Agent[Task], count: int, progress: Progress
) -> Iterator[Trajectory]:
    """`count` unguided runs of each task, less those that an earlier call has stored."""
    listed = _listed(tasks)
    if count < 0:
        raise InputError("The number of rollouts cannot be negative.")
    for number, task in enumerate(listed):
        known = {} if isinstance(task, str) else {"task_id": task.get("task_id")}
        for rollout in range(count):
            progress("Sampling rollouts", number * count + rollout, len(listed) * count)
            name = f"rollout-{digest(task)}-{rollout}"
            if find(recaller.shelf.space, "run", name):
                continue
            run = agent(task, recaller.guidance((), (), 0))
            if not isinstance(run, Trajectory | Mapping):
                raise InputError(f"For a rollout the agent must return its run, not {run!r:.40}.")
            record = run.to_record() if isinstance(run, Trajectory) else run
            yield validated(Trajectory, {"task": _text_of(task), **known, **record, "run_id": name})


def _sampled(recaller: Recaller, inquiry: Inquiry, rng: random.Random) -> Guidance:
    chances = probabilities(routes_for(inquiry))
    options = sorted(chances)
    odds = [(1 - _EXPLORING) * chances[option] + _EXPLORING / len(options) for option in options]
    (choice,) = rng.choices(options, odds)
    items = [] if choice == NO_GUIDANCE else [strategy_item(inquiry, choice, chances[choice])]
    return recaller.guidance(inquiry.related, items, _ROOM)


@lru_cache(maxsize=1)
def _order(size: int, seed: int, epoch: int) -> list[int]:
    return random.Random(f"{seed} epoch {epoch}").sample(range(size), size)


def _listed(tasks: Iterable[Task]) -> list[Task]:
    if isinstance(tasks, str | Mapping) or not (listed := list(tasks)):
        raise InputError("tasks must be a list of at least one task.")
    for number, task in enumerate(listed, 1):
        text = task.get("task") if isinstance(task, Mapping) else task
        if not (isinstance(text, str) and text.strip()):
            raise InputError(f'Task {number} has no text: give a string, or a mapping with the text under "task".')
    return listed


def _text_of(task: str | Mapping[str, Any]) -> str:
    return task if isinstance(task, str) else str(task["task"])


def _reward(result: object, task: str | Mapping[str, Any]) -> float:
    reward = result
    if isinstance(result, Trajectory | Mapping):
        outcome = result if isinstance(result, Mapping) else vars(result)
        reward = outcome.get("success") if outcome.get("reward") is None else outcome["reward"]
    # numpy's booleans are no Real, and come out of any comparison of its numbers.
    reward = reward.item() if hasattr(reward, "item") else reward
    if not (isinstance(reward, Real) and math.isfinite(reward)):
        raise InputError(
            f"On {quoted(_text_of(task), 40)} the agent returned {result!r:.40}: it must return a finite reward, or "
            "a run with its outcome."
        )
    return float(reward)


def _curve(results: Sequence[tuple[float, float, bool]]) -> Iterator[Point]:
    size = max(1, math.ceil(len(results) / _POINTS))
    for start in range(0, len(results), size):
        rewards, baselines, _ = zip(*results[start : start + size], strict=True)
        yield Point(episode=start + len(rewards), reward=fmean(rewards), baseline=fmean(baselines))
