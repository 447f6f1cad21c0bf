"""Lessons from successes alone: what they always do before an action."""

from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from emg_neo4j.corrections.effects import odds_from_name
from emg_neo4j.lessons.cases import Cases
from emg_neo4j.lessons.conditions import Clause
from emg_neo4j.lessons.drafts import Draft, covered
from emg_neo4j.lessons.phrasing import listed
from emg_neo4j.lessons.search import Rule
from emg_neo4j.lessons.situations import AGREED
from emg_neo4j.lessons.values import Finding
from emg_neo4j.slots import SHARED_BY
from emg_neo4j.trajectory import REPLY

_SHARE = 0.95
_MOST_PARTS = 3


class _Precursor(NamedTuple):
    rank: int  # the lower, the more it says
    tool: str
    text: str
    breach: Rule


def habit_draft(cases: Cases, findings: Sequence[Finding], stated: Set[str]) -> Draft | None:
    """`stated` are the actions that another lesson on the topic already says must come first."""
    good = cases.succeeded
    # Before a mere look, what comes first does not matter enough to say.
    if cases.tasks(good) < SHARED_BY or odds_from_name(cases.among(good)[0].step.action) < 0:
        return None
    by_tool: dict[str, _Precursor] = {}
    for precursor in sorted(_precursors(cases)):
        if precursor.tool != cases.topic and precursor.tool not in stated:
            by_tool.setdefault(precursor.tool, precursor)
    # What merely came earlier is often there by chance, so it is told only if there is little else.
    parts = [part for number, part in enumerate(by_tool.values()) if number < _MOST_PARTS - (part.rank == 2)]
    if not parts:
        return None
    # A habit gives cautions only if runs have broken it, and those runs failed.
    rules = [
        part.breach
        for part in parts
        if part.rank < 2 and cases.tasks(part.breach.cases & cases.accepted) > 3 * cases.tasks(part.breach.cases & good)
    ]
    text = f"Before `{cases.pattern}`, {listed([part.text for part in parts])}."
    exceptions = covered([part.breach for part in parts]) & good
    return Draft(text, findings, rules, exceptions, [part.tool for part in parts])


def _precursors(cases: Cases) -> Iterator[_Precursor]:
    good = cases.succeeded
    for subject, facts in cases.facts.items():
        for fact, holds in facts.items():
            share = (holds & good).bit_count() / good.bit_count()
            if not isinstance(fact, str) or share < _SHARE:
                continue
            tool = fact.partition("`")[2].partition("`")[0]
            breach = Rule((Clause(subject, fact, False),), facts[""] & ~holds, 0)
            if fact.startswith("one that was given to"):
                yield _Precursor(0, tool, f"call `{tool}` for the same {subject}", breach)
            elif fact.startswith("the <target> of the last"):
                yield _Precursor(0, tool, f"do `{tool} {subject}`", breach)
            elif fact == AGREED:
                yield _Precursor(1, REPLY, "get the user's go-ahead", breach)
            elif fact.startswith("preceded by") and share == 1 and cases.all[0].step.action.tool:
                yield _Precursor(2, tool, f"call `{tool}`", breach)
