"""Choosing between the branches of a task, by the evidence that tells the examples' choices apart."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import TypeVar

from emg_neo4j.graph.phrases import LONGEST_RESULT, lines_of
from emg_neo4j.wording import Words

Branch = TypeVar("Branch", bound=Hashable)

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


def branch_for(live: frozenset[str], cases: Sequence[tuple[frozenset[str], Branch, float]]) -> Branch | None:
    """The branch that the live clues point to, if some clue sorts the weighted cases into their branches."""
    totals: dict[Branch, float] = defaultdict(float)
    having: dict[Branch, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for clues, branch, weight in cases:
        totals[branch] += weight
        for clue in clues:
            having[branch][clue] += weight
    best, chosen = (_LEAST_LIFT, False, False, ""), None
    for branch, weights in having.items():
        others = [other for other in totals if other != branch]
        for clue, weight in weights.items():
            # The share of the branch's cases that have the clue, less the share of the other cases.
            lift = weight / totals[branch]
            if round(lift, 6) >= best[0] and (clue in live or len(others) == 1):
                lift -= sum(having[other].get(clue, 0) for other in others) / sum(totals[o] for o in others)
                if (rank := (round(lift, 6), clue.startswith("#"), clue in live, clue)) > best:
                    best, chosen = rank, branch if clue in live else others[0]
    return chosen


@lru_cache(maxsize=4096)
def _changes(result: str, earlier: str) -> frozenset[str]:
    """The last words of each new line, which is where a state is told: "a bulb, which is on"."""
    lines = set(lines_of(result)).difference(lines_of(earlier))
    return frozenset(" ".join(line[-size:]) for line in lines for size in (1, 2, 4))


@lru_cache(maxsize=4096)
def _last_number(result: str) -> float | None:
    numbers = _NUMBER.findall(result[:LONGEST_RESULT])
    return float(numbers[-1]) if numbers else None
