"""The order in which the methods are tried. Each stops once the best mapping is proven shortest.

Every budget is a count that follows from the graphs alone, so a result never depends on the clock.
"""

import numpy as np

from emg_neo4j.align.best import Best, assign
from emg_neo4j.align.growth import grow
from emg_neo4j.align.objective import Floats, Indices, Objective
from emg_neo4j.align.relaxation import Relaxation
from emg_neo4j.align.swaps import descend, walk
from emg_neo4j.align.transport import entropic_plan, transport

_FEWEST_SWEEPS = 24  # graphs too large for this many skip the relaxation, which would not settle
_MOST_SWEEPS = 84
# The sweeps after which the plan is rounded, and the bound taken. Most pairs are proven early.
_ROUND_AFTER = frozenset((2, 5, *range(12, _MOST_SWEEPS + 1, 6)))
_BOUND_AFTER = _ROUND_AFTER | {8, 15}
_MOST_WALKERS = 32


def search(objective: Objective) -> Best:
    best = Best(objective)
    _reassign(best, best.columns, objective.linear + objective.stars / 2, steps=1)
    if best.proven:
        return best
    sweeps = _passes(objective, 8e6, _MOST_SWEEPS)
    relaxed = sweeps >= _FEWEST_SWEEPS
    plan = _anneal(best, sweeps) if relaxed else entropic_plan(objective, _passes(objective, 3e7, most=10))
    if best.proven:
        return best
    random = np.random.default_rng(0)
    starts = _guess(best)
    if relaxed:
        starts += _restart(best, plan, random)
    else:
        best.offer(grow(objective, 2 * plan))
    _reassign(best, best.columns, objective.linear, steps=4)
    _swap(best, starts, random)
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


def _anneal(best: Best, sweeps: int) -> Floats:
    """Cool the relaxation, now and then taking its bound and rounding its plan. Return the last plan."""
    objective = best.objective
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
        if best.proven or (sweep >= _FEWEST_SWEEPS and before - best.most_gain < 0.01):
            break
    return plan


def _guess(best: Best) -> list[Indices]:
    """Offer two mappings that a soft plan can blur: one follows the structure, and one the labels."""
    objective = best.objective
    guesses = [grow(objective, objective.stars / 4 + lean * objective.equal) for lean in (0, 3)]
    for columns in guesses:
        best.offer(columns)
    return guesses


def _room(best: Best) -> float:
    """How much more effort is worth: a cheaper mapping is unlikely when the bound only just allows one."""
    return max(best.most_gain - best.exact_gain - best.objective.edge_step, 0) + 0.25


def _restart(best: Best, plan: Floats, random: np.random.Generator) -> list[Indices]:
    """Transport from the plan, and then from seeded starts. Return the mappings that they end near."""
    objective = best.objective
    found = []
    for _ in range(1 + min(int(2 * _room(best)), _passes(objective, 2e5, most=3))):
        if best.proven:
            break
        found.append(grow(objective, 2 * transport(best, plan, steps=10)))
        best.offer(found[-1])
        plan = random.random(objective.shape) ** 4
        plan /= plan.sum(1, keepdims=True)
    return found


def _swap(best: Best, starts: list[Indices], random: np.random.Generator) -> None:
    """Search by swaps from the best mapping, these starts and seeded ones."""
    objective = best.objective
    _, m = objective.shape
    # A swap costs m * m, and does most for small graphs.
    swaps = int(min(1.6e6 * _room(best) / m, 1.5e6) / m**2)
    steps = min(swaps, 5 * m)
    if best.proven or steps < 5:
        return
    walkers = min(swaps // steps, _passes(objective, 2e7, _MOST_WALKERS))
    # Noise outweighs the labels, but not the fixed pairs.
    seeded = [assign(objective.linear + 10 * random.random(objective.shape)) for _ in range(walkers)]
    walk(best, [best.columns, *starts, *seeded][:walkers], steps, random)
