"""Which strategy to serve, and how a reward changes that.

The relevance of strategy m to a query q is rho(m) = sum of sim(q, task) * w(task -> path) * w(path -> m) over its
routes, and p = softmax(rho). A weight is its prior plus what feedback has added under the name "<from>-<to>".

One more option, NO_GUIDANCE, has a relevance of 0. Without it a lone strategy would have p = 1 and no gradient,
however much harm it did.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

NEIGHBOURS = 8
NO_GUIDANCE = "none"
LEARNING_RATE = 0.3
LONGEST_STEP = 2.0  # in log p, for a gain of 1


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
        supports += learned.get(f"{path}-{strategy}", 0)
        yield Route(task, similarity, path, follows, strategy, supports)


def probabilities(routes: Sequence[Route]) -> dict[str, float]:
    """The chance of each strategy, and of NO_GUIDANCE."""
    relevance = _relevance(routes)
    peak = max(relevance.values())
    odds = {option: math.exp(value - peak) for option, value in relevance.items()}
    total = math.fsum(odds.values())
    return {option: value / total for option, value in odds.items()}


def raised(routes: Sequence[Route], untrained: Sequence[Route]) -> set[str]:
    """The strategies that feedback has made more relevant than their priors do."""
    before = _relevance(untrained)
    return {strategy for strategy, relevance in _relevance(routes).items() if relevance > before[strategy]}


def _relevance(routes: Sequence[Route]) -> dict[str, float]:
    relevance: dict[str, float] = defaultdict(float, {NO_GUIDANCE: 0.0})
    for route in routes:
        relevance[route.strategy] += route.similarity * route.follows * route.supports
    return relevance


def gradient(routes: Sequence[Route], served: Sequence[str]) -> dict[str, float]:
    """The gradient of log p, averaged over the strategies that were served, by the name of each weight."""
    chances = probabilities(routes)
    slopes: dict[str, float] = defaultdict(float)
    for route in routes:
        factor = ((route.strategy in served) / len(served) - chances[route.strategy]) * route.similarity
        slopes[f"{route.task}-{route.path}"] += factor * route.supports
        slopes[f"{route.path}-{route.strategy}"] += factor * route.follows
    return dict(slopes)


def weight_changes(routes: Sequence[Route], served: Sequence[str], gain: float) -> dict[str, float]:
    """One step of REINFORCE: rate * gain * the gradient of log p.

    Relevance is a product of weights, and a path that many tasks share counts many times. So at a fixed rate the
    steps would grow with the weights, and one lucky run could settle a choice for good. The rate is cut to prevent it.
    """
    if not (served and gain):
        return {}
    slopes = gradient(routes, served)
    steepness = math.fsum(slope**2 for slope in slopes.values())
    rate = LEARNING_RATE / max(1.0, LEARNING_RATE * steepness / LONGEST_STEP)
    return {name: rate * gain * slope for name, slope in slopes.items()}
