"""Results go to standard output, and progress to standard error."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from emg_neo4j.errors import InputError
from emg_neo4j.progress import Progress
from emg_neo4j.text import printable


def emit(as_json: bool, result: object, *lines: str) -> None:
    """Print a result as JSON, or else as these lines."""
    if as_json:
        from pydantic_core import to_jsonable_python

        print(json.dumps(to_jsonable_python(result), indent=2))
    elif lines:
        print(printable("\n".join(lines)))


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)


def table(rows: Sequence[Sequence[object]]) -> list[str]:
    """Rows as lines, in columns."""
    cells = [[f"{cell:,}" if type(cell) is int else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in cells]


def skipped_lines(skipped: Mapping[str, int]) -> Iterable[str]:
    return (f"Skipped {count:,}: {reason}." for reason, count in skipped.items())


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
