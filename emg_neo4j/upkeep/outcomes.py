"""Changing what a stored run counts for. The next `learn` follows."""

import math
from collections.abc import Iterator
from datetime import date, datetime
from functools import partial
from numbers import Real

from emg_neo4j.errors import InputError
from emg_neo4j.graph.actions import fold
from emg_neo4j.graph.runs import Run
from emg_neo4j.lessons import topics_of
from emg_neo4j.store.database import Row
from emg_neo4j.store.namespace import Namespace, Transaction
from emg_neo4j.store.runs import find_run, outcome_row, run_of, set_outcomes
from emg_neo4j.text import quoted
from emg_neo4j.trajectory import in_utc, succeeded


def set_outcome(space: Namespace, run: str, success: bool | None, reward: float | None, task: str | None) -> str:
    if not (isinstance(success, bool) or (success is None and reward is not None)):
        raise InputError("Give the outcome as success=True, success=False or a reward.")
    if reward is not None and not (isinstance(reward, Real) and math.isfinite(reward)):
        raise InputError("The reward must be a finite number.")

    def work(transaction: Transaction) -> str:
        run_id = find_run(transaction, str(run), task)
        outcome = outcome_row(run_id, succeeded(success, reward), None if reward is None else float(reward))
        set_outcomes(transaction, [outcome])
        return run_id

    return space.write(work)


def retire(space: Namespace, before: date | str | None, tag: str | None, tool: str | None, retired: bool) -> int:
    """Mark the runs that meet every condition given, and count those that changed."""
    if retired and before is None and tag is None and tool is None:
        raise InputError("Say which runs to retire: those before a date, with a tag, or that used a tool.")
    limit = None if before is None else _moment(before)
    profile = space.state().profile

    def chosen(page: list[Row]) -> Iterator[Run]:
        for node in page:
            if node.get("retired", False) != retired:
                run = run_of(node, profile)
                time = run.trajectory.time or _moment(node["stored"])
                if (
                    (limit is None or time < limit)
                    and (tag is None or tag in run.trajectory.tags)
                    and (tool is None or fold(tool) in topics_of(run) | {step.action.name for step in run.steps})
                ):
                    yield run

    count = 0
    for page in space.pages("run"):
        if ids := [run.id for run in chosen(page)]:
            space.write(partial(_mark, ids, retired))
            count += len(ids)
    return count


def _mark(ids: list[str], retired: bool, transaction: Transaction) -> None:
    transaction.queue("outline", transaction.column("runs/set_retired", ids=ids, retired=retired or None))


def _moment(when: date | str) -> datetime:
    try:
        return in_utc(datetime.fromisoformat(str(when)))
    except ValueError:
        raise InputError(f"{quoted(str(when))} is not a date: write it as 2026-12-31.") from None
