"""A lesson in the making, and what the makers of every kind of lesson share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

from emg_neo4j.lessons.conditions import spell
from emg_neo4j.lessons.search import Rule
from emg_neo4j.lessons.values import Finding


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


def listed(items: Sequence[str]) -> str:
    """For example "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def either(rules: Sequence[Rule]) -> str:
    return ", or when ".join(spell(rule.condition) for rule in rules)
