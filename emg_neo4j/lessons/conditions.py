"""Conditions are sentences about a situation, so the text that a person reads is the rule that runs."""

import re
from typing import NamedTuple

from emg_neo4j.lessons.situations import OBSERVATION, PAST, Situation

ALWAYS = "always"
_AND = " and "
_CLAUSE = re.compile(r"(.+?) is (not )?(.+?)(?: and (?=the |[<`])|$)")
_ABOVE = re.compile(r"above (-?[\d.]+)")


class Clause(NamedTuple):
    """For example "<target> is not named in the last observation"."""

    subject: str
    fact: str
    true: bool = True
    limit: float | None = None  # the number in a fact such as "above 30"

    def holds(self, situation: Situation) -> bool:
        known = situation.get(self.subject)
        if isinstance(known, float):
            return self.limit is not None and (known > self.limit) == self.true
        return known is not None and self.limit is None and (self.fact in known) == self.true

    @property
    def is_circumstantial(self) -> bool:
        """Whether it is about what merely surrounds the action, which often stands in for a plainer cause."""
        return self.subject.startswith((OBSERVATION, PAST, "the <target> of"))

    @property
    def is_a_state(self) -> bool:
        """Whether it is about a choice or a flag in the record that an argument names, such as an order's status."""
        return self.limit is None and self.subject.startswith("the `") and "` of `" in self.subject

    def __str__(self) -> str:
        return f"{self.subject} is {'' if self.true else 'not '}{self.fact}"


Condition = tuple[Clause, ...]


def spell(condition: Condition) -> str:
    return _AND.join(map(str, condition)) or ALWAYS


def parse(text: str) -> Condition | None:
    """The condition that `spell` wrote as this text, or None if it is some other text."""
    clauses = []
    for subject, negation, fact in _CLAUSE.findall(text):
        above = _ABOVE.fullmatch(fact)
        clauses.append(Clause(subject, fact, not negation, float(above[1]) if above else None))
    return tuple(clauses) if spell(tuple(clauses)) == text else None
