"""Results go to standard output, and progress to standard error."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from emg_neo4j.errors import InputError
from emg_neo4j.progress import Progress
from emg_neo4j.text import excerpt, plural, printable

if TYPE_CHECKING:
    from emg_neo4j.memory import Memory


def emit(as_json: bool, result: object, *lines: str) -> None:
    """Print a result as JSON, or else as these lines."""
    if as_json:
        from pydantic_core import to_jsonable_python

        print(json.dumps(to_jsonable_python(result), indent=2))
    elif lines:
        say(*lines)


def say(*lines: str) -> None:
    print(printable("\n".join(lines)))


def note(*lines: str) -> None:
    print(printable("\n".join(lines)), file=sys.stderr)


def note_if_unready(memory: "Memory") -> None:
    """Say what is to be done first, if that is why a command had nothing to show."""
    held = memory.stats()
    if not held.runs:
        note(f"Namespace {memory.namespace} is empty: run `emg ingest PATH`, then `emg learn`.")
    elif held.unlearned:
        note("Some runs wait for `emg learn`.")
    elif held.pending:
        note(f"No outcome yet for {plural(held.pending, 'run')}: `emg outcome` supplies one.")


def table(rows: Sequence[Sequence[object]]) -> list[str]:
    """Rows as lines, in columns."""
    cells = [[f"{cell:,}" if type(cell) is int else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in cells]


def skipped_lines(skipped: Mapping[str, int]) -> Iterable[str]:
    return (f"Skipped {count:,}: {reason}." for reason, count in skipped.items())


def step_lines(steps: Iterable[tuple[object, str]]) -> Iterator[str]:
    """Actions with their results."""
    for number, (action, result) in enumerate(steps, 1):
        yield f"{number:3}. {excerpt(str(action), 80)} → {excerpt(result, 80)}"


def write_page(path: Path, html: str) -> None:
    try:
        path.write_text(html, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}") from error


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """A bar on a terminal. In a log, a line as each stage begins."""
    current = [""]
    if not sys.stderr.isatty():

        def announce(stage: str, done: int, total: int | None) -> None:
            if current[0] != stage:
                current[0] = stage
                note(f"{stage}...")

        yield announce
        return

    from rich import progress
    from rich.console import Console

    columns = (progress.TextColumn("{task.description}"), progress.BarColumn(), progress.MofNCompleteColumn())
    bar = progress.Progress(*columns, progress.TimeElapsedColumn(), console=Console(stderr=True), transient=True)

    def show(stage: str, done: int, total: int | None) -> None:
        # It starts late, so that a first use's own progress, downloading Neo4j, has the terminal first.
        bar.start()
        if current[0] != stage:
            current[0] = stage
            for task in bar.task_ids:
                bar.remove_task(task)
            bar.add_task(stage, total=total)
        bar.update(bar.task_ids[0], completed=done, total=total)

    try:
        yield show
    finally:
        bar.stop()
