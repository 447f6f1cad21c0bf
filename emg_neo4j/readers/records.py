"""From a file's JSON values to its records: lists, objects of runs and wrappers are opened."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from emg_neo4j.errors import InputError
from emg_neo4j.readers.formats import FORMATS, format_of
from emg_neo4j.readers.formats.base import Format, Record
from emg_neo4j.readers.parsing import Members, check_size, values
from emg_neo4j.readers.sources import STDIN, opened
from emg_neo4j.readers.transcripts import is_transcript

Found = tuple[Format | None, Record]

_LISTS = ("simulations", "runs", "trajectories", "results", "records", "episodes", "traces", "data", "items")


def records_in(path: Path) -> Iterator[Found]:
    """Each record with its format, which is None if there is none. A value may be the InputError it gave."""
    with opened(path) as text, closing(_Pieces()) as pieces:
        for place, value in values(text):
            for format, record in _unpacked(Record(value, place, None if path == STDIN else path)):
                if format is None or format.pieces is None:
                    yield format, record
                else:
                    pieces.add(format, record)
        yield from pieces.gathered(path)


def _unpacked(record: Record) -> Iterator[Found]:
    value = record.value
    if isinstance(value, str) and not record.place and is_transcript(value):
        record = replace(record, value={"transcript": value})
    if format := format_of(record.value):
        yield format, record
    elif isinstance(value, list | Iterator):
        yield from _items(value, record)
    elif isinstance(value, Members):
        yield from _members(value.pairs, record, {})
    elif isinstance(value, dict) and any(_holds_runs(key, item) for key, item in value.items()):
        yield from _members(value.items(), record, dict(value))
    else:
        yield None, record


def _holds_runs(key: str, value: Any) -> bool:
    if key in _LISTS and isinstance(value, list):
        return not value or any(map(format_of, value))
    return _is_run(value) or (isinstance(value, list) and bool(value) and _is_run(value[0]))


def _is_run(value: Any) -> bool:
    format = format_of(value)
    return format is not None and format.pieces is None


def _items(items: Iterable[Any], around: Record) -> Iterator[Found]:
    for number, item in enumerate(items, 1):
        yield format_of(item), replace(around, value=item, place=_within(around, f"record {number}"))


def _members(pairs: Iterable[tuple[str, Any]], around: Record, header: dict[str, Any]) -> Iterator[Found]:
    """An object that wraps a list of runs, holds runs by name or, if it was too large to tell, is one run."""
    wraps, keyed = False, False
    others: dict[str, Any] = {}
    for key, value in pairs:
        if key in _LISTS and isinstance(value, list | Iterator):
            wraps = True
            yield from _items(value, replace(around, header=header))
            continue
        if isinstance(value, Iterator):
            value = _bounded(value)
        named = replace(around, value=value, key=key, place=_within(around, f"record {json.dumps(key[:80])}"))
        # Pairs that are still streaming may yet turn out to be the fields of one run.
        if not _holds_runs(key, value) or (isinstance(pairs, Iterator) and (others or key == "messages")):
            if keyed and isinstance(value, dict):
                yield None, named
            else:
                header[key] = others[key] = value
        else:
            keyed = True
            yield from [(format_of(value), named)] if _is_run(value) else _items(value, named)
    if keyed:
        for key, value in others.items():
            if isinstance(value, dict):
                yield (
                    None,
                    replace(around, value=value, place=_within(around, f"record {json.dumps(key[:80])}")),
                )
    elif not wraps:
        yield from _unpacked(replace(around, value=others))


def _bounded(items: Iterable[Any]) -> list[Any]:
    """The items of one record, which together must keep to its limits."""
    kept, size = [], 0
    for item in items:
        kept.append(item)
        size += len(repr(item))
        check_size(size, len(kept))
    return kept


def _within(around: Record, place: str) -> str:
    return f"{around.place}, {place}" if around.place else place


class _Pieces:
    """Spans and loose messages, which wait on disk for the end of the file, since runs can interleave."""

    def __init__(self) -> None:
        self._runs: dict[tuple[int, str], int] = {}
        self._table: sqlite3.Connection | None = None

    def add(self, format: Format, record: Record) -> None:
        assert format.pieces is not None
        if self._table is None:
            self._table = sqlite3.connect("", check_same_thread=False)
            self._table.execute("CREATE TABLE piece (run, body)")
        for name, piece in format.pieces(record.value):
            run = self._runs.setdefault((FORMATS.index(format), name), len(self._runs))
            self._table.execute("INSERT INTO piece VALUES (?, ?)", (run, json.dumps(piece)))

    def gathered(self, path: Path) -> Iterator[Found]:
        if self._table is None:
            return
        rows = self._table.execute("SELECT run, body FROM piece ORDER BY run, rowid")
        for (format, name), (_, group) in zip(self._runs, groupby(rows, lambda row: row[0]), strict=True):
            value: Any
            try:
                value = _bounded(json.loads(body) for _, body in group)
            except InputError as error:
                value = error
            yield (
                format_of(value) or FORMATS[format],
                Record(value, name and f"run {name[:80]}", None if path == STDIN else path),
            )

    def close(self) -> None:
        if self._table is not None:
            self._table.close()
