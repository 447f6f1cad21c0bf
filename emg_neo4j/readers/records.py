"""From a file's JSON values to its records: lists, objects of runs and wrappers are opened."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from emg_neo4j.errors import InputError
from emg_neo4j.readers.formats import format_of
from emg_neo4j.readers.formats.base import Format, Record
from emg_neo4j.readers.formats.chat import HOLDERS
from emg_neo4j.readers.parsing import values
from emg_neo4j.readers.pieces import Gathered, Pieces, Tally
from emg_neo4j.readers.report import FAULTS, cause_of
from emg_neo4j.readers.sources import STDIN, opened
from emg_neo4j.readers.streaming import Members
from emg_neo4j.readers.transcripts import is_transcript, without_colours
from emg_neo4j.text import quoted

Found = tuple[Format | None, Record]

_LISTS = (
    *("simulations", "runs", "trajectories", "results", "records", "episodes", "data", "items"),
    *("traces", "spans", "resourceSpans", "batches"),
)


def records_in(path: Path, pieces: Pieces) -> Iterator[Found]:
    """Each record with its format, or with None. What cannot be read comes as a record of an InputError.

    A record that is only a piece of a run goes to `pieces`.
    """
    for format, record in _records(path):
        if format is not None and format.pieces is not None:
            try:
                pieces.add(path, format, format.pieces(record.value))
                continue
            except FAULTS as error:
                record = replace(record, value=InputError(cause_of(error, format.expects)))
        if format is None or format.pieces is not None:
            pieces.mark_gap()
        yield format, record


def record_of(run: Gathered) -> Found:
    place = run.name and f"run {quoted(run.name)}"
    return format_of(run.pieces) or run.format, Record(run.pieces, place, None if run.path == STDIN else run.path)


def _records(path: Path) -> Iterator[Found]:
    file, place = None if path == STDIN else path, ""
    try:
        with opened(path) as text:
            for start, value in values(text, lines=not {".jsonl", ".ndjson"}.isdisjoint(path.suffixes)):
                for format, record in _unpacked(Record(value, start, file)):
                    place = record.place
                    yield format, record
    except FAULTS as error:
        yield None, Record(InputError(cause_of(error)), place and f"after {place}", file)


def _unpacked(record: Record) -> Iterator[Found]:
    value = record.value
    if isinstance(value, str) and not record.place and is_transcript(text := without_colours(value)):
        record = replace(record, value={"transcript": text})
    if format := format_of(record.value):
        yield format, record
    elif isinstance(value, list | Iterator) and (value or not record.place):
        yield from _items(value, record)
    elif isinstance(value, Members):
        yield from _members(value.pairs, record, None)
    elif isinstance(value, dict) and _is_collection(value):
        yield from _members(value.items(), record, value)
    else:
        yield None, record


def _is_collection(value: dict[str, Any]) -> bool:
    lists = [items for key in _LISTS if isinstance(items := value.get(key), list)]
    if any(any(map(format_of, items)) or (not items and len(value) == 1) for items in lists):
        return True
    # One run beside plain values is a record with a run inside, and those values may be its outcome.
    plain = sum(not isinstance(item, dict | list) for item in value.values())
    return sum(map(_holds_runs, value.values())) > plain


def _holds_runs(value: Any) -> bool:
    return _is_run(value) or (isinstance(value, list) and any(map(_is_run, value[:3])))


def _is_run(value: Any) -> bool:
    format = format_of(value)
    return format is not None and format.pieces is None


def _items(items: Iterable[Any], around: Record) -> Iterator[Found]:
    for number, item in enumerate(items, 1):
        yield format_of(item), _within(around, item, f"record {number}")


def _members(pairs: Iterable[tuple[str, Any]], around: Record, whole: dict[str, Any] | None) -> Iterator[Found]:
    """An object that wraps a list of runs, holds runs by name or, unless seen `whole`, may be one run."""
    wraps = keyed = False
    tally = Tally()
    others: dict[str, Any] = {}
    for key, value in pairs:
        if key in _LISTS and isinstance(value, list | Iterator):
            wraps = True
            yield from _items(value, replace(around, header=whole or others))
            continue
        if isinstance(value, Iterator):
            value = list(map(Tally().admit, value))
        a_field = whole is None and not keyed and (bool(others) or key in HOLDERS)
        if a_field or not _holds_runs(value):
            others[key] = tally.admit((key, value))[1]
            continue
        keyed = True
        named = _within(replace(around, key=key), value, f"record {quoted(key)}")
        yield from [(format_of(value), named)] if _is_run(value) else _items(value, named)
    if keyed and not wraps:
        yield from ((None, _within(around, value, f"record {quoted(key)}")) for key, value in others.items())
    elif not wraps:
        yield from _unpacked(replace(around, value=others))


def _within(around: Record, value: Any, place: str) -> Record:
    return Record(value, f"{around.place}, {place}" if around.place else place, around.path, around.key, around.header)
