"""An entropic relaxation of the objective, whose plans start the search and whose prices bound the gain.

Let y[a, b] stand for the product of the two cells that pair arc a with arc b. An arc has one partner, so for
each end of each arc, and each node of the other graph, the y that put this end on that node sum to at most
their cell. Each such *constraint* gets a price. When the prices on every pair of arcs cover its weight, the
cells can collect the prices in place of the arcs, and one linear assignment bounds every mapping's gain.

Entropy makes the problem smooth, so the prices are found as in Sinkhorn's algorithm, by scaling each
constraint towards balance, with momentum, while the temperature falls.
"""

import numpy as np

from emg_neo4j.align.objective import Floats, Indices, Objective

_MOMENTUM = 0.85
_STEP = 1.25  # with this momentum, sweeps oscillate from about 1.37
_TINY = 1e-30
_STEEPEST = 70  # keeps exp finite when momentum overshoots


def constraints_of(objective: Objective) -> tuple[Indices, Indices]:
    """The cell of each constraint, and the four constraints on each pair of arcs: g's two, then h's."""
    n, m = objective.shape
    g, h = objective.g.ends[:, :, None], objective.h.ends[:, :, None]
    cell = np.concatenate((g * m + np.arange(m), h + objective.row_starts), axis=None)
    of_g = np.arange(0, g.size * m, m).reshape(g.shape) + h.swapaxes(1, 2)
    of_h = np.arange(0, h.size * n, n).reshape(2, 1, -1) + (g + g.size * m)
    return cell, np.concatenate((of_g, of_h)).reshape(4, -1)


class Relaxation:
    def __init__(self, objective: Objective) -> None:
        self.objective = objective
        self.cell, self.constraints = constraints_of(objective)
        self.flat = self.constraints.ravel()

        # A constraint on a single pair follows from its twin on the other graph, and would only slow it.
        needed = (np.bincount(self.flat) > 1).take(self.constraints)
        needed[:2] |= ~needed[2:]
        count = needed.sum(0, dtype=float)
        self.shares = needed / count
        # A price moves along with the others on its pair and the others in its cell, so they divide a step.
        on_pair = self._highest(needed * count)
        used = on_pair > 0
        self.steps = _STEP * used / (on_pair + np.bincount(self.cell, used).take(self.cell) + _TINY)

        # Prices that start a little short of the weights settle soonest.
        self.prices = self.last_prices = self._highest(self.shares * (objective.pair_weights - 0.6))
        self.tolls = self.last_tolls = np.zeros(objective.shape[1])  # the price of each column

    def sweep(self, temperature: float) -> Floats:
        """Move every price once, and return the soft plan."""
        prices = self.prices + _MOMENTUM * (self.prices - self.last_prices)
        tolls = self.tolls + _MOMENTUM * (self.tolls - self.last_tolls)
        pairs = np.exp(np.minimum(self._owed(prices.take(self.constraints)) / temperature, _STEEPEST))
        demand = np.bincount(self.flat, np.concatenate((pairs,) * 4), len(prices))

        profit = self._profit(prices) - tolls
        plan: Floats = np.exp((profit - np.maximum.reduce(profit, 1, keepdims=True)) / temperature) + _TINY
        plan /= np.add.reduce(plan, 1, keepdims=True)
        # A column may stay empty and a constraint slack, so no price is negative.
        self.last_tolls = self.tolls
        self.tolls = np.maximum(tolls + temperature * np.log(np.add.reduce(plan)), 0)
        plan *= np.exp((tolls - self.tolls) / temperature)

        prices += temperature * self.steps * np.log((demand + _TINY) / plan.take(self.cell))
        self.last_prices, self.prices = self.prices, np.maximum(prices, 0)
        return plan

    def ceiling(self) -> Floats:
        """The most that each cell can gain, with the prices moved until they just cover every weight."""
        paid = self.prices.take(self.constraints)
        return self._profit(self._highest(paid + self._owed(paid) * self.shares))

    def _owed(self, paid: Floats) -> Floats:
        owed: Floats = self.objective.pair_weights - np.add.reduce(paid)
        return owed

    def _profit(self, prices: Floats) -> Floats:
        linear = self.objective.linear
        return linear + np.bincount(self.cell, prices, linear.size).reshape(linear.shape)

    def _highest(self, values: Floats) -> Floats:
        """For each constraint, the highest value on its pairs, or 0."""
        highest = np.zeros(len(self.cell))
        np.maximum.at(highest, self.flat, values.ravel())
        return highest
