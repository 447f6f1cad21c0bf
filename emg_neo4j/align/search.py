"""The order in which the methods are tried. Each stops once the best mapping is proven shortest.

Every budget is a count that follows from the graphs alone, so a result never depends on the clock.
"""

import numpy as np

from emg_neo4j.align.best import Best, assign
from emg_neo4j.align.growth import grow
from emg_neo4j.align.objective import Floats, Indices, Objective
from emg_neo4j.align.relaxation import Relaxation
from emg_neo4j.align.swaps import descend, walk
from emg_neo4j.align.transport import transport


def search(objective: Objective) -> Best:
    best = Best(objective)
    if not best.proven:
        _reassign(best, best.columns, objective.linear + objective.stars / 2, steps=1)
    if not best.proven:
        plan = _anneal(best)
        if not best.proven:
            _explore(best, plan)
    return best


def _passes(objective: Objective, budget: float, most: int) -> int:
    """How many passes over every cell and every pair of arcs the budget pays for."""
    return min(most, int(budget / (objective.linear.size + objective.pair_weights.size)))


def _reassign(best: Best, columns: Indices, guide: Floats, steps: int = 2) -> None:
    """Offer a mapping, then move all its nodes at once to where their present neighbours suit them best."""
    objective = best.objective
    gain = best.offer(columns)
    for _ in range(steps):
        if best.proven:
            return
        columns = assign(guide + objective.pull(objective.plan_of(columns)))
        gain, before = best.offer(columns), gain
        if gain <= before:
            return


def _anneal(best: Best) -> Floats:
    """Cool the relaxation, now and then taking its bound and rounding its plan. Return the last plan."""
    objective = best.objective
    plan = np.full(objective.shape, 1 / objective.shape[1])
    sweeps = _passes(objective, 6e6, most=84)
    if sweeps < 12:
        return plan
    relaxation = Relaxation(objective)
    for sweep in range(1, sweeps + 1):
        plan = relaxation.sweep(max(0.2 * 0.95**sweep, 0.02))
        if sweep % (3 if sweep < 18 else 6):
            continue
        ceiling, before = relaxation.ceiling(), best.most_gain
        best.bound(ceiling)
        if not best.proven:
            # Growing is the slower way to round, and pays once the plan has settled.
            settled = sweep % 12 == 0
            columns = (
                grow(objective, 3 * plan) if settled else assign(objective.linear + objective.pull(plan))
            )
            _reassign(best, columns, ceiling)
        if best.proven or (sweep >= 24 and before - best.most_gain < 0.01):
            break
    return plan


def _explore(best: Best, plan: Floats) -> None:
    """Transport from the plan and from seeded starts, then search by swaps around what that finds."""
    objective = best.objective
    n, m = objective.shape
    random = np.random.default_rng(0)
    _reassign(best, grow(objective, objective.stars / 4), objective.linear, steps=1)
    steps = max(_passes(objective, 8e6, most=10), 2)
    starts = []
    for _ in range(max(_passes(objective, 2e5, most=4), 1)):
        if best.proven:
            return
        plan = transport(best, plan, steps)
        starts.append(grow(objective, 2 * plan))
        best.offer(starts[-1])
        plan = random.random((n, m)) ** 4
        plan /= plan.sum(1, keepdims=True)

    # Swaps do most for small graphs, and where the bound leaves most room.
    swaps = int(min(1.6e6 * (best.most_gain - best.exact_gain) / m, 1.5e6) / m**2)
    steps = min(swaps, 5 * m)
    if steps and not best.proven:
        walkers = min(swaps // steps, 32)
        # Noise outweighs the labels, but not the fixed pairs.
        starts += [assign(objective.linear + 10 * random.random((n, m))) for _ in range(walkers)]
        walk(best, [best.columns, *starts][:walkers], steps, random)


def break_ties(best: Best) -> None:
    """Look among the mappings of the same cost for one that pairs more equal, then more similar, nodes."""
    objective = best.objective
    descend(best, min(objective.shape[0], 4_000_000 // objective.shape[1] ** 2))
