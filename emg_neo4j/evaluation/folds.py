"""Splitting runs by task, and playing the left-out ones to a memory of the rest."""

import secrets
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass

from emg_neo4j.errors import InputError
from emg_neo4j.graph.runs import Run
from emg_neo4j.guidance.episode import Episode
from emg_neo4j.guidance.recall import Query
from emg_neo4j.memory import Memory
from emg_neo4j.similarity.conversation import OPENING_TURNS, turns_of
from emg_neo4j.trajectory import REPLY


@dataclass(frozen=True)
class Fold:
    memory: Memory  # which has learned `seen`
    seen: list[Run]
    unseen: list[Run]


def folds_of(runs: Sequence[Run], count: int, open_memory: Callable[[str], Memory]) -> Generator[Fold]:
    """Each task is left out once. Each fold has a namespace of its own, which is deleted afterwards."""
    tasks = sorted({run.task_key for run in runs})
    if len(tasks) < 2 or count < 2:
        raise InputError("Evaluating needs at least two folds, and runs of at least two tasks.")
    for number in range(min(count, len(tasks))):
        left_out = set(tasks[number::count])
        seen = [run for run in runs if run.task_key not in left_out]
        with open_memory(f"emg-evaluate-{secrets.token_hex(6)}") as memory:
            try:
                memory.ingest(run.trajectory for run in seen)
                memory.learn()
                yield Fold(memory, seen, [run for run in runs if run.task_key in left_out])
            finally:
                memory.drop()


def opening_of(run: Run, turns: int = OPENING_TURNS) -> Query:
    """What an agent would recall with: a conversation's opening turns, or else the task."""
    return [{"role": "user", "content": turn} for turn in turns_of(run)[:turns]] or run.task


def replay(memory: Memory, run: Run) -> Iterator[tuple[int, Episode]]:
    """The number of each step, with an episode that has been told all that came before it."""
    steps = run.trajectory.steps
    episode = memory.episode(opening_of(run, 1), steps[0].observation)
    for number, step in enumerate(steps):
        if number and step.observation not in (None, steps[number - 1].result):
            episode.observe(step.observation or "")
        yield number, episode
        if run.steps[number].action.type == REPLY:
            episode.record(step.action)
            episode.observe(step.result)
        else:
            episode.record(step.action, step.result, valid=step.valid)
