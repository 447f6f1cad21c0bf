"""Reading logs: every good run comes out, and what could not be read is raised at the end."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from emg_neo4j.errors import InputError
from emg_neo4j.limits import MAX_UNREADABLE
from emg_neo4j.readers.formats import FORMATS, native
from emg_neo4j.readers.formats.base import Format, Record
from emg_neo4j.readers.outcomes import Outcomes, Success
from emg_neo4j.readers.pieces import Pieces
from emg_neo4j.readers.records import Found, record_of, records_in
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
        waiting: dict[Path, _File] = {}  # the files whose runs may go on in another
        with closing(Pieces()) as pieces:
            for path in paths:
                logs = 0
                for file in self._files_in(path):
                    yield from self._settled(file, records_in(file.path, pieces))
                    spread = pieces.end_file()
                    file.formats |= dict.fromkeys(format.name for format in spread)
                    if file.is_no_log:
                        self.passed_over.append(str(file.path))
                        continue
                    logs += 1
                    if not spread or waiting.setdefault(file.path, file) is not file:
                        self._close(file)
                if not logs:
                    cause = "the folder holds no logs; expected .json, .jsonl, .traj or ReAct .txt files"
                    self.problems.append(Problem(file=str(path), place="", cause=cause))
            for run in pieces.gathered():
                yield from self._settled(waiting[run.path], [record_of(run)])
        self._close_together(list(waiting.values()))
        # A misspelt field, or the wrong file of outcomes, must not pass for the log's own outcomes.
        source, runs = self._outcomes.source, sum(file.runs for file in self.files)
        if source and runs and not (self._outcomes.used or self._pending or self.problems):
            self.problems.append(Problem(file=source, place="", cause="has no outcome for any of the runs"))
        if self.problems:
            raise InputError(summary(self.problems))

    def _files_in(self, path: Path) -> Iterator["_File"]:
        for file, kind in files_in(path) if path != STDIN and path.is_dir() else [(path, Kind.LOG)]:
            if kind is Kind.OTHER or (file != path and self._outcomes.is_file(file)):
                self.passed_over.append(str(file))
            else:
                yield _File(file, kind)

    def _settled(self, file: "_File", records: Iterable[Found]) -> Iterator[Trajectory]:
        """The runs of these records, each with its outcome."""
        for run, record in file.runs(records):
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

    def _close(self, file: "_File") -> None:
        self.problems += file.problems
        self.files.append(file.report())

    def _close_together(self, files: list["_File"]) -> None:
        """Traces of other things than an agent are an error only if they are all there is."""
        if files and not any(file.outcomes or file.problems for file in files):
            cause = "no span is a model call or a tool call; expected GenAI or OpenInference attributes"
            files[0].refuse("", cause, "not understood")
        for file in files:
            self._close(file)


class _File:
    """One file's runs, and the tally of what became of its records."""

    def __init__(self, path: Path, kind: Kind) -> None:
        self.path = path
        self._kind = kind
        self._name = "<stdin>" if path == STDIN else str(path)
        self._origins = Origins()
        self.formats: dict[str, None] = {}
        self._skipped: Counter[str] = Counter()
        self.problems: list[Problem] = []
        self.outcomes: Counter[bool | None] = Counter()
        self.steps = 0

    @property
    def is_no_log(self) -> bool:
        is_optional = self._kind is Kind.TEXT or (self._kind is Kind.SIDE and not self._skipped["malformed"])
        return is_optional and not self.formats

    def runs(self, records: Iterable[Found]) -> Iterator[tuple[Trajectory, Record]]:
        unreadable = 0
        for format, record in records:
            problems = len(self.problems)
            run = self._run(format, record)
            unreadable = unreadable + 1 if len(self.problems) > problems else 0
            if unreadable > MAX_UNREADABLE:
                cause = f"given up: more unreadable records in a row than the limit of {MAX_UNREADABLE:,}"
                self.refuse(record.place, cause, "malformed")
                return
            if run is not None:
                yield run, record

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
                self._skipped["no steps"] += 1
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
        self._skipped[reason] += 1

    def report(self) -> FileReport:
        return FileReport(
            path=_encodable(self._name),
            format=", ".join(self.formats) or None,
            runs=self.outcomes.total(),
            steps=self.steps,
            successes=self.outcomes[True],
            failures=self.outcomes[False],
            pending=self.outcomes[None],
            skipped=dict(sorted(self._skipped.items())),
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
