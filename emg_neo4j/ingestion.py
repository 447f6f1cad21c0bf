"""Storing runs: in batches, each run whole or not at all, and only once."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from pydantic import Field, ValidationError

from emg_neo4j.errors import InputError
from emg_neo4j.graph.actions import normalize_action
from emg_neo4j.graph.observations import observation_label
from emg_neo4j.graph.runs import Run
from emg_neo4j.progress import Progress, silent
from emg_neo4j.readers import Reading
from emg_neo4j.redaction import Redactor
from emg_neo4j.similarity.template import is_long
from emg_neo4j.store.database import Row
from emg_neo4j.store.namespace import Namespace, Transaction
from emg_neo4j.store.runs import graph_row, outcome_row, run_row, set_outcomes
from emg_neo4j.text import plural, quoted
from emg_neo4j.trajectory import REPLY, Frozen, Origins, Trajectory, explain

T = TypeVar("T")

_BATCH_RUNS = 100
_BATCH_CHARACTERS = 4_000_000
_PROBLEMS_SHOWN = 20


class IngestReport(Frozen):
    stored: int = Field(default=0, title="Runs Stored")
    steps: int = Field(default=0, title="Steps Stored")
    corrected: int = Field(default=0, title="Outcomes Corrected")
    skipped: dict[str, int] = Field(default_factory=dict, title="Runs Skipped, By Reason")
    problems: tuple[str, ...] = Field(default=(), title="Problems")


class IngestError(InputError):
    """Some runs could not be stored. All the others were, and `report` counts them."""

    def __init__(self, report: IngestReport) -> None:
        lines = list(report.problems[:_PROBLEMS_SHOWN])
        if hidden := len(report.problems) - len(lines):
            lines.append(f"and {plural(hidden, 'more problem')}")
        super().__init__("\n".join(lines))
        self.report = report

    def __reduce__(self) -> tuple[type, tuple[IngestReport]]:
        return type(self), (self.report,)


@dataclass(frozen=True)
class Prepared:
    """A run with the rows that store it."""

    run: Run
    row: Row
    graph: Row

    @classmethod
    def of(cls, run: Run, space: Namespace) -> "Prepared":
        return cls(run, run_row(run, space), graph_row(run))


@dataclass
class _Tally:
    counts: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)

    def add(self, other: "_Tally") -> None:
        self.counts += other.counts
        self.skipped += other.skipped
        self.problems += other.problems

    def refuse(self, reason: str, problem: str) -> None:
        self.skipped[reason] += 1
        self.problems.append(problem)


def ingest(
    space: Namespace,
    runs: Iterable[Trajectory | Mapping[str, Any]],
    redactor: Redactor,
    *,
    pending: bool = False,
    restore: bool = False,
    progress: Progress = silent,
) -> IngestReport:
    profile = space.profile_in(space.state())
    pending = pending or isinstance(runs, Reading)  # a reading has already been told what to let through
    origins = Origins()
    tally = _Tally()

    def prepared() -> Iterable[Prepared]:
        for number, given in enumerate(_counting_skipped(runs, tally), 1):
            if isinstance(given, Mapping) and given.get("steps") == []:
                tally.skipped["no steps"] += 1
                continue
            try:
                trajectory = Trajectory.model_validate(given)
            except ValidationError as error:
                tally.refuse("malformed", f"run {number}: {explain(error)}")
                continue
            if trajectory.success is None and not pending:
                tally.refuse("no outcome", f"run {number} has no outcome: give one, or pass pending=True")
                continue
            yield Prepared.of(Run.of(trajectory, profile, origins).rewritten(redactor.run), space)

    return store_runs(space, prepared(), restore=restore, progress=progress, tally=tally)


def _counting_skipped(runs: Iterable[T], tally: _Tally) -> Iterator[T]:
    """The runs. What a reading left out is counted with what ingest leaves out."""
    try:
        yield from runs
    finally:
        if isinstance(runs, Reading):
            tally.skipped.update(runs.skipped)


def store_runs(
    space: Namespace,
    runs: Iterable[Prepared],
    *,
    restore: bool = False,
    progress: Progress = silent,
    tally: _Tally | None = None,
) -> IngestReport:
    """Write one batch while the next is being prepared. Whatever stops the reading, the runs read are stored."""
    tally = tally or _Tally()
    unreadable = []
    with ThreadPoolExecutor(1) as writer:
        writing: list[Future[_Tally]] = []

        def finish_writing() -> None:
            if writing:
                tally.add(writing.pop().result())
                progress("Storing runs", tally.counts["seen"], None)

        try:
            for batch in _batches(runs):
                finish_writing()
                writing.append(writer.submit(space.write, partial(_write, batch, restore)))
        except InputError as error:
            unreadable.append(str(error))
        finally:
            finish_writing()
    report = IngestReport(
        stored=tally.counts["stored"],
        steps=tally.counts["steps"],
        corrected=tally.counts["corrected"],
        skipped=dict(sorted((+tally.skipped).items())),
        problems=(*unreadable, *tally.problems),
    )
    if report.problems:
        raise IngestError(report)
    return report


def _batches(runs: Iterable[Prepared]) -> Iterator[list[Prepared]]:
    """If the runs raise, those before come first, and then the error."""
    batch: list[Prepared] = []
    size = 0
    try:
        for run in runs:
            batch.append(run)
            size += len(run.row["properties"]["record"])
            if len(batch) >= _BATCH_RUNS or size >= _BATCH_CHARACTERS:
                full, batch, size = batch, [], 0
                yield full
    finally:
        if batch:
            yield batch


def _write(batch: Sequence[Prepared], restore: bool, transaction: Transaction) -> _Tally:
    tally = _Tally(Counter(seen=len(batch)))
    wanted = [{"id": each.run.id, "digest": each.row["properties"]["digest"]} for each in batch]
    known = {(row["id"], row["digest"]): row for row in transaction.run("runs/known", runs=wanted)}
    new: dict[str, Prepared] = {}
    outcomes: dict[str, Row] = {}
    restored = []
    for each in batch:
        run, properties = each.run, each.row["properties"]
        before = new[run.id].row["properties"] if run.id in new else known.get((run.id, properties["digest"]))
        if before is None or (restore and before.get("forgotten")):
            new[run.id] = each
            if before:
                restored.append(run.id)
        elif before.get("forgotten"):
            tally.skipped["forgotten"] += 1
        elif before["record"] not in (None, properties["record"]) and not _same_steps(before["record"], run):
            name = quoted(run.trajectory.run_id or run.id)
            tally.refuse("conflict", f"run {name} is already stored with other steps: give it an id of its own")
        elif properties["logged"] in (None, outcomes.get(run.id, before)["logged"]):
            tally.skipped["already stored"] += 1
        else:
            outcome = outcome_row(run.id, run.success, run.trajectory.reward)
            outcomes[run.id] = outcome | {"logged": properties["logged"]}
            tally.counts["corrected"] += 1
    if restored:
        transaction.delete("forgotten", restored)
    if new:
        _add(transaction, list(new.values()))
    if outcomes:
        set_outcomes(transaction, outcomes.values())
    tally.counts.update(stored=len(new), steps=sum(len(each.run.steps) for each in new.values()))
    return tally


def _add(transaction: Transaction, batch: Sequence[Prepared]) -> None:
    tasks = {}
    for run in sorted((each.run for each in batch), key=lambda run: run.task, reverse=True):
        name = run.trajectory.task_id
        alias = name and transaction.alias("task", name)
        tasks[run.task_key] = {"id": run.task_key, "task_id": name, "alias": alias, "text": run.task}
    put_tasks(transaction, tasks.values())
    transaction.run("runs/add", runs=[each.row for each in batch])
    # The profile may have been changed since the batch was prepared.
    profile = transaction.state.profile
    graphs = [
        each.graph if each.run.profile.key == profile.key else graph_row(replace(each.run, profile=profile))
        for each in batch
    ]
    transaction.run("runs/add_graphs", graphs=graphs)
    transaction.queue("outline", tasks)


def put_tasks(transaction: Transaction, tasks: Iterable[Row], *, overwrite: bool = False) -> None:
    """Create or reword tasks, and queue what rests on their text."""
    rows = [task | {"long": is_long(task["text"]) or None} for task in tasks]
    reworded = transaction.run("runs/add_tasks", tasks=rows, overwrite=overwrite)
    if overwrite or any(task["long"] for task in reworded):
        transaction.queue("template", ["all"])
    transaction.queue("embed", (task["id"] for task in reworded if task["embedded"]))


def _same_steps(record: str, run: Run) -> bool:
    """Whether two accounts of a run agree, as a live episode and the nightly log do, in all but the wording."""

    def essence(trajectory: Trajectory) -> list[tuple[int, int]]:
        actions = (normalize_action(step.action, run.profile) for step in trajectory.steps)
        return [
            (action.label, 0 if action.type == REPLY else observation_label(step.result, run.profile))
            for action, step in zip(actions, trajectory.steps, strict=True)
        ]

    return essence(Trajectory.model_validate(json.loads(record))) == essence(run.trajectory)
