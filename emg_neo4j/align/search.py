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

_MOST_SWEEPS = 84
# The sweeps after which the plan is rounded, and the bound taken. Most pairs are proven early.
_ROUND_AFTER = frozenset((2, 5, *range(12, _MOST_SWEEPS + 1, 6)))
_BOUND_AFTER = _ROUND_AFTER | {8, 15}
_MOST_WALKERS = 32


def search(objective: Objective) -> Best:
    best = Best(objective)
    _reassign(best, best.columns, objective.linear + objective.stars / 2, steps=1)
    if not best.proven:
        plan = _anneal(best)
        if not best.proven:
            _explore(best, plan)
    return best


def break_ties(best: Best) -> None:
    """Look among the mappings of the same cost for one that pairs more equal, then more similar, nodes."""
    objective = best.objective
    n, m = objective.shape
    if objective.affinity is not None:
        best.offer(grow(objective, objective.equal + 0.3 * objective.affinity + objective.stars / 4))
    elif best.equal == objective.most_equal:
        return
    descend(best, min(n, 4_000_000 // m**2))


def _passes(objective: Objective, budget: float, most: int) -> int:
    """How many passes over every cell and every pair of arcs the budget pays for."""
    return min(most, int(budget / (objective.linear.size + objective.pair_weights.size)))


def _reassign(best: Best, columns: Indices, guide: Floats, steps: int = 2) -> None:
    """Offer a mapping, then move all its nodes at once to where their present neighbours suit them best."""
    objective = best.objective
    gain = best.gain if columns is best.columns else best.offer(columns)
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
    sweeps = _passes(objective, 8e6, _MOST_SWEEPS)
    if sweeps < 12:
        # Too few to settle. The labels and stars say more.
        return (objective.plan_of(best.columns) + 1 / objective.shape[1]) / 2
    relaxation = Relaxation(objective)
    for sweep in range(1, sweeps + 1):
        plan = relaxation.sweep(temperature=max(0.25 * 0.94**sweep, 0.02))
        if sweep not in _BOUND_AFTER:
            continue
        ceiling, before = relaxation.ceiling(), best.most_gain
        best.bound(ceiling)
        if not best.proven and sweep in _ROUND_AFTER:
            # Growing is the slower way to round, and pays once the plan has settled.
            columns = assign(objective.linear + objective.pull(plan)) if sweep % 12 else grow(objective, 3 * plan)
            _reassign(best, columns, ceiling)
        if best.proven or (sweep >= 24 and before - best.most_gain < 0.01):
            break
    return plan


def _explore(best: Best, plan: Floats) -> None:
    """Transport from the plan and from seeded starts, then search by swaps around what that finds."""
    objective = best.objective
    n, m = objective.shape
    random = np.random.default_rng(0)
    # A cheaper mapping is unlikely when the bound only just allows one.
    room = max(best.most_gain - best.exact_gain - objective.edge_step, 0) + 0.1

    # Two guesses that the other methods can miss on long runs: follow the structure, or follow the labels.
    starts = [grow(objective, objective.stars / 4 + lean * objective.equal) for lean in (0, 3)]
    best.offer(starts[0])
    best.offer(starts[1])
    for _ in range(1 + min(int(2 * room), _passes(objective, 2e5, most=3))):
        if best.proven:
            return
        plan = transport(best, plan, steps=max(_passes(objective, 8e6, most=10), 2))
        starts.append(grow(objective, 2 * plan))
        best.offer(starts[-1])
        plan = random.random((n, m)) ** 4
        plan /= plan.sum(1, keepdims=True)
    _reassign(best, best.columns, objective.linear)

    # A swap costs m * m, and does most for small graphs.
    swaps = int(min(1.6e6 * room / m, 1.5e6) / m**2)
    steps = min(swaps, 5 * m)
    if steps and not best.proven:
        walkers = min(swaps // steps, _MOST_WALKERS)
        # Noise outweighs the labels, but not the fixed pairs.
        starts += [assign(objective.linear + 10 * random.random((n, m))) for _ in range(walkers)]
        walk(best, [best.columns, *starts][:walkers], steps, random)
