"""A lesson in the making, and what the makers of every kind of lesson share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

from emg_neo4j.lessons.conditions import Condition
from emg_neo4j.lessons.search import Rule
from emg_neo4j.lessons.values import Finding

_TOLD_SHARE = 0.1
_TOLD_CLAUSES = 3


@dataclass(frozen=True)
class Draft:
    text: str
    findings: Sequence[Finding]  # those that support it
    rules: Sequence[Rule] = ()
    against: int = 0  # the cases that contradict it
    tools: Sequence[str] = ()  # those that it names, besides its topic and its conditions
    general: bool = True  # False if it cannot say when it applies, and so suits only similar tasks
    speculative: bool = False  # whether its condition is only the likeliest, on evidence too thin to prove it


def covered(rules: Sequence[Rule]) -> int:
    return reduce(or_, (rule.cases for rule in rules), 0)


def worth_telling(rules: Sequence[Rule], bad: int) -> list[Condition]:
    """The conditions for a lesson's text. The rest, which explain little more or are hard to read, are for `check`."""
    least = _TOLD_SHARE * (covered(rules) & bad).bit_count()
    told = [rules[0].condition]
    for number, rule in enumerate(rules[1:], 1):
        is_plain = not any(clause.is_circumstantial for clause in rule.condition)
        has_room = sum(map(len, told)) + len(rule.condition) <= _TOLD_CLAUSES
        if is_plain and has_room and (rule.cases & bad & ~covered(rules[:number])).bit_count() >= least:
            told.append(rule.condition)
    return told
