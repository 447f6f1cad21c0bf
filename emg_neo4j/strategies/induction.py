"""From the tallies of all moves to strategies.

Each move creates a strategy, updates one or is skipped. They take their turns in the order of their evidence, not of
their arrival, so the same runs always give the same strategies.
"""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from pydantic import Field

from emg_neo4j.lessons import Lesson
from emg_neo4j.strategies.machine import Machine, action_name
from emg_neo4j.strategies.principles import ENOUGH, Level, Principle, Source, principle_of, text_of
from emg_neo4j.strategies.votes import Tally
from emg_neo4j.trajectory import Frozen

CROWDED = 30  # strategies
LONGEST_TEXT = 220  # characters, so that three strategies take about 200 tokens

_PRIORS: dict[Level, float] = {"high": 2.0, "medium": 1.5, "low": 1.0}
_SPECULATIVE_PRIOR = 0.4
_YOUNG = 5  # until a move has this many tasks on one side, a single task is evidence enough
_PRINCIPLES = 4
_RELATED_LESSONS = 2


class Strategy(Frozen):
    id: str = Field(title="Strategy")
    name: str = Field(title="Caption")
    text: str = Field(title="Text")
    summary: str = Field(title="Summary")
    principles: tuple[str, ...] = Field(title="Principles")
    confidences: tuple[float, ...] = Field(title="Confidence Of Each Principle")
    errors: tuple[str, ...] = Field(title="Errors To Avoid")
    uncertainty: str = Field(title="Uncertainty")
    source: Source = Field(title="Drawn From")
    confidence: float = Field(title="Confidence")
    level: Level = Field(title="Confidence Level")
    speculative: bool = Field(title="Speculative")
    support: int = Field(title="Evidence Count")
    supporting: tuple[str, ...] = Field(title="Supporting Runs")
    topic: str = Field(title="Topic", description="The tool or verb that it advises or warns of, if any.")
    if_needed: bool = Field(title="Only For Tasks That Need Its Topic")
    tools: tuple[str, ...] = Field(title="Tools")
    lessons: tuple[str, ...] = Field(title="Lessons That It States")
    merged: tuple[str, ...] = Field(title="Strategies Merged Into It")
    moves: tuple[str, ...] = Field(title="Moves", description="A path that makes one of them supports it.")
    prior: float = Field(title="Prior Weight", description="Coarse, so that a new run seldom changes it.")


class Decision(NamedTuple):
    decision: Literal["create", "update", "skip"]
    reason: str
    strategy: str | None = None


def induce(
    tallies: Sequence[Tally], machines: Mapping[str, Machine], lessons: Sequence[Lesson] = ()
) -> tuple[list[Strategy], dict[str, Decision]]:
    """The strategies, in the order of their turns, and what was decided of each move."""
    most = max((count for tally in tallies for count in tally.counts.values()), default=0)
    least = min(ENOUGH, 1 + most // _YOUNG)
    decisions: dict[str, Decision] = {}
    principles = []
    for tally in tallies:
        found = principle_of(tally, machines[tally.machine], lessons, least)
        if isinstance(found, str):
            decisions[tally.id] = Decision("skip", found)
        else:
            principles.append(found)
    advised = set()
    groups: dict[str, list[Principle]] = {}
    for principle in sorted(principles, key=lambda each: each.rank):
        tally = principle.tally
        if principle.warns and (tally.machine, tally.after, tally.then) in advised:
            decision = Decision("skip", "advice on what to do instead already covers it")
        else:
            decision = _decide(principle, groups)
        if decision.strategy:
            groups.setdefault(decision.strategy, []).append(principle)
            advised.add((tally.machine, tally.after, principle.error))
        decisions[tally.id] = decision
    return [_strategy(group) for group in groups.values()], decisions


def _decide(principle: Principle, groups: Mapping[str, list[Principle]]) -> Decision:
    own = principle.strategy
    if own in groups:
        if _fits(principle, groups[own]):
            return Decision("update", "it gives the same advice for another situation", own)
        return Decision("skip", "a strategy already gives this advice, on better evidence")
    if len(groups) < CROWDED:
        return Decision("create", "no strategy gives this advice yet", own)
    for strategy, group in reversed(list(groups.items())):
        if group[0].level != "high" and _is_akin(principle, group[0]) and _fits(principle, group):
            return Decision("update", f"there are {CROWDED} strategies, and this one is not yet sure", strategy)
    if principle.level == "high":
        return Decision("create", f"there are {CROWDED} strategies, but it is sure and fits none of them", own)
    return Decision("skip", f"there are {CROWDED} strategies, and it is too weak to add another")


def _is_akin(one: Principle, other: Principle) -> bool:
    return one.machine is other.machine and (one.tally.after == other.tally.after or one.tally.then == other.tally.then)


def _fits(principle: Principle, group: list[Principle]) -> bool:
    """A guess is never mixed in with what the runs have shown."""
    is_as_sound = (principle.source == "similar tasks") == (group[0].source == "similar tasks")
    return is_as_sound and len(group) < _PRINCIPLES and len(text_of([*group, principle])) <= LONGEST_TEXT


def _strategy(group: list[Principle]) -> Strategy:
    lead = group[0]
    speculative = lead.source == "similar tasks"
    errors = [*(each.error_text for each in group), *(lesson.text for lesson in lead.related[:_RELATED_LESSONS])]
    return Strategy(
        id=lead.strategy,
        name=lead.summary.replace("`", ""),
        text=text_of(group),
        summary=f"{lead.summary}.",
        principles=tuple(each.text for each in group),
        confidences=tuple(each.confidence for each in group),
        errors=tuple(filter(None, errors)),
        uncertainty=lead.uncertainty,
        source=lead.source,
        confidence=lead.confidence,
        level=lead.level,
        speculative=speculative,
        support=lead.support,
        supporting=tuple(lead.tally.samples[lead.side]),
        topic=action_name(lead.tally.then),
        if_needed=not lead.warns or lead.machine.state(lead.tally.then).passing,
        tools=tuple(sorted({tool for each in group for tool in each.tools})),
        lessons=tuple(sorted({lesson.id for each in group if (lesson := each.condition)})),
        merged=tuple(sorted({each.strategy for each in group} - {lead.strategy})),
        moves=tuple(sorted(each.tally.id for each in group)),
        prior=_SPECULATIVE_PRIOR if speculative else _PRIORS[lead.level],
    )
