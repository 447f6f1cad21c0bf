"""Tabu search over swaps, with many walkers at once so that numpy's overhead is shared."""

from collections.abc import Sequence

import numpy as np

from emg_neo4j.align.best import Best
from emg_neo4j.align.objective import Floats, Indices

_SIGNS = np.array([1.0, 1.0, -1.0, -1.0])


class Walkers:
    """Mappings, each with the gain of every cell kept up to date.

    g is padded with nodes that gain nothing, so that moving a node to a free column is a swap too.
    """

    def __init__(self, best: Best, starts: Sequence[Indices]) -> None:
        self.objective = objective = best.objective
        n, m = objective.shape
        self.each = np.arange(len(starts))[:, None]
        self.columns = np.array([np.concatenate((start, _free(start, m))) for start in starts])
        self.gains = np.array([best.offer(start) for start in starts])
        self.cells = np.zeros((len(starts), m, m))
        self.cells[:, :n] = [objective.linear + objective.pull(objective.plan_of(start)) for start in starts]
        self.between = np.full((m, m), -1)
        self.between[:n, :n] = objective.g.between

    def changes(self) -> Floats:
        """What each walker gains by swapping the columns of each two nodes."""
        objective, nodes = self.objective, np.arange(self.objective.shape[1])
        moved = self.cells[self.each[:, :, None], nodes[:, None], self.columns[:, None, :]]
        moved -= moved[:, nodes, nodes, None]
        # An arc between the two nodes was taken away twice, and may now match the other way round.
        tails, heads, arcs = objective.g.tails, objective.g.heads, objective.g.each
        x, y = self.columns[:, tails], self.columns[:, heads]
        weights, between = objective.weights, objective.h.between
        moved[:, tails, heads] += weights[arcs, between[x, y]] + weights[arcs, between[y, x]]
        changes: Floats = moved + moved.swapaxes(1, 2)
        changes[:, nodes, nodes] = changes[:, objective.shape[0] :] = -np.inf
        return changes

    def swap(self, nodes: Indices, changes: Floats) -> None:
        """Swap the columns of two nodes in each walker."""
        before = self.columns[self.each, nodes]
        self.columns[self.each, nodes] = before[:, ::-1]
        self.gains += changes
        rows, columns = np.hstack((nodes, nodes)), np.hstack((before[:, ::-1], before))
        weights, between = self.objective.weights, self.objective.h.between
        for g, h in ((self.between, between), (self.between.T, between.T)):
            self.cells += np.einsum("wkux,k->wux", weights[g[rows][..., None], h[columns][:, :, None]], _SIGNS)


def walk(best: Best, starts: Sequence[Indices], steps: int, random: np.random.Generator) -> None:
    """Take the best swap that does not undo a recent one, even for the worse, and offer each new record."""
    walkers = Walkers(best, starts)
    n, m = best.objective.shape
    each = walkers.each
    banned_until = np.zeros(walkers.cells.shape, np.int16)
    for step in range(steps):
        if best.proven:
            return
        changes = walkers.changes()
        banned = (banned_until > step)[each[:, :, None], np.arange(m)[:, None], walkers.columns[:, None, :]]
        banned &= banned.swapaxes(1, 2)
        # Noise picks among the many swaps that gain the same.
        appeal = changes - 1e6 * banned + 0.5 * random.random((m, m))
        chosen = appeal.reshape(len(each), -1).argmax(1)
        nodes = np.column_stack(np.divmod(chosen, m))
        tenure = random.integers(m // 2, m + 3, nodes.shape)
        banned_until[each, nodes, walkers.columns[each, nodes]] = step + tenure
        walkers.swap(nodes, changes[each[:, 0], nodes[:, 0], nodes[:, 1]])
        if walkers.gains.max() > best.gain + 1e-9:
            best.offer(walkers.columns[walkers.gains.argmax(), :n].copy())


def descend(best: Best, steps: int) -> None:
    """Take the best swap while one gains anything, if only in the preferences among equal costs."""
    walkers = Walkers(best, [best.columns])
    n, m = best.objective.shape
    for _ in range(steps):
        changes = walkers.changes().ravel()
        chosen = changes.argmax()
        if changes[chosen] < 1e-12:
            return
        walkers.swap(np.array([divmod(chosen, m)]), changes[[chosen]])
        best.offer(walkers.columns[0, :n].copy())


def _free(columns: Indices, size: int) -> Indices:
    return np.flatnonzero(np.bincount(columns, minlength=size) == 0)
