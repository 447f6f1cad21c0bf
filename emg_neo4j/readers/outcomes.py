"""Outcomes that the user supplies."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from emg_neo4j.errors import InputError
from emg_neo4j.readers.formats.base import OTHER_IDS, Record, outcome_fields
from emg_neo4j.readers.outcome_files import Key, comparable, outcome_table
from emg_neo4j.readers.values import dig
from emg_neo4j.trajectory import Trajectory, succeeded

Success = bool | str | os.PathLike[str] | Mapping[Any, Any] | Callable[[Trajectory], Any] | None

_FILE_NAME = re.compile(r"/|\.(?:csv|tsv|jsonl?)$", re.IGNORECASE)


class Outcomes:
    """An outcome given for a particular run overrules the log's own. True or False only fills the gaps."""

    def __init__(self, success: Success) -> None:
        self.file: Path | None = None
        self.used = False
        if isinstance(success, os.PathLike) or (
            isinstance(success, str) and (os.path.isfile(success) or _FILE_NAME.search(success))
        ):
            self.file = Path(success)
        self._success = success
        self._table = outcome_table(self.file or success) if self.file or isinstance(success, Mapping) else None

    @property
    def source(self) -> str | None:
        """Where particular runs' outcomes are looked up, in words."""
        if self._table is not None:
            return str(self.file or "the outcomes given")
        return f'the field "{self._success}"' if isinstance(self._success, str) else None

    def is_file(self, path: Path) -> bool:
        return self.file is not None and path.resolve() == self.file.resolve()

    def applied(self, run: Trajectory, record: Record) -> Trajectory:
        fields = outcome_fields(self._given(run, record), verdict=True)
        if not fields:
            return run
        self.used = True
        if "reward" in fields:
            fields["success"] = succeeded(None, fields["reward"])
        elif run.success not in (None, fields["success"]):
            fields["reward"] = None  # it belongs to the overruled verdict
        return run.model_copy(update=fields)

    def missing(self) -> str:
        if self.source:
            return f"no outcome, in the log or in {self.source}; add one, or store the run as pending"
        return (
            'no outcome: the run has no "success" or "reward"; supply one with --success, --failure, '
            "--outcome-field or --outcomes (in Python, success=), or ingest it with --pending"
        )

    def _given(self, run: Trajectory, record: Record) -> Any:
        success = self._success
        if self._table is not None:
            found = next((self._table[key] for key in _keys(run, record.path) if key in self._table), [None])
            if len(found) > 1:
                raise InputError(f"{self.source} has different outcomes for this run; give each run its own id")
            return found[0]
        if isinstance(success, str):
            pieces = record.value if isinstance(record.value, list) else [record.value]
            values = (dig(holder, success) for holder in (*pieces, {"metadata": run.metadata}))
            return next((value for value in values if value is not None), None)
        if callable(success):
            return success(run)
        return success if run.success is None else None


def _keys(run: Trajectory, path: Path | None) -> Iterator[Key]:
    """What may name the run, the most particular first."""
    names = [run.run_id, *(run.metadata.get(name) for name in OTHER_IDS if name != "trial")]
    if path is not None:
        names += [str(path), path.name]
    task = comparable(run.task_id or "")
    for name in (comparable(name) for name in names if name is not None):
        yield from ((task, name), (None, name))
    if task:
        yield from ((task, f"trial {comparable(run.metadata.get('trial'))}"), (task, None))
    if path is not None:
        yield from ((None, comparable(stem)) for stem in (path.stem, path.name.partition(".")[0]))
