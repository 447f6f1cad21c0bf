"""From the findings on one topic to the lessons that hold."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from emg_neo4j.graph.runs import Run
from emg_neo4j.lessons.cases import Cases
from emg_neo4j.lessons.conditions import spell
from emg_neo4j.lessons.drafts import Draft, covered
from emg_neo4j.lessons.habits import habit_draft
from emg_neo4j.lessons.machine import is_of_machine
from emg_neo4j.lessons.mistakes import argument_draft, omission_draft, risk_draft
from emg_neo4j.lessons.privacy import is_common_name, words_of
from emg_neo4j.lessons.refusals import refusal_draft
from emg_neo4j.lessons.topics import is_phrase, program_in
from emg_neo4j.lessons.values import Finding, Lesson
from emg_neo4j.slots import SHARED_BY
from emg_neo4j.wording import words

# The store derives a topic from this many of its successful runs and as many of its failed ones,
TOPIC_SAMPLE = 64
# and from this many runs for each lesson, so that a rare mistake is not crowded out.
LESSON_SAMPLE = 16

_DRAFTERS: dict[str, Callable[[Cases, Sequence[Finding]], Draft | None]] = {
    "refusal": refusal_draft,
    "risk": risk_draft,
    "argument": argument_draft,
    "omission": omission_draft,
}
_SPECULATIVE_WEIGHT = 0.75
_FROM_TASK = 0.9
_SLOT = re.compile(r"<\w+>")
_TOOL_IN_CONDITION = re.compile(r"(?:last|earlier|previous|by|from|given to|where|<\w+> of) `([^`]+)`")


def derive_lessons(topic: str, runs: Sequence[Run], findings: Sequence[Finding]) -> list[Lesson]:
    """The lessons on one topic that hold in these runs, in order of id."""
    cases = Cases(topic, runs)
    if not _is_vocabulary(cases):
        return []
    groups: dict[str, list[Finding]] = defaultdict(list)
    for finding in sorted(findings, key=lambda each: (each.lesson, each.run, each.step or 0, each.speculative)):
        if finding.topic == topic and finding.run in cases.runs:
            groups[finding.lesson].append(finding)
    drafts = (_DRAFTERS[group[0].kind](cases, group) for group in groups.values() if group[0].kind != "habit")
    lessons = [_lesson(cases, draft) for draft in drafts if draft]
    stated = {tool for lesson in lessons if lesson.conditions for tool in lesson.tools}
    habits = (habit_draft(cases, group, stated) for group in groups.values() if group[0].kind == "habit")
    return sorted([*lessons, *(_lesson(cases, draft) for draft in habits if draft)], key=lambda lesson: lesson.id)


def lesson_text(lesson: Lesson, query: str) -> str:
    """The lesson's text, with each slot filled for which the new task names exactly one thing."""
    if not (lesson.fillers or lesson.means):
        return lesson.text
    said = f" {' '.join(words_of(query))} "
    named = [filler.split(" ", 1) for filler in lesson.fillers if f" {filler.partition(' ')[2]} " in said]
    counts = Counter(part for pair in named for part in pair)
    filled = {slot: thing for slot, thing in named if counts[slot] == counts[thing] == 1 and _is_alone(thing, query)}
    filled.setdefault("<destination>", lesson.means)
    # The slots of a recovery are another action's.
    own, *recovery = lesson.text.partition(" What worked:")
    return "".join([_SLOT.sub(lambda slot: filled.get(slot[0]) or slot[0], own), *recovery])


def _is_alone(thing: str, query: str) -> bool:
    """Whether the task names no other of its kind, as it would with "red block" and "blue block"."""
    span = words(query).find(thing) if " " in thing else None
    return not (span and words(query).has_rival(span))


def _lesson(cases: Cases, draft: Draft) -> Lesson:
    first = draft.findings[0]
    tasks, of_machine = cases.tasks_of(draft.findings), is_of_machine(first)
    speculative = draft.speculative or all(finding.speculative for finding in draft.findings)
    if draft.rules or first.kind == "habit":
        hits = tasks if first.kind == "habit" else cases.tasks(cases.at(draft.findings) & covered(draft.rules))
        confidence = (hits + 1) / (hits + cases.tasks(draft.against) + 2)
    else:
        # With no condition, it is only as sure as the mistake is common.
        confidence = tasks / (cases.task_count + 1)
    conditions = tuple(spell(rule.condition) for rule in draft.rules)
    tools = {*draft.tools, *_TOOL_IN_CONDITION.findall(" ".join(conditions))} - {"", cases.topic}
    # A lesson on which thing to choose is about other things than the right one.
    on_choice = any(
        clause.fact.startswith(("named in the task", 'a "')) for rule in draft.rules for clause in rule.condition
    )
    return Lesson(
        id=first.lesson,
        kind=first.kind,
        topic=cases.topic,
        text=f"{draft.text} (Speculative.)" if speculative else draft.text,
        tools=() if of_machine else (cases.topic, *sorted(tools)),
        conditions=conditions,
        fillers=() if on_choice else _fillers(cases),
        means="" if on_choice else cases.means,
        company=cases.company,
        of_machine=of_machine,
        confidence=round(confidence * (_SPECULATIVE_WEIGHT if speculative else 1), 3),
        speculative=speculative,
        universal=draft.general and tasks >= SHARED_BY,
        supporting=tuple(dict.fromkeys(finding.run for finding in draft.findings)),
        contradicting=cases.run_ids(draft.against),
    )


def _fillers(cases: Cases) -> tuple[str, ...]:
    """The kinds of thing seen in each slot that successful runs fill from their task."""
    good = cases.succeeded
    if not good or not is_phrase(cases.all[0].step.action):
        return ()
    fillers = (
        f"{slot} {fact[3:-1]}"
        for slot, facts in cases.facts.items()
        if slot.startswith("<")
        and (facts.get("named in the task", 0) & good).bit_count() >= _FROM_TASK * good.bit_count()
        for fact, holds in facts.items()
        if isinstance(fact, str) and fact.startswith('a "') and cases.is_general(fact, holds)
    )
    return tuple(sorted(fillers))


def _is_vocabulary(cases: Cases) -> bool:
    """The first word of a stray sentence, or the name of one task's script, is no kind of action."""
    if not re.fullmatch(r"\w[\w .:/+-]*", program_in(cases.topic) or cases.topic):
        return False
    return not cases.all or cases.task_count >= SHARED_BY or any(is_common_name(case.step) for case in cases.all)
