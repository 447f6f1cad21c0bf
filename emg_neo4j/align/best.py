"""The best mapping and the best bound found so far."""

import math

import scipy  # loads scipy.optimize, which is slow to import, on first use

from emg_neo4j.align.objective import TIE, Floats, Indices, Objective

# Far above the rounding error of a sum of gains, so that rounding never makes a bound false.
_SLACK = 1e-6


def assign(gains: Floats) -> Indices:
    """The column of each row in the one-to-one mapping with the greatest sum."""
    return scipy.optimize.linear_sum_assignment(gains, maximize=True)[1]


class Best:
    """Starts from the star bound, in which each end of an edge claims half of what the edge might save."""

    def __init__(self, objective: Objective) -> None:
        self.objective = objective
        self.columns = objective.rows
        self.gain = self.exact_gain = -math.inf
        self.most_gain = self.cost = math.inf
        self.equal = 0
        self.proven = False
        self.offer(self.bound(objective.linear + objective.stars / 2))

    def offer(self, columns: Indices) -> float:
        """Keep the mapping if it is the best so far, and return its gain."""
        objective = self.objective
        cells = objective.row_starts + columns
        kept = objective.kept(columns)
        gain = sum(objective.linear.take(cells).tolist(), kept)
        if gain != self.gain and gain > self.exact_gain - TIE:
            equal = sum(objective.equal.take(cells).tolist())
            saved = round(sum(objective.loops.take(cells).tolist(), kept))
            exact_gain = round(objective.node_weight * equal + saved, 9)
            if (exact_gain, gain) > (self.exact_gain, self.gain):
                self.columns, self.gain, self.exact_gain, self.equal = columns, gain, exact_gain, equal
                self.cost = self._cost(equal, saved)
                self._judge()
        return gain

    def bound(self, ceiling: Floats) -> Indices:
        """Learn that no mapping gains more than its sum over `ceiling`. Return the one with the top sum."""
        columns = assign(ceiling)
        self.most_gain = min(self.most_gain, sum(ceiling.take(self.objective.row_starts + columns).tolist()))
        self._judge()
        return columns

    def lower_bound(self) -> float:
        """The least cost that whole numbers of edits can have within the bound on the gain."""
        if self.proven:
            return self.cost
        objective = self.objective
        least = self.cost
        for equal in range(objective.most_equal + 1):
            saved = min(math.floor(self.most_gain + _SLACK - objective.node_weight * equal), objective.edges)
            if saved >= 0:
                least = min(least, self._cost(equal, saved - saved % objective.edge_step))
        # Two sums of fractional costs that are equal on paper can differ in their last digit.
        return self.cost if isinstance(least, float) and math.isclose(least, self.cost, rel_tol=1e-15) else least

    def _judge(self) -> None:
        if not self.proven and self.most_gain < self.exact_gain + self.objective.edge_step:
            self.proven = self.lower_bound() == self.cost

    def _cost(self, equal: int, saved: int) -> float:
        costs, (_, nodes) = self.objective.costs, self.objective.shape
        return costs.node * (nodes - equal) + costs.edge * (self.objective.edges - saved)
