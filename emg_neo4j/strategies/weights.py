"""Which strategy to serve, and how a reward changes that.

The relevance of strategy m to a query q is rho(m) = sum of sim(q, task) * w(task -> path) * w(path -> m) over its
routes, and p = softmax(rho). A weight is its prior plus what feedback has added under the name "<from>-<to>".
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

NEIGHBOURS = 8
NO_GUIDANCE = "none"
LEARNING_RATE = 0.1


class Route(NamedTuple):
    task: str
    similarity: float
    path: str
    follows: float
    strategy: str
    supports: float


def routes_of(
    task: str, similarity: float, stored: Iterable[Sequence[Any]], learned: Mapping[str, float]
) -> Iterator[Route]:
    """A task's routes, from its rows of [path, prior, strategy, prior]."""
    for path, follows, strategy, supports in sorted(map(tuple, stored)):
        follows += learned.get(f"{task}-{path}", 0)
        yield Route(task, similarity, path, follows, strategy, supports + learned.get(f"{path}-{strategy}", 0))


def probabilities(routes: Sequence[Route], learned: Mapping[str, float]) -> dict[str, float]:
    """The chance of each strategy, and of NO_GUIDANCE."""
    relevance: dict[str, float] = defaultdict(float, {NO_GUIDANCE: 0.0})
    for route in routes:
        relevance[route.strategy] += route.similarity * route.follows * route.supports
    peak = max(relevance.values())
    odds = {option: math.exp(value - peak) for option, value in relevance.items()}
    total = math.fsum(odds.values())
    return {option: value / total for option, value in odds.items()}


def weight_changes(
    routes: Sequence[Route], served: Sequence[str], gain: float, learned: Mapping[str, float]
) -> dict[str, float]:
    """rate * gain * the gradient of log p, averaged over the strategies that were served."""
    chances = probabilities(routes, learned)
    changes: dict[str, float] = defaultdict(float)
    for route in routes if served else ():
        slope = LEARNING_RATE * gain * ((route.strategy in served) / len(served) - chances[route.strategy])
        changes[f"{route.task}-{route.path}"] += slope * route.similarity * route.supports
        changes[f"{route.path}-{route.strategy}"] += slope * route.similarity * route.follows
    return dict(changes)
