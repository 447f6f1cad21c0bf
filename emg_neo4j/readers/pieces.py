"""Runs that are spread over many records: the spans of a trace, or messages logged one a line."""

import json
import sqlite3
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from emg_neo4j.errors import InputError, LimitError
from emg_neo4j.limits import MAX_PIECES
from emg_neo4j.readers.formats.base import Format
from emg_neo4j.readers.formats.chat import LOOSE_MESSAGES
from emg_neo4j.readers.streaming import check_size


class Gathered(NamedTuple):
    path: Path  # the first file with a piece of the run
    format: Format
    name: str
    pieces: list[Any] | InputError


class Pieces:
    """Runs can interleave, and a trace can go on in another file, so pieces wait on disk until all is read."""

    def __init__(self) -> None:
        self._table: sqlite3.Connection | None = None
        self._numbers: dict[tuple[Format, str, Path | None], int] = {}
        self._runs: list[tuple[Path, Format, str]] = []  # by number
        self._doubtful: set[int] = set()
        self._count = 0
        self._extents: dict[int, tuple[int, int]] = {}  # each run's first and last piece in the present file
        self._gaps: list[int] = []  # the pieces of the present file that follow an unreadable record

    def add(self, path: Path, format: Format, pieces: Iterable[tuple[str, Any]]) -> None:
        if self._table is None:
            self._table = sqlite3.connect("", check_same_thread=False)
            self._table.execute("CREATE TABLE piece (run, body)")
        # A trace's id is unique everywhere. A conversation's, if it has one, may be so only in its file.
        scope = path if format is LOOSE_MESSAGES else None
        for name, piece in pieces:
            body = json.dumps(piece)
            run = self._numbers.setdefault((format, name, scope), len(self._runs))
            if run == len(self._runs):
                self._runs.append((path, format, name))
            self._table.execute("INSERT INTO piece VALUES (?, ?)", (run, body))
            start, _ = self._extents.get(run, (self._count, None))
            self._extents[run] = start, self._count
            self._count += 1

    def mark_gap(self) -> None:
        """Note an unreadable record, which may have been a piece of any run around it."""
        self._gaps.append(self._count)

    def end_file(self) -> list[Format]:
        """Returns the formats of the pieces that the file held."""
        extents, gaps, self._extents, self._gaps = self._extents, self._gaps, {}, []
        for run, (start, end) in extents.items():
            if bisect_left(gaps, start) != bisect_left(gaps, end + 2):
                self._doubtful.add(run)
        return list(dict.fromkeys(self._runs[run][1] for run in extents))

    def gathered(self) -> Iterator[Gathered]:
        if self._table is None:
            return
        rows = groupby(self._table.execute("SELECT run, body FROM piece ORDER BY run, rowid"), lambda row: row[0])
        for run, group in rows:
            pieces: list[Any] | InputError
            try:
                if run in self._doubtful:
                    raise InputError("left out, because an unreadable record next to it may be one of its steps")
                pieces = list(map(Tally().admit, (json.loads(body) for _, body in group)))
            except InputError as error:
                pieces = error
            path, format, name = self._runs[run]
            yield Gathered(path, format, name, pieces)

    def close(self) -> None:
        if self._table is not None:
            self._table.close()


class Tally:
    """Counts the items of one run, which together must keep to the limits of a record."""

    def __init__(self) -> None:
        self._items = self._characters = self._containers = 0

    def admit(self, item: Any) -> Any:
        if isinstance(item, InputError):
            raise item
        self._items += 1
        if self._items > MAX_PIECES:
            raise LimitError(f"a run is over the limit of {MAX_PIECES:,} spans, messages or fields")
        written = repr(item)
        self._characters += len(written)
        self._containers += written.count("{") + written.count("[")
        check_size(self._characters, self._containers)
        return item
