"""Checking one action for a caller that keeps no episode, and hands over the run so far each time."""

from collections.abc import Iterable

from emg_neo4j.lessons import Caution
from emg_neo4j.memory import Memory
from emg_neo4j.trajectory import Step


def check_after(memory: Memory, task: str, steps: Iterable[Step], proposed: Step) -> Caution | None:
    """The caution for the proposed step's action, after these steps and its own observation."""
    taken = list(steps)
    episode = memory.episode(task, (taken[0] if taken else proposed).observation)
    for step in taken:
        episode.record(step.action, step.result, observation=step.observation, valid=step.valid)
    if taken and proposed.observation:
        episode.observe(proposed.observation)
    return episode.check(proposed.action)
