"""Finding the conditions that separate bad steps from good ones, as far as the evidence bears."""

import math
from functools import reduce
from operator import and_
from typing import NamedTuple

from emg_neo4j.lessons.cases import Candidate, Cases
from emg_neo4j.lessons.conditions import Condition

_MOST_CONDITIONS = 4
_MOST_CLAUSES = 3
_BEAM = 6
_MOST_TESTED = 24
# A further condition must be worth the reader's time: it explains at least this share of the bad steps.
_LEAST_SHARE = 0.02
_FAVOUR = 0.9  # nats
_HINT = 2.5  # nats: a split that chance gives one time in twelve


class Standard(NamedTuple):
    precision: float  # the least share of bad steps among those that a condition covers
    margin: float  # the evidence, in nats, that a condition needs beyond the cost of its clauses
    ignored: str | tuple[()] = ()  # how the facts start that cannot be the cause
    favoured: str = ""  # a fact that is likelier to be the cause here than in other kinds of lesson
    clauses: int = _MOST_CLAUSES
    circumstances: int = _MOST_CLAUSES  # the most clauses of a condition that may be about what surrounds the action


class Rule(NamedTuple):
    condition: Condition
    cases: int
    cost: float
    parts: tuple[Candidate, ...] = ()


def separate(cases: Cases, bad: int, good: int, standard: Standard) -> list[Rule]:
    """Conditions that between them cover most of `bad` and next to none of `good`, the widest first."""
    rules: list[Rule] = []
    left = bad
    while good and left.bit_count() > 1 and len(rules) < _MOST_CONDITIONS:
        least = max(2, math.ceil(_LEAST_SHARE * bad.bit_count()))
        useful = [
            each._replace(cost=each.cost - _FAVOUR) if each.clause.fact == standard.favoured else each
            for each in cases.candidates
            if (each.cases & left).bit_count() >= least and not each.clause.fact.startswith(standard.ignored)
        ]
        # Circumstances are the last resort.
        plain = [each for each in useful if not each.clause.is_circumstantial]
        ranked = (
            rule
            for among in ([plain, useful] if len(plain) < len(useful) else [useful])
            for rule in _precise_rules(among, left, good, standard, least)[:_MOST_TESTED]
        )
        rule = next((rule for rule in ranked if _is_significant(cases, rule, left, good, standard)), None)
        if rule is None:
            break
        rules.append(rule)
        left &= ~rule.cases
    return rules


def plain_cause(cases: Cases, bad: int, good: int) -> list[Rule]:
    """The one likely clause that holds of every bad step and no good one: all that a few steps can show."""
    too_few = bad.bit_count() < 2 or max(bad.bit_count(), good.bit_count()) < 3
    if too_few or cases.tasks(bad) < min(2, cases.task_count - 1):
        return []
    fits = (each for each in cases.candidates if each.cases & (bad | good) == bad and each.cost < 2)
    return [Rule((each.clause,), each.cases, each.cost) for each in fits][:1]


def likely_state(cases: Cases, bad: int, good: int) -> list[Rule]:
    """The state of the record acted on that most tasks with a bad step share, and that no good step had.

    Policies turn on such states, so it is worth telling on evidence that would not prove another condition.
    """
    states = [each for each in cases.candidates if each.clause.is_a_state and each.clause.true and each.cases & bad]
    bad_tasks, good_tasks = cases.tasks(bad), cases.tasks(good)

    def is_likely(rule: Rule) -> bool:
        hits = cases.tasks(rule.cases & bad)
        return hits >= max(3, bad_tasks / 2) and _surprise(hits, 0, bad_tasks, good_tasks) >= _HINT

    likely = filter(
        is_likely,
        _precise_rules(states, bad, good, Standard(precision=1, margin=0, clauses=2), least=3) if good else (),
    )
    return sorted(likely, key=lambda rule: (-cases.tasks(rule.cases & bad), len(rule.condition)))[:1]


def _precise_rules(useful: list[Candidate], bad: int, good: int, standard: Standard, least: int) -> list[Rule]:
    """A beam search over conjunctions. The best come first."""
    all_bad, all_good = bad.bit_count(), good.bit_count()
    precise: list[tuple[float, Rule]] = []
    beam = [Rule((), bad | good, 0)]
    for _ in range(standard.clauses):
        wider: dict[int, tuple[float, Rule]] = {}
        for rule in beam:
            before = (rule.cases & good).bit_count()
            for part in useful:
                cost, clause, holds = part
                covered = rule.cases & holds
                hits, misses = (covered & bad).bit_count(), (covered & good).bit_count()
                if hits < least or misses == before or hits * all_good <= misses * all_bad:
                    continue
                longer = Rule((*rule.condition, clause), covered, rule.cost + cost, (*rule.parts, part))
                # Among many steps, a few more covered must not outweigh a plainer condition.
                score = _surprise(hits, misses, all_bad, all_good) - longer.cost * (1 + all_bad / 40)
                if hits >= standard.precision * (hits + misses):
                    precise.append((-score, longer))
                if misses and (covered not in wider or -score < wider[covered][0]):
                    wider[covered] = (-score, longer)
        beam = [rule for _, rule in sorted(wider.values())[:_BEAM]]
    return [rule for _, rule in sorted(precise)]


def _is_significant(cases: Cases, rule: Rule, bad: int, good: int, standard: Standard) -> bool:
    """Counted in tasks, because the steps and runs of one task are much the same evidence over again."""
    hits, misses = cases.tasks(rule.cases & bad), cases.tasks(rule.cases & good)

    def surprise(among: int) -> float:
        return _surprise(hits, misses, cases.tasks(among & bad), cases.tasks(among & good))

    if sum(clause.is_circumstantial for clause in rule.condition) > standard.circumstances:
        return False
    # "Anything but a mug or a cup" only lists the exceptions that happened to occur.
    if sum(clause.fact.startswith('a "') and not clause.true for clause in rule.condition) > 1:
        return False
    if hits < 2 or hits <= 2 * misses or surprise(-1) < rule.cost + standard.margin:
        return False
    # Each clause must earn its place, or it only steps round a few good cases by chance.
    return all(
        surprise(reduce(and_, (other.cases for other in rule.parts if other is not part), -1)) >= part.cost
        for part in rule.parts
    )


def _surprise(hits: int, misses: int, bad: int, good: int) -> float:
    """Minus the log of the chance that so many cases, drawn at random, would split this way."""
    return _ways(bad + good, hits + misses) - _ways(bad, hits) - _ways(good, misses)


def _ways(total: int, chosen: int) -> float:
    return math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)
