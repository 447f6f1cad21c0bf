"""Corrections straight from logs, with no store."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import partial
from typing import Any

from emg_neo4j.corrections import Correction, correct_task
from emg_neo4j.graph.profile import Profile
from emg_neo4j.graph.runs import Run
from emg_neo4j.redaction import Redactor
from emg_neo4j.report import Comparison
from emg_neo4j.trajectory import Origins, Trajectory
from emg_neo4j.workers import executor_for


def compare_runs(
    trajectories: Iterable[Trajectory], redactor: Redactor, profile: Profile, exact: bool
) -> tuple[list[Comparison], dict[str, int]]:
    """Each failed run with the closest success of its task, and how many were left out for which reason."""
    origins = Origins()
    runs = {run.id: run for run in (Run.of(each, profile, origins) for each in trajectories)}
    tasks: dict[str, list[Run]] = defaultdict(list)
    for run in runs.values():
        tasks[run.task_key].append(run)
    skipped: Counter[str] = Counter()
    paired = []
    for _, task in sorted(tasks.items(), key=lambda item: (min(run.task for run in item[1]), item[0])):
        if len({run.success for run in task}) == 2:
            paired.append([run.rewritten(redactor.run) for run in task])
        else:
            skipped["failed, with no success of the task to compare with"] += sum(not run.success for run in task)
    comparisons = []
    with executor_for(len(paired)) as executor:
        for task, corrections in zip(paired, executor.map(partial(_correct, exact), paired), strict=True):
            by_id = {run.id: run for run in task}
            comparisons += [Comparison(each, by_id[each.failed_id], by_id[each.successful_id]) for each in corrections]
            skipped["too large to align"] += sum(not run.success for run in task) - len(corrections)
    return comparisons, dict(+skipped)


def record_of(comparison: Comparison) -> dict[str, Any]:
    """A correction as plain JSON."""
    correction, plan = comparison.correction, comparison.correction.plan
    return {
        "id": correction.id,
        "task": correction.task,
        "task_id": comparison.failed.trajectory.task_id,
        "failed": correction.failed_id,
        "successful": correction.successful_id,
        "speculative": correction.speculative,
        "text": correction.text,
        "key_edits": [edit.model_dump() for edit in correction.key_edits],
        "plan": json.loads(plan.to_canonical_json()) | {"lower_bound": plan.lower_bound, "proof": plan.proof},
        "common": correction.common.model_dump(),
    }


def _correct(exact: bool, runs: list[Run]) -> list[Correction]:
    return correct_task(runs, exact=exact, on_skip=lambda *_: None)
