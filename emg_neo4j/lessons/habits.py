"""Lessons from successes alone: what they always do before an action."""

from collections.abc import Iterator, Sequence

from emg_neo4j.corrections.effects import odds_from_name
from emg_neo4j.lessons.cases import Cases
from emg_neo4j.lessons.drafts import Draft
from emg_neo4j.lessons.situations import AGREED
from emg_neo4j.lessons.values import Finding
from emg_neo4j.slots import SHARED_BY

_SHARE = 0.95
_MOST_PARTS = 3


def habit_draft(cases: Cases, findings: Sequence[Finding]) -> Draft | None:
    good = cases.succeeded
    # Before a mere look, what comes first does not matter enough to say.
    if cases.tasks(good) < SHARED_BY or odds_from_name(cases.among(good)[0].step.action) < 0:
        return None
    parts: dict[str, tuple[str, int]] = {}
    for _, tool, advice, holds in sorted(_precursors(cases)):
        if tool != cases.topic and len(parts) < _MOST_PARTS:
            parts.setdefault(tool, (advice, holds))
    if not parts:
        return None
    exceptions = 0
    for _, holds in parts.values():
        exceptions |= good & ~holds
    advice = " and ".join(advice for advice, _ in parts.values())
    text = f"Before `{cases.pattern}`, {advice}, as successful runs do."
    return Draft(text, findings, against=exceptions, tools=list(parts))


def _precursors(cases: Cases) -> Iterator[tuple[int, str, str, int]]:
    """What nearly always came first: a rank, the tool, the advice, and the cases in which it did."""
    good = cases.succeeded
    for subject, facts in cases.facts.items():
        for fact, holds in facts.items():
            if not isinstance(fact, str) or (holds & good).bit_count() < _SHARE * good.bit_count():
                continue
            tool = fact.partition("`")[2].partition("`")[0]
            if fact.startswith("one that was given to"):
                yield 0, tool, f"call `{tool}` for the same {subject}", holds
            elif fact.startswith("the <target> of the last"):
                yield 0, tool, f"`{tool} {subject}`", holds
            elif fact == AGREED:
                yield 1, "", "get the user's go-ahead", holds
            elif fact.startswith("preceded by") and cases.all[0].step.action.tool:
                yield 2, tool, f"call `{tool}`", holds
