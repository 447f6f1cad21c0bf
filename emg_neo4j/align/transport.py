"""Descending the Fused Gromov-Wasserstein objective itself."""

import numpy as np

from emg_neo4j.align.best import Best, assign
from emg_neo4j.align.objective import Floats, Objective

_TEMPERATURE = 0.2


def entropic_plan(objective: Objective, steps: int) -> Floats:
    """Entropic FGW from the uniform plan. A step needs no assignment, so it suits the largest graphs."""
    plan: Floats = np.full(objective.shape, 1 / objective.shape[1])
    for _ in range(steps):
        gains = objective.linear + objective.pull(plan)
        kernel = np.exp((gains - gains.max(1, keepdims=True)) / _TEMPERATURE)
        for _ in range(3):
            kernel /= kernel.sum(1, keepdims=True)
            kernel /= np.maximum(kernel.sum(0), 1)
        plan = (plan + kernel) / 2
    return plan


def transport(best: Best, start: Floats, steps: int) -> Floats:
    """Improve a soft plan by POT's conditional gradient, offering each mapping that it moves towards."""
    # POT takes longer to import than most pairs take to align, and most are proven before they get here.
    from ot.optim import generic_conditional_gradient, solve_1d_linesearch_quad

    objective = best.objective
    n, m = objective.shape
    pull = objective.pull(start)

    def nearest_mapping(_rows: Floats, _columns: Floats, gradient: Floats) -> tuple[Floats, None]:
        columns = assign(-gradient)
        best.offer(columns)
        return objective.plan_of(columns), None

    def line_search(
        _cost: object, _plan: Floats, direction: Floats, gradient: Floats, cost: float, _pull: Floats
    ) -> tuple[float, int, float, Floats]:
        # The objective is quadratic, so the best step has a closed form, and the pull changes linearly.
        nonlocal pull
        change = objective.pull(direction)
        curvature, slope = -(change * direction).sum() / 2, (gradient * direction).sum()
        step = 0 if best.proven else solve_1d_linesearch_quad(curvature, slope)
        pull = pull + step * change
        return step, 1, cost + step * (slope + step * curvature), -pull

    plan: Floats = generic_conditional_gradient(
        np.ones(n),
        np.ones(m),
        M=-objective.linear,
        f=lambda plan: -(pull * plan).sum() / 2,
        df=lambda _plan: -pull,
        reg1=1,
        reg2=None,
        lp_solver=nearest_mapping,
        line_search=line_search,
        G0=start,
        numItermax=steps,
        stopThr=0,
        stopThr2=0.01,
    )
    return plan
