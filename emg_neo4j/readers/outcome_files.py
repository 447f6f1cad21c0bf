"""A table of outcomes, from a mapping or from a CSV or JSON file."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from emg_neo4j.errors import InputError
from emg_neo4j.readers.parsing import values
from emg_neo4j.readers.sources import READ_ERRORS, opened
from emg_neo4j.readers.streaming import Members
from emg_neo4j.readers.values import first, outcome

# (task id, run id). None stands for any; a task id of "" for a log that has none.
Key = tuple[str | None, str | None]
Row = tuple[str, Mapping[str, Any]]

_RUNS = ("run_id", "run", "trace_id", "trial_id", "trial_name", "session_id", "conversation_id", "thread_id")
_FILES = ("file", "filename", "file_name", "path")
_TASKS = ("task_id", "instance_id", "task_name", "task")
_EITHER = ("id", "name")
_VERDICTS = ("success", "resolved", "is_resolved", "passed", "correct", "outcome", "reward", "score", "result")
_EXPECTED = "expected an id column (run_id, task_id, trace_id or file) and an outcome column (success or reward)"


def outcome_table(source: Any) -> dict[Key, list[bool | float]]:
    """The different outcomes given under each key. More than one is an error for the run that meets them."""
    table: dict[Key, list[bool | float]] = {}
    label = source if isinstance(source, Path) else "the outcomes given"
    place = ""
    try:
        for place, row in _file_rows(source) if isinstance(source, Path) else _json_rows(source, ""):
            row = {_column(name): value for name, value in row.items()}
            if row.keys().isdisjoint(_VERDICTS):
                raise InputError(_EXPECTED)
            found = outcome(first(row, *_VERDICTS))
            if found is not None:
                if found == outcome(row.get("score")) and "reward" not in row and not 0 <= found <= 1:
                    raise InputError("a score must be from 0 to 1; on another scale, add a success column")
                for key in _keys(row):
                    if found not in table.setdefault(key, []):
                        table[key].append(found)
            place = ""
    except (InputError, csv.Error, RecursionError, *READ_ERRORS) as error:
        cause = error.strerror or error if isinstance(error, OSError) else error
        raise InputError(f"{label}{', ' if place else ''}{place}: {cause}") from None
    return table


def comparable(id: Any) -> str:
    """An id without what a spreadsheet or an editor may have done to it."""
    return re.sub(r"^(\d+)\.0$", r"\1", unicodedata.normalize("NFC", str(id).strip()))


def _column(name: Any) -> str:
    return re.sub(r"[\s-]+|(?<=[a-z])(?=[A-Z])", "_", str(name).strip()).lower()


def _keys(row: Mapping[str, Any]) -> list[Key]:
    run, task, either, trial = (
        None if (value := first(row, *names)) is None else comparable(value)
        for names in ((*_RUNS, *_FILES), _TASKS, _EITHER, ("trial",))
    )
    if task and trial and not run:
        return [(task, f"trial {trial}")]
    if task and (run or either):
        return [(task, run or either), ("", run or either)]
    if run or task:
        return [(task, run)]
    if either:
        return [(None, either), (either, None)]
    raise InputError(f"an outcome has no id; {_EXPECTED}")


def _file_rows(path: Path) -> Iterator[Row]:
    with opened(path) as text:
        for place, value in values(text):
            if isinstance(value, InputError):
                raise InputError(f"{place}: {value}" if place else str(value))
            yield from _csv_rows(value) if isinstance(value, str) else _json_rows(value, place)


def _json_rows(value: Any, place: str) -> Iterator[Row]:
    if isinstance(value, Members):
        value = {key: list(item) if isinstance(item, Iterator) else item for key, item in value.pairs}
    if isinstance(value, list | Iterator):
        for number, row in enumerate(value, 1):
            yield f"record {number}", row if isinstance(row, dict) else {}
    elif not isinstance(value, Mapping):
        raise InputError(_EXPECTED)
    elif "resolved_ids" in value:  # SWE-bench's and Terminal-Bench's summary of a whole evaluation
        for name, verdict in (("resolved_ids", True), ("unresolved_ids", False), ("empty_patch_ids", False)):
            yield from ((name, {"task_id": task, "success": verdict}) for task in value.get(name) or ())
    elif _is_header([_column(name) for name in value]):
        yield place, value
    elif len(value) == 1 and isinstance(rows := next(iter(value.values())), list):
        yield from _json_rows(rows, place)
    else:
        for name, item in value.items():
            yield f'"{name}"', {"id": name, **(item if isinstance(item, dict) else {"success": item})}


def _is_header(columns: list[str]) -> bool:
    named = set(columns).isdisjoint
    return not named(_VERDICTS) and not named((*_RUNS, *_FILES, *_TASKS, *_EITHER))


def _csv_rows(text: str) -> Iterator[Row]:
    """The rows under the header, which also shows the delimiter. Titles above it are passed over."""
    for delimiter in ",;\t|":
        rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        header = next((row for row in rows if _is_header(list(map(_column, row)))), None)
        if header is None:
            continue
        for row in rows:
            cells = [cell.strip() for cell in row]
            if any(cells[len(header) :]):
                raise InputError(f"line {rows.line_num} has more cells than the header")
            if delimiter != ",":
                cells = [re.sub(r"^(-?\d),(\d+)$", r"\1.\2", cell) for cell in cells]
            if any(cells) and row != header:
                yield f"line {rows.line_num}", dict(zip(header, cells + [""] * len(header), strict=False))
        return
    raise InputError(f"no header row; {_EXPECTED}")
