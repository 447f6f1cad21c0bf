import math
import random

import pytest

from emg_neo4j.strategies.weights import NO_GUIDANCE, Route, gradient, probabilities, routes_of, weight_changes


def test_relevance_sums_over_routes_and_no_guidance_is_an_option():
    routes = [
        Route("a", 0.5, "p", 2.0, "m", 1.0),
        Route("b", 1.0, "p", 1.0, "m", 1.0),
        Route("b", 1.0, "q", 1, "n", -1),
    ]
    total = math.e**2 + math.e**-1 + 1
    assert probabilities(routes) == pytest.approx({"m": math.e**2 / total, "n": 1 / math.e / total, "none": 1 / total})


@pytest.mark.parametrize("seed", range(20))
def test_the_gradient_agrees_with_finite_differences(seed):
    rng = random.Random(seed)
    supports = {f"p{path}": [(f"m{m}", rng.gauss(0, 1)) for m in rng.sample(range(6), 3)] for path in range(5)}
    tasks = [
        (f"t{task}", rng.random(), [(p, rng.gauss(0, 1)) for p in rng.sample(sorted(supports), 2)]) for task in "abc"
    ]

    def routes(learned):
        rows = ((task, near, [[p, w, *end] for p, w in paths for end in supports[p]]) for task, near, paths in tasks)
        return [route for row in rows for route in routes_of(*row, learned)]

    served = rng.sample(sorted({route.strategy for route in routes({})}), 1 + seed % 3)

    def objective(learned):
        return sum(math.log(probabilities(routes(learned))[each]) for each in served) / len(served)

    names = {name for each in routes({}) for name in (f"{each.task}-{each.path}", f"{each.path}-{each.strategy}")}
    numeric = {name: (objective({name: 1e-6}) - objective({name: -1e-6})) / 2e-6 for name in names}
    assert gradient(routes({}), served) == pytest.approx(numeric, abs=1e-7)


def test_a_lone_strategy_has_a_gradient_in_the_direction_of_its_gain():
    stored = [["p", 0.15, "m", 2.0]]
    routes = list(routes_of("t", 0.9, stored, {}))
    worse, same, better = (
        probabilities(list(routes_of("t", 0.9, stored, weight_changes(routes, ["m"], gain)))) for gain in (-1, 0, 1)
    )
    assert worse["m"] < same["m"] < better["m"]
    assert worse["m"] < worse[NO_GUIDANCE]


def test_large_weights_neither_overflow_nor_take_large_steps():
    routes = [Route("t", 1.0, "p", 900.0, "m", 900.0), Route("t", 1.0, "q", 1.0, "n", 1.0)]
    assert probabilities(routes)["m"] == 1
    assert max(map(abs, weight_changes(routes, ["n"], 1.0).values())) < 0.01
