"""The surest lessons on what a task needs."""

from collections import defaultdict
from itertools import accumulate

from emg_neo4j.guidance.selection.inquiry import Inquiry
from emg_neo4j.guidance.values import Item
from emg_neo4j.lessons import Lesson, lesson_text, only_looks

_PLACES = 4
_LEAST = 0.15  # of the best lesson's score
_TRAP = 0.35  # of the say, behind a lesson on an action that the task does not need
_ROUTINE = 0.3  # how much a lesson on a look-up counts if it cannot say when it applies
_GENERAL = 0.5  # the relevance of a lesson that no similar task speaks for


def lessons_for(inquiry: Inquiry, shown: frozenset[str]) -> list[Item]:
    """Less those that a workflow, in which these tools are `shown`, has told."""
    lessons = inquiry.catalogue.lessons
    scores = {
        item: relevance * lesson.confidence * (_ROUTINE if only_looks(lesson.topic) and not lesson.conditions else 1)
        for item, relevance in _relevance(inquiry).items()
        if inquiry.permits(item, (lesson := lessons[item]).tools)
        and not (lesson.kind in ("habit", "omission") and shown.issuperset(lesson.tools))
    }
    # Refusals with different messages can have one cause.
    causes: dict[object, Lesson] = {}
    for item in sorted(scores, key=lambda item: (-scores[item] * (1 + inquiry.credit(item)), item)):
        causes.setdefault((lessons[item].topic, lessons[item].conditions[:1] or item), lessons[item])
    ranked = list(causes.values())
    # A lesson on the machine is a few words, so it takes half a place.
    places = accumulate(0.5 if lesson.of_machine else 1 for lesson in ranked)
    return [
        lesson_item(inquiry, lesson, scores[lesson.id])
        for lesson, place in zip(ranked, places, strict=True)
        if place <= _PLACES and scores[lesson.id] >= _LEAST * scores[ranked[0].id]
    ]


def lesson_item(inquiry: Inquiry, lesson: Lesson, score: float) -> Item:
    text = lesson_text(lesson, inquiry.query)
    return inquiry.item("lesson", lesson.id, text, score, lesson.supporting, lesson.speculative)


def _relevance(inquiry: Inquiry) -> dict[str, float]:
    universal = [lesson for lesson in inquiry.catalogue.lessons.values() if lesson.universal]
    has_shell = inquiry.in_harness or any(task["shells"] for task, _ in inquiry.related)
    relevance = {lesson.id: _GENERAL for lesson in universal if lesson.of_machine and has_shell}
    if inquiry.needs.voices or (inquiry.vague and inquiry.needs.ends):
        return relevance | _by_need(inquiry)
    topics = (
        inquiry.domain if inquiry.vague else {topic for task, _ in inquiry.related for topic in task["topics"] or ()}
    )
    return relevance | {lesson.id: _GENERAL for lesson in universal if lesson.topic in topics}


def _by_need(inquiry: Inquiry) -> dict[str, float]:
    """Half for being about something that the task needs, and half for being asked for or from a similar task."""
    needs, catalogue = inquiry.needs, inquiry.catalogue
    heard: dict[str, float] = defaultdict(float)
    for task, say, _ in needs.voices:
        for item in task["lessons"] or ():
            heard[item] += say
    # A trap is an action that similar tasks' runs often took, and did not need.
    often = (catalogue.lessons[item] for item, say in heard.items() if say >= _TRAP and item in catalogue.lessons)
    traps = (lesson for lesson in often if lesson.kind in ("refusal", "risk") and lesson.topic not in needs.unwanted)
    relevance = {lesson.id: heard[lesson.id] / 2 for lesson in traps}
    for topic, share in needs.topics.items():
        for lesson in catalogue.by_topic.get(topic, ()):
            # To ask whether a change is needed puts it forward.
            if lesson.kind == "omission" and not needs.is_sure_of(topic):
                continue
            # A risk that turns on other actions is for the tasks that take them.
            others = lesson.tools[1:] if lesson.kind == "risk" and needs.voices else ()
            if not (others and needs.topics.keys().isdisjoint(others)):
                relevance[lesson.id] = (share + max(heard[lesson.id], topic in needs.named)) / 2
    return relevance
