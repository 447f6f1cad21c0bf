"""Rounding that keeps structure together."""

import numpy as np

from emg_neo4j.align.objective import Floats, Indices, Objective


def grow(objective: Objective, promise: Floats) -> Indices:
    """Pair the most promising cell, credit the cells that would extend it along an arc, and repeat.

    A chain of unmatched steps fits equally well in many places. A soft plan spreads over all of them, and
    linear assignment then mixes them up, where this commits to one.
    """
    n, m = objective.shape
    score = objective.linear + promise
    hopes = score.max(1)
    columns = np.full(n, -1)
    taken = np.zeros(m)
    sides = [(objective.g.between, objective.h.between), (objective.g.between.T, objective.h.between.T)]
    for _ in range(n):
        while True:
            row = hopes.argmax()
            options = score[row] + taken
            column = options.argmax()
            # The tolerance bounds how often a row can be put back because its column has gone.
            if options[column] > hopes[row] - 0.25:
                break
            hopes[row] = options[column]
        columns[row] = column
        hopes[row] = taken[column] = -np.inf
        for g, h in sides:
            rows = ((g[row] >= 0) & (columns < 0)).nonzero()[0]
            if len(rows):
                score[rows] += objective.weights[g[row, rows, None], h[column]]
                hopes[rows] = (score[rows] + taken).max(1)
    return columns
