"""A comparison for the terminal. Every string goes in as `Text`, so none is read as markup."""

from collections.abc import Iterator
from itertools import groupby

from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from emg_neo4j.corrections import KeyEdit
from emg_neo4j.corrections.correction import SPECULATIVE
from emg_neo4j.corrections.wording import contrast
from emg_neo4j.graph.runs import NormalStep
from emg_neo4j.report.comparison import Comparison, Row, name_of, shown
from emg_neo4j.text import excerpt, plural, printable, quoted

_MARKS = {"kept": " ", "changed": "~", "removed": "-", "added": "+"}
_SHORT = 30  # Up to this many rows, nothing is folded away.
_CONTEXT = 3
_LONGEST_ACTION = 300


def render_terminal(comparison: Comparison, *, full: bool = False) -> RenderableType:
    """The key edits, then the two runs step by step. Long runs are folded, unless `full` is set."""
    correction = comparison.correction
    failed, successful = (
        f"{excerpt(name_of(run), 40)} ({plural(len(run.steps), 'step')})"
        for run in (comparison.failed, comparison.successful)
    )
    return Group(
        Text(excerpt(correction.task, 200), "bold"),
        Text.assemble((f"- failed {failed}", "red"), "  ", (f"+ successful {successful}", "green")),
        *([Text(SPECULATIVE, "yellow")] if correction.speculative else []),
        Text(),
        _key_edits(correction.key_edits),
        Text(),
        _steps(comparison, full),
        Text(),
        Text(f"Plan: {comparison.summary}.", "dim"),
    )


def _key_edits(edits: tuple[KeyEdit, ...]) -> Table:
    table = Table.grid(Column(no_wrap=True), Column(no_wrap=True), Column(overflow="fold"), padding=(0, 1))
    for rank, edit in enumerate(edits, 1):
        text = Text(printable(edit.text), "bold" if rank == 1 else "")
        text.highlight_regex("`[^`]*`", "cyan")
        table.add_row(_badge([rank]), Text(edit.kind.replace("_", " "), "yellow"), text)
    return table


def _badge(ranks: list[int]) -> Text:
    return Text("".join(f"[{rank}]" for rank in ranks), "bold yellow")


def _steps(comparison: Comparison, full: bool) -> Table:
    margin = (Column(justify="right", no_wrap=True) for _ in range(4))
    table = Table.grid(*margin, Column(overflow="fold"), padding=(0, 1))
    rows = comparison.rows()
    visible = _visible(comparison, rows) if len(rows) > _SHORT and not full else range(len(rows))
    for is_visible, numbers in groupby(range(len(rows)), key=visible.__contains__):
        stretch = [rows[number] for number in numbers]
        if is_visible or len(stretch) <= 2:
            for row in stretch:
                for line in _lines(comparison, row):
                    table.add_row(*line)
        else:
            counts = ((status, sum(row.status == status for row in stretch)) for status in _MARKS)
            told = ", ".join(f"{count} {status}" for status, count in counts if count)
            table.add_row("", "", "", "", Text(f"... {plural(len(stretch), 'step')}: {told}", "dim italic"))
    return table


def _visible(comparison: Comparison, rows: list[Row]) -> set[int]:
    """The rows near a key edit, the first difference, or either run's end."""
    anchors = [number for number, row in enumerate(rows) if comparison.key_ranks(row)]
    anchors.append(next((number for number, row in enumerate(rows) if row.status != "kept"), 0))
    anchors.append(max(number for number, row in enumerate(rows) if row.failed_step is not None))
    anchors.append(max(number for number, row in enumerate(rows) if row.successful_step is not None))
    return {anchor + offset for anchor in anchors for offset in range(-_CONTEXT, _CONTEXT + 1)}


def _lines(comparison: Comparison, row: Row) -> Iterator[tuple[Text, ...]]:
    i, j = row.failed_step, row.successful_step
    ours = None if i is None else comparison.failed.steps[i]
    theirs = None if j is None else comparison.successful.steps[j]
    ranks = comparison.key_ranks(row)
    width = _LONGEST_ACTION if ranks else _LONGEST_ACTION // 3

    def line(mark: str, colour: str, step: NormalStep, action: str, *numbers: int | None) -> tuple[Text, ...]:
        text = Text(action, f"bold {colour}" if ranks else colour)
        if not step.valid:
            text.append(f"  refused: {quoted(step.result, 60)}", "not bold italic magenta")
        margin = (Text("" if number is None else str(number + 1), "dim") for number in numbers)
        return _badge(ranks), *margin, Text(mark, colour), text

    if ours and theirs and row.status == "changed":
        old, new = contrast(shown(ours), shown(theirs), width)
        yield line("~-", "red", ours, old, i, None)
        yield line("~+", "green", theirs, new, None, j)
    elif step := ours or theirs:
        colour = {"removed": "red", "added": "green"}.get(row.status, "default")
        yield line(_MARKS[row.status], colour, step, excerpt(shown(step), width), i, j)
