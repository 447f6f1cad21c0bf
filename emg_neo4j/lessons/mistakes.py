"""Lessons from mistakes that gave no error: an action too many, a wrong argument, or an action too few."""

from collections.abc import Sequence

from emg_neo4j.lessons.cases import Cases
from emg_neo4j.lessons.drafts import Draft, covered, worth_telling
from emg_neo4j.lessons.phrasing import circumstance
from emg_neo4j.lessons.search import Rule, Standard, likely_state, separate
from emg_neo4j.lessons.topics import is_phrase
from emg_neo4j.lessons.values import Finding

# A value that the tool accepted was in the right form. No environment refuses a thing for not being the task's.
_FIRM = Standard(precision=0.85, margin=1, ignored="of the form", favoured="named in the task")
# Any step of a failed run is a suspect, so it takes more to convict one.
_SPECULATIVE = Standard(precision=0.95, margin=3, ignored="of the form", circumstances=1)
# Among the tasks that use an action, the share in which leaving it out must have been the mistake.
_LEAST_OMITTED = 0.1
# Another task's success rightly has actions that this task never needed.
_LEAST_OMITTED_SPECULATIVELY = 1 / 3


def risk_draft(cases: Cases, findings: Sequence[Finding]) -> Draft | None:
    firm = [finding for finding in findings if not finding.speculative]
    bad, blamed, good = cases.at(findings) & cases.accepted, cases.at(firm) & cases.accepted, cases.succeeded
    if not good:
        # Without this, an action that is only hard to get right would be taken for a forbidden one.
        if not firm or not cases.recurs(firm) or 2 * cases.tasks(blamed) <= cases.tasks(cases.accepted):
            return None
        text = f"`{cases.pattern}` made runs fail, and no successful run used it. Check that it is allowed."
        return Draft(text, firm, [Rule((), blamed, 0)])
    firmly, speculatively = _FIRM, _SPECULATIVE
    if is_phrase(cases.all[0].step.action):
        # So much is true of a text action that three clauses can fence off any few steps.
        firmly, speculatively = (each._replace(clauses=2, circumstances=1) for each in (_FIRM, _SPECULATIVE))
    rules = separate(cases, blamed, good, firmly) or separate(cases, bad, good, speculatively)
    if rules:
        text = f"Avoid `{cases.pattern}` when {_either(rules, bad)}: it gives no error, but such runs failed."
        return Draft(text, _within(cases, findings, rules), rules, covered(rules) & good)
    if rules := likely_state(cases, blamed, good):
        when = _either(rules, bad)
        text = f"Check that `{cases.pattern}` is allowed when {when}: it gives no error, but only failed runs did so."
        return Draft(text, _within(cases, findings, rules), rules, speculative=True)
    return None


def argument_draft(cases: Cases, findings: Sequence[Finding]) -> Draft | None:
    bad, good = cases.at(findings) & cases.accepted, cases.succeeded
    if not bad or not cases.recurs(findings):
        return None
    slot = f"`{findings[0].about}`"
    check, why = f"Check {slot} before `{cases.topic}`", "a wrong one gives no error, and runs failed by it"
    if rules := separate(cases, bad, good, _FIRM):
        text = f"{check} when {_either(rules, bad)}: {why}."
        return Draft(text, _within(cases, findings, rules), rules, covered(rules) & good)
    return Draft(f"{check}: {why}.", findings, general=False)


def omission_draft(cases: Cases, findings: Sequence[Finding]) -> Draft | None:
    firm = [finding for finding in findings if not finding.speculative]
    findings, least = (firm, _LEAST_OMITTED) if firm else (findings, _LEAST_OMITTED_SPECULATIVELY)
    if not cases.recurs(findings) or cases.tasks_of(findings) < least * cases.task_count:
        return None
    text = f"Before finishing, check whether the task needs `{cases.pattern}`: runs failed by leaving it out."
    return Draft(text, findings, general=False)


def _either(rules: Sequence[Rule], bad: int) -> str:
    return ", or when ".join(map(circumstance, worth_telling(rules, bad)))


def _within(cases: Cases, findings: Sequence[Finding], rules: Sequence[Rule]) -> list[Finding]:
    explained = covered(rules)
    return [finding for finding in findings if cases.at([finding]) & explained]
