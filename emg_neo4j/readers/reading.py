"""Reading logs: every good run comes out, and what could not be read is raised at the end."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from emg_neo4j.errors import InputError
from emg_neo4j.limits import MAX_UNREADABLE
from emg_neo4j.readers.formats import FORMATS, native
from emg_neo4j.readers.formats.base import Format, Record
from emg_neo4j.readers.outcomes import Outcomes, Success
from emg_neo4j.readers.records import records_in
from emg_neo4j.readers.report import FAULTS, FileReport, Problem, cause_of, summary
from emg_neo4j.readers.sources import STDIN, Kind, files_in
from emg_neo4j.text import excerpt
from emg_neo4j.trajectory import Origins, Step, Trajectory, validated

Source = str | os.PathLike[str]


def read_trajectories(
    source: Source | Iterable[Source], *, success: Success = None, pending: bool = False
) -> "Reading":
    """The runs in a file, a folder, standard input ("-"), or several of these.

    `success` supplies outcomes: True or False for the runs that have none, or, overruling the log, a dotted
    field name, a CSV or JSON file, a mapping from run or task ids, or a function of the run.
    A run left without an outcome is an error unless `pending` is set.
    """
    paths = [Path(path).expanduser() for path in ([source] if isinstance(source, str | os.PathLike) else source)]
    for path in paths:
        if path != STDIN and not os.path.exists(path):
            raise InputError(str(Problem(file=str(path), place="", cause="no such file or folder")))
    return Reading(paths, Outcomes(success), pending)


class Reading(Iterator[Trajectory]):
    """Yields every good run, then raises one InputError for any problems. Its lists fill as it goes."""

    def __init__(self, paths: list[Path], outcomes: Outcomes, pending: bool) -> None:
        self.problems: list[Problem] = []
        self.files: list[FileReport] = []
        self.passed_over: list[str] = []  # the files in folders that are no logs
        self._outcomes = outcomes
        self._pending = pending
        self._runs = self._read(paths)

    @property
    def skipped(self) -> Counter[str]:
        """How many records were left out so far, by reason."""
        return sum((Counter(file.skipped) for file in self.files), Counter())

    def __next__(self) -> Trajectory:
        return next(self._runs)

    def _read(self, paths: list[Path]) -> Iterator[Trajectory]:
        for path in paths:
            before = len(self.files)
            for file, kind in files_in(path) if path != STDIN and path.is_dir() else [(path, Kind.LOG)]:
                if kind is Kind.OTHER or (file != path and self._outcomes.is_file(file)):
                    self.passed_over.append(str(file))
                else:
                    yield from self._read_file(file, kind)
            if len(self.files) == before:
                cause = "the folder holds no logs; expected .json, .jsonl, .traj or ReAct .txt files"
                self.problems.append(Problem(file=str(path), place="", cause=cause))
        # A misspelt field, or the wrong file of outcomes, must not pass for the log's own outcomes.
        source, runs = self._outcomes.source, sum(file.runs for file in self.files)
        if source and runs and not (self._outcomes.used or self._pending or self.problems):
            self.problems.append(Problem(file=source, place="", cause="has no outcome for any of the runs"))
        if self.problems:
            raise InputError(summary(self.problems))

    def _read_file(self, path: Path, kind: Kind) -> Iterator[Trajectory]:
        file = _File(path)
        for run, record in file.runs():
            try:
                run = self._outcomes.applied(run, record)
                if run.success is None and not self._pending:
                    raise InputError(self._outcomes.missing())
            except InputError as error:
                file.refuse(record.place, str(error), "no outcome")
                continue
            file.outcomes[run.success] += 1
            file.steps += len(run.steps)
            yield run
        if not file.formats and (kind is Kind.TEXT or (kind is Kind.SIDE and not file.skipped["malformed"])):
            self.passed_over.append(str(path))
        else:
            self.problems += file.problems
            self.files.append(file.report())


class _File:
    """One file's runs, and the tally of what became of its records."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._name = "<stdin>" if path == STDIN else str(path)
        self._origins = Origins()
        self._empty_traces = False
        self.formats: dict[str, None] = {}
        self.problems: list[Problem] = []
        self.outcomes: Counter[bool | None] = Counter()
        self.skipped: Counter[str] = Counter()
        self.steps = 0

    def runs(self) -> Iterator[tuple[Trajectory, Record]]:
        unreadable = 0
        for format, record in records_in(self._path):
            problems = len(self.problems)
            run = self._run(format, record)
            unreadable = unreadable + 1 if len(self.problems) > problems else 0
            if unreadable > MAX_UNREADABLE:
                cause = f"given up: more unreadable records in a row than the limit of {MAX_UNREADABLE:,}"
                self.refuse(record.place, cause, "malformed")
                return
            if run is not None:
                yield run, record
        if self._empty_traces and not (self.outcomes or self.problems):
            cause = "no span is a model call or a tool call; expected GenAI or OpenInference attributes"
            self.refuse("", cause, "not understood")

    def _run(self, format: Format | None, record: Record) -> Trajectory | None:
        if isinstance(record.value, InputError):
            self.refuse(record.place, str(record.value), "malformed")
        elif format is None:
            self.refuse(record.place, _not_understood(record.value), "not understood")
        else:
            self.formats[format.name] = None
            try:
                fields = format.read(record)
                if not all(map(_only_thinks, fields["steps"])):
                    return self._identified(validated(Trajectory, fields), format, record.value)
                self.skipped["no steps"] += 1
                self._empty_traces |= format.pieces is not None
            except FAULTS as error:
                self.refuse(record.place, cause_of(error, format.expects), "malformed")
        return None

    def _identified(self, run: Trajectory, format: Format, source: Any) -> Trajectory:
        if format is native.FORMAT:
            # However it is spelled, a native record is the run that Trajectory.model_validate makes of it.
            unknown = {name: value for name, value in source.items() if name not in Trajectory.model_fields}
            source = run.to_record() | unknown
        return run.with_origin(self._origins.of(source))

    def refuse(self, place: str, cause: str, reason: str) -> None:
        self.problems.append(Problem(file=_encodable(self._name), place=_encodable(place), cause=_encodable(cause)))
        self.skipped[reason] += 1

    def report(self) -> FileReport:
        return FileReport(
            path=_encodable(self._name),
            format=", ".join(self.formats) or None,
            runs=self.outcomes.total(),
            steps=self.steps,
            successes=self.outcomes[True],
            failures=self.outcomes[False],
            pending=self.outcomes[None],
            skipped=dict(sorted(self.skipped.items())),
        )


def _encodable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def _only_thinks(step: Any) -> bool:
    try:
        return Step(action=step["action"]).thinking is not None
    except FAULTS:
        return False


def _not_understood(value: object) -> str:
    if isinstance(value, str) and not value.strip():
        return "it is empty"
    if isinstance(value, dict) and ("task" in value or "steps" in value):
        return 'steps: expected a list such as [{"action": "look", "result": "..."}], or chat "messages"'
    found = "text" if isinstance(value, str) else "a list" if isinstance(value, list) else "a lone value"
    if isinstance(value, dict):
        found = f"an object with the fields {excerpt(', '.join(list(value)[:8]), 100)}" if value else "{}"
    *others, last = (format.expects for format in FORMATS)
    return f"not a known log format: found {found}; expected {', '.join(others)} or {last}"
