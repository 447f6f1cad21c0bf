"""Checking the next action of a live run against the lessons, and against the run's own past."""

from collections import defaultdict
from collections.abc import Iterable

from emg_neo4j.graph.actions import normalize_action
from emg_neo4j.graph.profile import DEFAULT_PROFILE, Profile
from emg_neo4j.graph.runs import NormalStep
from emg_neo4j.lessons.conditions import Condition, parse
from emg_neo4j.lessons.phrasing import circumstance, requirement
from emg_neo4j.lessons.signatures import is_lasting_refusal
from emg_neo4j.lessons.situations import History
from emg_neo4j.lessons.topics import topic_of
from emg_neo4j.lessons.values import Caution, Lesson
from emg_neo4j.text import quoted
from emg_neo4j.trajectory import REPLY, ToolCall

_MOST_EVIDENCE = 10
_LOOP = Caution(
    kind="loop",
    reason="This action gave the same result twice, and nothing new has happened since. Try another.",
    confidence=0.9,
)


class Rulebook:
    """The lessons that have conditions, ready to check. It never changes, so threads may share it."""

    def __init__(self, lessons: Iterable[Lesson] = ()) -> None:
        rules: dict[str, list[tuple[Condition, Caution]]] = defaultdict(list)
        for lesson in sorted(lessons, key=lambda each: (each.kind != "refusal", -each.confidence, each.id)):
            for condition in map(parse, lesson.conditions):
                if condition is not None:
                    rules[lesson.topic].append((condition, _caution(lesson, condition)))
        self._rules = {topic: tuple(held) for topic, held in rules.items()}

    def rules(self, topic: str) -> tuple[tuple[Condition, Caution], ...]:
        return self._rules.get(topic, ())


class Watch:
    """The state of one live run: a pure function of the steps and messages given to it, in order."""

    def __init__(self, task: str, observation: str | None = None, profile: Profile = DEFAULT_PROFILE) -> None:
        self._profile = profile
        self._history = History(task, observation or "")
        self._outcomes: set[tuple[int, int]] = set()
        # Both hold the labels of actions, and only since something last changed.
        self._refused: dict[int, str] = {}
        self._repeated: set[int] = set()

    def push(self, step: NormalStep) -> None:
        self._history.push(step)
        label = step.action.label
        if not step.valid:
            if is_lasting_refusal(step):
                self._refused[label] = quoted(step.result)
            return
        self._refused.clear()
        outcome = (label, hash(step.result))
        if outcome in self._outcomes and step.action.type != REPLY:
            self._repeated.add(label)
        else:
            self._outcomes.add(outcome)
            self._repeated.clear()

    def observe(self, text: str) -> None:
        """Take in a message from the user, who may have changed things meanwhile."""
        self._history.observe(text)
        self._refused.clear()
        self._repeated.clear()

    def check(self, action: str | ToolCall, rulebook: Rulebook) -> Caution | None:
        """The gravest caution that applies: a refusal, then a loop, then a risk."""
        normal = normalize_action(action, self._profile)
        found = None
        if rules := rulebook.rules(topic_of(normal)):
            situation = self._history.situation(normal)
            applying = (caution for clauses, caution in rules if all(c.holds(situation) for c in clauses))
            found = next(applying, None)
        if found and found.kind == "refusal":
            return found
        if (answer := self._refused.get(normal.label)) is not None:
            reason = f"This action was just refused with {answer}, and nothing has changed since."
            return Caution(kind="refusal", reason=reason, confidence=0.99)
        return _LOOP if normal.label in self._repeated else found


def _caution(lesson: Lesson, condition: Condition) -> Caution:
    reason = lesson.text
    first = parse(lesson.conditions[0]) or ()
    # A person's rewording stands alone.
    if len(lesson.conditions) > 1 and (requirement(first) in reason or circumstance(first) in reason):
        reason += f" Here, {circumstance(condition)}."
    return Caution(
        kind="refusal" if lesson.kind == "refusal" else "risk",
        reason=reason,
        evidence=lesson.supporting[:_MOST_EVIDENCE],
        lesson=lesson.id,
        confidence=lesson.confidence,
    )
