"""Checking an action when nothing is known of the run before it."""

from emg_neo4j.guidance.shelf import Shelf
from emg_neo4j.lessons import Caution, Lesson, Rulebook, Watch
from emg_neo4j.lessons.conditions import Clause, parse
from emg_neo4j.trajectory import ToolCall

# What an action shows by itself. All other facts may be missing only because the run's past is.
_OWN_FACTS = ("given ", "worded with ", "of the form ", "the same as ", "as long as ", 'a "')
_OWN_SUBJECTS = ("the value of ", "the number ")


def check_alone(shelf: Shelf, action: str | ToolCall) -> Caution | None:
    """The caution that holds for an action whatever came before it."""
    profile = shelf.space.profile_in(shelf.refresh())
    return Watch("", None, profile).check(action, Rulebook(map(_without_history, shelf.catalogue.lessons.values())))


def _without_history(lesson: Lesson) -> Lesson:
    kept = tuple(text for text in lesson.conditions if all(map(_needs_no_history, parse(text) or ())))
    return lesson.model_copy(update={"conditions": kept})


def _needs_no_history(clause: Clause) -> bool:
    # A clause that affirms something holds only where that is known.
    return clause.true or clause.fact.startswith(_OWN_FACTS) or clause.subject.startswith(_OWN_SUBJECTS)
