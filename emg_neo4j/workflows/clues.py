"""Choosing between the branches of a task, by the evidence that tells the examples' choices apart."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import TypeVar

from emg_neo4j.wording import Words
from emg_neo4j.workflows.script import LONGEST_RESULT, lines_of

Branch = TypeVar("Branch", bound=Hashable)

_NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?![\w])")
_RECENT = 6  # results
_PURITY = 0.85


def clues_of(task: Words, results: Sequence[tuple[str, str]]) -> frozenset[str]:
    """What the task and the latest result of each verb say, and how their numbers compare."""
    recent = results[-_RECENT:]
    clues = {f"task {word}" for word in task.content}
    limits = [float(word) for word in task.folded if _NUMBER.fullmatch(word)][:4]
    for verb, result in dict(recent).items():
        clues.update(_endings(result))
        if (number := _last_number(result)) is not None:
            clues.update(f"# {verb} {place} {number > limit}" for place, limit in enumerate(limits))
            earlier = (_last_number(text) for other, text in reversed(results) if other == verb and text != result)
            if (before := next(earlier, None)) is not None:
                clues.add(f"# {verb} rose {number > before}")
    return frozenset(clues)


def branch_for(live: frozenset[str], cases: Sequence[tuple[frozenset[str], Branch, float]]) -> Branch | None:
    """The branch that the live clues point to, if some clue sorts the weighted cases into their branches."""
    totals: Counter[Branch] = Counter()
    having: dict[str, Counter[Branch]] = {}
    for clues, branch, weight in cases:
        totals[branch] += weight  # type: ignore[assignment]
        for clue in clues & live:
            having.setdefault(clue, Counter())[branch] += weight  # type: ignore[assignment]
    best: tuple[float, bool, str] = (_PURITY, False, "")
    chosen = None
    for clue, weights in having.items():
        branch = max(totals, key=lambda branch: weights[branch])
        # The share of the branch's cases that have the clue, less the share of the other cases.
        others = (weights.total() - weights[branch]) / (totals.total() - totals[branch])
        rank = (round(0.5 + (weights[branch] / totals[branch] - others) / 2, 6), clue.startswith("#"), clue)
        if rank > best:
            best, chosen = rank, branch
    return chosen


@lru_cache(maxsize=4096)
def _endings(result: str) -> frozenset[str]:
    """The last words of each line, which is where a state is told: "a bulb, which is on"."""
    return frozenset(" ".join(line[-size:]) for line in lines_of(result) for size in (1, 2, 4))


@lru_cache(maxsize=4096)
def _last_number(result: str) -> float | None:
    numbers = _NUMBER.findall(result[:LONGEST_RESULT])
    return float(numbers[-1]) if numbers else None
