"""Keeping `suggest` from recommending what `check` would warn against."""

from collections.abc import Callable, Mapping, Sequence

from emg_neo4j.graph.actions import normalize_action
from emg_neo4j.graph.profile import Profile
from emg_neo4j.lessons import Caution, Lesson, topic_of
from emg_neo4j.suggestions import Suggestion
from emg_neo4j.trajectory import ToolCall

Check = Callable[[str | ToolCall], Caution | None]

_KEPT = 0.001  # of a cautioned suggestion's score


def heeded(check: Check, action: str | ToolCall, *, are_listed: bool) -> Caution | None:
    """A game knows better than any lesson what it allows now, and waiting in one is a loop by design."""
    caution = check(action)
    if caution and isinstance(action, str) and (caution.kind == "loop" or (are_listed and caution.kind == "refusal")):
        return None
    return caution


def reordered(
    suggestions: Sequence[Suggestion], check: Check, lessons: Mapping[str, Lesson], profile: Profile
) -> list[Suggestion]:
    """Those with a caution go last. One that would be refused passes its score to the action that must come first."""
    cautions = [check(each.action) for each in suggestions]
    passed: dict[str, float] = {}
    for each, caution in zip(suggestions, cautions, strict=True):
        if caution and caution.kind == "refusal" and (lesson := lessons.get(caution.lesson or "")):
            passed = dict.fromkeys(lesson.tools[1:], each.score) | passed
    rescored = []
    for each, caution in zip(suggestions, cautions, strict=True):
        gained = passed.pop(topic_of(normalize_action(each.action, profile)), 0) if not caution else 0
        score = each.score * _KEPT if caution else min(1, each.score + gained)
        rescored.append(each.model_copy(update={"score": round(score, 9)}))
    return sorted(rescored, key=lambda each: -each.score)
