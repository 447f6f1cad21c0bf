"""A lesson in the making, and what the makers of every kind of lesson share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

from emg_neo4j.lessons.conditions import Condition
from emg_neo4j.lessons.search import Rule
from emg_neo4j.lessons.values import Finding

_TOLD_SHARE = 0.1


@dataclass(frozen=True)
class Draft:
    text: str
    findings: Sequence[Finding]  # those that support it
    rules: Sequence[Rule] = ()
    against: int = 0  # the cases that contradict it
    tools: Sequence[str] = ()  # those that it names, besides its topic and its conditions
    general: bool = True  # False if it cannot say when it applies, and so suits only similar tasks


def covered(rules: Sequence[Rule]) -> int:
    return reduce(or_, (rule.cases for rule in rules), 0)


def worth_telling(rules: Sequence[Rule], bad: int) -> list[Condition]:
    """The conditions for a lesson's text. Those that explain little more are left to `check`."""
    gains = ((rule.cases & bad & ~covered(rules[:number])).bit_count() for number, rule in enumerate(rules))
    least = _TOLD_SHARE * (covered(rules) & bad).bit_count()
    return [rule.condition for rule, gain in zip(rules, gains, strict=True) if gain >= least]
