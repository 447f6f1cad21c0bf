"""A correction with its two runs, lined up step by step."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from emg_neo4j.corrections import Correction
from emg_neo4j.corrections.similarity import affinity
from emg_neo4j.graph.actions import command_of
from emg_neo4j.graph.runs import NormalStep, Run
from emg_neo4j.text import plural
from emg_neo4j.trajectory import REPLY

Status = Literal["kept", "changed", "removed", "added"]

_RELATED = 0.33  # the least similarity at which one action is shown as a change of another
_PAIR, _REMOVE, _ADD = range(3)


class Row(NamedTuple):
    status: Status
    failed_step: int | None
    successful_step: int | None


@dataclass(frozen=True)
class Comparison:
    correction: Correction
    failed: Run
    successful: Run

    @property
    def summary(self) -> str:
        plan, common = self.correction.plan, self.correction.common
        shared = plural(len(common.nodes) - 1, "action")  # INIT is no action.
        return f"{plural(plan.cost, 'edit')} ({plan.proof}), {shared} in common"

    def rows(self) -> list[Row]:
        """Every step of both runs, in order, with as many as can be beside an equal or like step."""
        ours, theirs = self.failed.steps, self.successful.steps
        moves = self._moves()
        rows = []
        i = j = 0
        while i < len(ours) or j < len(theirs):
            move = _ADD if i == len(ours) else _REMOVE if j == len(theirs) else moves[i, j]
            if move == _PAIR:
                equal = (ours[i].action.label, ours[i].valid) == (theirs[j].action.label, theirs[j].valid)
                rows.append(Row("kept" if equal else "changed", i, j))
            else:
                rows.append(Row("removed", i, None) if move == _REMOVE else Row("added", None, j))
            i, j = i + int(move != _ADD), j + int(move != _REMOVE)
        return rows

    def key_ranks(self, row: Row) -> list[int]:
        """The key edits, counted from 1, that are about a row's steps."""
        return [
            rank
            for rank, edit in enumerate(self.correction.key_edits, 1)
            if (row.failed_step is not None and row.failed_step == edit.failed_step)
            or (row.successful_step is not None and row.successful_step == edit.successful_step)
        ]

    def _moves(self) -> NDArray[np.int8]:
        """The best move from each pair of steps, by the usual dynamic programme for aligning sequences."""
        graphs = self.correction.failed_graph, self.correction.successful_graph
        alike = affinity(*([node.action for node in graph.nodes] for graph in graphs))
        gains = np.where(alike >= _RELATED, 100 * alike, -1).astype(np.int64)
        ours, theirs = graphs[0].order(), np.array(graphs[1].order())
        moves = np.empty((len(ours), len(theirs)), dtype=np.int8)
        best = np.zeros(len(theirs) + 1, dtype=np.int64)
        for i in reversed(range(len(ours))):
            gain = gains[ours[i], theirs]
            if self.failed.steps[i].action.type == REPLY:
                gain = np.minimum(gain, 10)  # All replies are one action, so a pair of them says little.
            for edit in self.correction.key_edits:
                if edit.kind in ("wrong", "refused") and edit.failed_step == i:
                    gain[edit.successful_step] = 150
            paired, removed = best[1:] + gain, best[:-1].copy()
            best[:-1] = np.maximum.accumulate(np.maximum(paired, removed)[::-1])[::-1]
            moves[i] = np.select([best[:-1] == paired, best[:-1] == removed], [_PAIR, _REMOVE], _ADD)
        return moves


def shown(step: NormalStep) -> str:
    """A step's action as a person would read it."""
    written = step.written
    if not isinstance(written, str) and written.is_reply:
        return f"reply: {written.arguments.get('text') or ''}"
    return command_of(written) or str(written)


def name_of(run: Run) -> str:
    """The log's own name for a run, or else the start of its id."""
    return run.trajectory.run_id or run.id[:8]
