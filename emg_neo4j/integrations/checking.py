"""Checking one action for a caller that keeps no episode, and hands over the run so far each time."""

from collections.abc import Iterable

from emg_neo4j.lessons import Caution, Lesson, Rulebook, Watch
from emg_neo4j.lessons.conditions import Clause, parse
from emg_neo4j.memory import Memory
from emg_neo4j.trajectory import Step, ToolCall

# What an action shows by itself. All other facts may be missing only because the run's past is.
_OWN_FACTS = ("given ", "worded with ", "of the form ", "the same as ", "as long as ", 'a "')
_OWN_SUBJECTS = ("the value of ", "the number ")


def check_after(memory: Memory, task: str, steps: Iterable[Step], proposed: Step) -> Caution | None:
    """The caution for the proposed step's action, after these steps and its own observation."""
    taken = list(steps)
    episode = memory.episode(task, (taken[0] if taken else proposed).observation)
    for step in taken:
        episode.record(step.action, step.result, observation=step.observation, valid=step.valid)
    if taken and proposed.observation:
        episode.observe(proposed.observation)
    return episode.check(proposed.action)


def check_alone(memory: Memory, action: str | ToolCall) -> Caution | None:
    """The caution that holds for an action whatever came before it."""
    shelf = memory._shelf
    profile = shelf.space.profile_in(shelf.refresh())
    return Watch("", None, profile).check(action, Rulebook(map(_without_history, shelf.advice.lessons.values())))


def _without_history(lesson: Lesson) -> Lesson:
    kept = tuple(text for text in lesson.conditions if all(map(_needs_no_history, parse(text) or ())))
    return lesson.model_copy(update={"conditions": kept})


def _needs_no_history(clause: Clause) -> bool:
    # A clause that affirms something holds only where that is known.
    return clause.true or clause.fact.startswith(_OWN_FACTS) or clause.subject.startswith(_OWN_SUBJECTS)
