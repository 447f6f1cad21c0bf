"""From the findings on one topic to the lessons that hold."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

from emg_neo4j.graph.actions import SHELL
from emg_neo4j.graph.runs import Run
from emg_neo4j.lessons.cases import GENERAL, Cases
from emg_neo4j.lessons.conditions import spell
from emg_neo4j.lessons.privacy import MASK, words_of
from emg_neo4j.lessons.recovery import usual_recovery
from emg_neo4j.lessons.search import Rule, Standard, plain_cause, separate
from emg_neo4j.lessons.situations import ACTION, AGREED
from emg_neo4j.lessons.topics import is_phrase, pattern_of, topic_of
from emg_neo4j.lessons.values import Finding, Lesson
from emg_neo4j.text import quoted
from emg_neo4j.trajectory import REPLY

# The store derives a topic from this many of its successful runs and as many of its failed ones,
TOPIC_SAMPLE = 128
# and from this many runs for each lesson, so that a rare mistake is not crowded out.
LESSON_SAMPLE = 16

_REFUSAL = Standard(precision=0.96, margin=0.5)
_RISK = Standard(precision=0.85, margin=1.5)
_SPECULATIVE_RISK = Standard(precision=0.95, margin=3)
_HABIT_SHARE = 0.95
# Below this many tasks, what happened in one is worth telling. Above it, that is an accident.
_FEW_TASKS = 8


@dataclass(frozen=True)
class Draft:
    """A lesson before its evidence is counted. `against` holds the cases that contradict it."""

    text: str
    findings: Sequence[Finding]
    rules: Sequence[Rule] = ()
    against: int = 0
    general: bool = True  # False if it cannot say when it applies, and so suits only similar tasks


def derive_lessons(topic: str, runs: Sequence[Run], findings: Sequence[Finding]) -> list[Lesson]:
    """The lessons on one topic that hold in these runs, in order of id."""
    cases = Cases(topic, runs)
    groups: dict[str, list[Finding]] = defaultdict(list)
    for finding in sorted(
        findings, key=lambda each: (each.lesson, each.run, each.step or 0, each.speculative)
    ):
        if finding.topic == topic and finding.run in cases.runs:
            groups[finding.lesson].append(finding)
    if topic == REPLY or not _is_vocabulary(cases):
        return []
    drafts = (_DRAFTERS[group[0].kind](cases, group) for group in groups.values())
    lessons = [_lesson(cases, draft) for draft in drafts if draft]
    # A habit whose breach is known to be refused or to sink runs is told once, by that lesson.
    stated = {tool for lesson in lessons if lesson.conditions for tool in lesson.tools}
    return [each for each in lessons if each.kind != "habit" or not stated.issuperset(each.tools)]


def lesson_text(lesson: Lesson, query: str) -> str:
    """The lesson's text, with each slot filled for which the new task names exactly one thing."""
    text = lesson.text
    if lesson.fillers:
        words = set(words_of(query))
        named = [filler.split(" ") for filler in lesson.fillers if filler.rpartition(" ")[2] in words]
        counts = Counter(slot for slot, _ in named)
        for slot, word in named:
            if counts[slot] == 1:
                text = (
                    text.replace(f"the {slot} of", "\0").replace(slot, word).replace("\0", f"the {slot} of")
                )
    return text


def _refusal(cases: Cases, findings: Sequence[Finding]) -> Draft | None:
    bad, good = _at(cases, findings), cases.accepted
    tasks = cases.tasks(bad)
    if not bad or not _is_recurring(cases, tasks):
        return None
    refused = cases.among(bad)
    rules = separate(cases, bad, good, _REFUSAL) or plain_cause(cases, bad, good)
    if not good and (
        bad.bit_count() < GENERAL or (tasks < GENERAL and not is_phrase(refused[0].step.action))
    ):
        rules = []
    recovery = usual_recovery(refused)
    # What only one task was told may be about that task, however well it is masked.
    signature = findings[0].about if tasks > 1 else ""
    telling = len(signature.replace(MASK, "").split()) > 3
    if not (rules or recovery or telling or (bad.bit_count() >= GENERAL and tasks == 1)):
        return None
    text = f"`{_pattern(cases)}` " + ("is refused" if rules else "has been refused")
    if signature.strip(MASK):
        text += f" with {quoted(signature, 120)}"
    if rules and not rules[0].condition:
        text += " every time it was tried. Use another action."
    elif rules:
        text += f" when {_either(rules)}."
    else:
        text += "." if recovery else ". Rule that out first." if telling else ". Check its arguments first."
    if recovery and len(rules) < 2:
        text += f" What worked: {recovery}."
    return Draft(text, findings, rules, _covered(rules) & good)


def _risk(cases: Cases, findings: Sequence[Finding]) -> Draft | None:
    firm = [finding for finding in findings if not finding.speculative]
    bad, good = _at(cases, findings) & cases.accepted, cases.succeeded
    if not bad or cases.among(bad)[0].step.action.type == SHELL:
        return None
    if not good:
        if not firm or not _is_recurring(cases, cases.tasks(_at(cases, firm))):
            return None
        text = f"`{_pattern(cases)}` sank runs, and no successful run used it."
        return Draft(f"{text} {_THINK_AGAIN}", firm, [Rule((), bad, 0)])
    rules = separate(cases, bad, good, _RISK if len(firm) * 2 > len(findings) else _SPECULATIVE_RISK)
    if not rules:
        return None
    text = f"`{_pattern(cases)}` gives no error but sank runs when {_either(rules)}. {_THINK_AGAIN}"
    return Draft(text, _within(cases, findings, rules), rules, _covered(rules) & good)


_THINK_AGAIN = "Do it then only if you have checked that it is allowed and needed."


def _argument(cases: Cases, findings: Sequence[Finding]) -> Draft | None:
    findings = [finding for finding in findings if not finding.speculative]
    bad, good = _at(cases, findings) & cases.accepted, cases.succeeded
    if not bad or not _is_recurring(cases, cases.tasks(bad)):
        return None
    slot = f"`{findings[0].about}`"
    rules = separate(cases, bad, good, _RISK) if good else []
    text = f"`{cases.topic}` accepts a wrong {slot} without an error, and that sank runs"
    if not rules:
        return Draft(f"{text}. Check {slot} against the request before calling.", findings, general=False)
    text += f" when {_either(rules)}. Check {slot} then."
    return Draft(text, _within(cases, findings, rules), rules, _covered(rules) & good)


def _omission(cases: Cases, findings: Sequence[Finding]) -> Draft | None:
    findings = [finding for finding in findings if not finding.speculative] or findings
    tasks = len({cases.runs[finding.run].task_key for finding in findings})
    if not _is_recurring(cases, tasks) or (cases.all and cases.all[0].step.action.type == SHELL):
        return None
    text = f"Runs failed by leaving out a `{_pattern(cases)}`. If the task calls for one, do it before finishing."
    return Draft(text, findings, general=False)


def _habit(cases: Cases, findings: Sequence[Finding]) -> Draft | None:
    good = cases.succeeded
    if cases.tasks(good) < GENERAL:
        return None
    kept: list[str] = []
    exceptions = 0
    for subject, facts in cases.facts.items():
        for fact, holds in sorted((fact, holds) for fact, holds in facts.items() if isinstance(fact, str)):
            advice = _HABITS.fullmatch(fact) and _habit_text(cases.topic, subject, fact)
            if advice and (holds & good).bit_count() >= _HABIT_SHARE * good.bit_count():
                kept.append(advice)
                exceptions |= good & ~holds
    if not kept:
        return None
    text = f"Before `{_pattern(cases)}`, {', and '.join(kept[:3])}, as successful runs do."
    return Draft(text, findings, against=exceptions)


_HABITS = re.compile(rf"{AGREED}|one that was given to .*|the <\w+> of the last .*")


def _habit_text(topic: str, subject: str, fact: str) -> str | None:
    if subject == ACTION:
        return "get the user's go-ahead"
    tool = fact.split("`")[1]
    if tool == topic:
        return None
    return f"call `{tool}` for the same {subject}" if subject.startswith("`") else f"`{tool}` the {subject}"


_DRAFTERS: dict[str, Callable[[Cases, Sequence[Finding]], Draft | None]] = {
    "refusal": _refusal,
    "risk": _risk,
    "argument": _argument,
    "omission": _omission,
    "habit": _habit,
}


def _lesson(cases: Cases, draft: Draft) -> Lesson:
    first = draft.findings[0]
    supporting = tuple(dict.fromkeys(finding.run for finding in draft.findings))
    tasks = len({cases.runs[run].task_key for run in supporting})
    speculative = all(finding.speculative for finding in draft.findings)
    hits = (_at(cases, draft.findings) & _covered(draft.rules)).bit_count() if draft.rules else tasks
    confidence = (hits + 1) / (hits + draft.against.bit_count() + 2)
    if not draft.rules and first.kind != "habit":
        # With no condition, it is only as sure as the mistake is common.
        confidence = (tasks + 0.5) / (len({run.task_key for run in cases.runs.values()}) + 1)
    known = {topic_of(step.action) for run in supporting for step in cases.runs[run].steps}
    named = {pattern.split(" <")[0] for pattern in re.findall("`([^`]+)`", draft.text)}
    named &= known | {
        topic_of(step.action) for case in cases.among(cases.accepted)[:50] for step in case.run.steps
    }
    return Lesson(
        id=first.lesson,
        kind=first.kind,
        topic=cases.topic,
        text=f"Possibly: {draft.text}" if speculative else draft.text,
        tools=(cases.topic, *sorted(named - {cases.topic})),
        conditions=tuple(spell(rule.condition) for rule in draft.rules),
        fillers=_fillers(cases),
        confidence=round(confidence * (0.75 if speculative else 1), 3),
        speculative=speculative,
        universal=draft.general and tasks >= GENERAL,
        supporting=supporting,
        contradicting=cases.run_ids(draft.against),
    )


def _fillers(cases: Cases) -> tuple[str, ...]:
    """The kinds of thing seen in each slot that successful runs fill from their task."""
    good = cases.succeeded
    if not good or not is_phrase(cases.all[0].step.action):
        return ()
    return tuple(
        sorted(
            f"{slot} {fact[3:-1]}"
            for slot, facts in cases.facts.items()
            if (facts.get("named in the task", 0) & good).bit_count() >= 0.9 * good.bit_count()
            for fact, holds in facts.items()
            if isinstance(fact, str) and fact.startswith('a "') and cases.is_general(fact, holds)
        )
    )


def _is_vocabulary(cases: Cases) -> bool:
    """The first word of a stray sentence, or the name of one task's script, is no kind of action."""
    if not re.fullmatch(r"[\w .:+-]+", cases.topic):
        return False
    if not cases.all or cases.all[0].step.action.type != SHELL:
        return True
    return len({case.run.task_key for case in cases.all}) > 1 or cases.topic.isalpha()


def _is_recurring(cases: Cases, tasks: int) -> bool:
    return tasks > 1 or len({run.task_key for run in cases.runs.values()}) < _FEW_TASKS


def _pattern(cases: Cases) -> str:
    """The action as it is most often worded when it is accepted."""
    patterns = Counter(
        pattern_of(case.step.action) for case in (cases.among(cases.accepted) or cases.all)[:100]
    )
    return max(sorted(patterns), key=patterns.__getitem__, default=cases.topic)


def _at(cases: Cases, findings: Sequence[Finding]) -> int:
    return cases.at((finding.run, finding.step) for finding in findings)


def _covered(rules: Sequence[Rule]) -> int:
    return reduce(or_, (rule.cases for rule in rules), 0)


def _within(cases: Cases, findings: Sequence[Finding], rules: Sequence[Rule]) -> list[Finding]:
    covered = _covered(rules)
    return [finding for finding in findings if _at(cases, [finding]) & covered]


def _either(rules: Sequence[Rule]) -> str:
    return ", or when ".join(spell(rule.condition) for rule in rules)
