"""Runs that are spread over many records: the spans of a trace, or messages logged one a line."""

import json
import sqlite3
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from emg_neo4j.errors import InputError, LimitError
from emg_neo4j.limits import MAX_PIECES
from emg_neo4j.readers.formats.base import Format
from emg_neo4j.readers.streaming import check_size


class Pieces:
    """Runs can interleave, so their pieces wait on disk for the end of the file."""

    def __init__(self) -> None:
        self._extents: dict[tuple[Format, str], list[int]] = {}  # each run's first and last piece
        self._gaps: list[int] = []  # the pieces that follow an unreadable record
        self._count = 0
        self._table: sqlite3.Connection | None = None

    def add(self, format: Format, pieces: Iterable[tuple[str, Any]]) -> None:
        if self._table is None:
            self._table = sqlite3.connect("", check_same_thread=False)
            self._table.execute("CREATE TABLE piece (run, body)")
        for name, piece in pieces:
            extent = self._extents.setdefault((format, name), [self._count, self._count])
            self._table.execute("INSERT INTO piece VALUES (?, ?)", (extent[0], json.dumps(piece)))
            extent[1] = self._count
            self._count += 1

    def mark_gap(self) -> None:
        """Note an unreadable record, which may have been a piece of any run around it."""
        self._gaps.append(self._count)

    def gathered(self) -> Iterator[tuple[Format, str, list[Any] | InputError]]:
        if self._table is None:
            return
        rows = groupby(self._table.execute("SELECT run, body FROM piece ORDER BY run, rowid"), lambda row: row[0])
        for ((format, name), (start, end)), (_, group) in zip(self._extents.items(), rows, strict=False):
            try:
                if bisect_left(self._gaps, start) != bisect_left(self._gaps, end + 2):
                    raise InputError("left out, because an unreadable record next to it may be one of its steps")
                yield format, name, list(map(Tally().admit, (json.loads(body) for _, body in group)))
            except InputError as error:
                yield format, name, error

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
