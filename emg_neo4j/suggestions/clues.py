"""Choosing between the branches of a task, by the evidence that tells the examples' choices apart."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from emg_neo4j.graph.phrases import LONGEST_RESULT, lines_of
from emg_neo4j.wording import Words

Branch = frozenset[str]  # the words of the task that a choice names
Case = tuple[frozenset[str], Branch, float]  # an example's clues, its choice and its weight

_NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?![\w])")
_RECENT = 6  # results
_MOST_LIMITS = 4  # numbers of the task
_LEAST_LIFT = 0.65


def clues_of(task: Words, results: Sequence[tuple[str, str]]) -> frozenset[str]:
    """What the task says, what is new in the latest result of each verb, and how their numbers compare."""
    clues = {f"task {word}" for word in task.content}
    limits = [float(word) for word in task.folded if _NUMBER.fullmatch(word)][:_MOST_LIMITS]
    for verb, result in dict(results[-_RECENT:]).items():
        earlier = next((text for other, text in reversed(results) if other == verb and text != result), "")
        clues.update(_changes(result, earlier))
        if (number := _last_number(result)) is not None:
            clues.update(f"# {verb} {place} {number > limit}" for place, limit in enumerate(limits))
            if (before := _last_number(earlier)) is not None:
                clues.add(f"# {verb} rose {number > before}")
    return frozenset(clues)


def branch_for(live: frozenset[str], cases: tuple[Case, ...]) -> Branch | None:
    """The branch that the live clues point to, if some clue sorts the weighted cases into their branches."""
    best, chosen = (_LEAST_LIFT, False, False, ""), None
    for lift, clue, branch, otherwise in _telling_clues(cases):
        pointed = branch if clue in live else otherwise
        if pointed is not None and (rank := (lift, clue.startswith("#"), clue in live, clue)) > best:
            best, chosen = rank, pointed
    return chosen


@lru_cache(maxsize=64)
def _telling_clues(cases: tuple[Case, ...]) -> list[tuple[float, str, Branch, Branch | None]]:
    """Each with its lift, the branch that it points to, and the one that its absence does if there are only two."""
    totals: dict[Branch, float] = defaultdict(float)
    having: dict[Branch, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for clues, branch, weight in cases:
        totals[branch] += weight
        for clue in clues:
            having[branch][clue] += weight
    telling = []
    for branch, weights in list(having.items()):
        others = [other for other in totals if other != branch]
        for clue, weight in weights.items():
            # The share of the branch's cases that have the clue, less the share of the other cases.
            elsewhere = sum(having[other].get(clue, 0) for other in others) / sum(totals[other] for other in others)
            if (lift := round(weight / totals[branch] - elsewhere, 6)) >= _LEAST_LIFT:
                telling.append((lift, clue, branch, others[0] if len(others) == 1 else None))
    return telling


@lru_cache(maxsize=4096)
def _changes(result: str, earlier: str) -> frozenset[str]:
    """The last words of each new line, which is where a state is told: "a bulb, which is on"."""
    lines = set(lines_of(result)).difference(lines_of(earlier))
    return frozenset(" ".join(line[-size:]) for line in lines for size in (1, 2, 4))


@lru_cache(maxsize=4096)
def _last_number(result: str) -> float | None:
    numbers = _NUMBER.findall(result[:LONGEST_RESULT])
    return float(numbers[-1]) if numbers else None
