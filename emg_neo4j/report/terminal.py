"""A comparison for the terminal. Every string goes in as `Text`, so none is read as markup."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.text import Text

from emg_neo4j.corrections import KeyEdit
from emg_neo4j.corrections.correction import SPECULATIVE
from emg_neo4j.corrections.wording import contrast
from emg_neo4j.report.comparison import Comparison, Row, name_of, shown
from emg_neo4j.text import excerpt, plural, printable, quoted

_MARKS = {"kept": "", "changed": "~", "removed": "-", "added": "+"}
_WORD = re.compile(r"\w+")
_SHORT = 30  # Up to this many rows, nothing is folded away.
_CONTEXT = 3
_KEY_WIDTH, _OTHER_WIDTH = 300, 80


@dataclass(frozen=True)
class _Line:
    """Text that wraps beside its margin. A table would pad every line with spaces, which spoils a pipe."""

    margin: Text
    text: Text

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        indent = self.margin.cell_len
        for number, line in enumerate(self.text.wrap(console, max(options.max_width - indent, 10))):
            line.rstrip()
            yield Text.assemble(" " * indent if number else self.margin, line)


def render_terminal(comparison: Comparison, *, full: bool = False) -> RenderableType:
    """The key edits, then the two runs step by step. Long runs are folded, unless `full` is set."""
    correction = comparison.correction
    failed, successful = (
        f"run {excerpt(name_of(run), 40)}, {plural(len(run.steps), 'step')}"
        for run in (comparison.failed, comparison.successful)
    )
    return Group(
        _Line(Text(), Text(excerpt(correction.task, 200), "bold")),
        *([Text(SPECULATIVE, "yellow")] if correction.speculative else []),
        *(_key_edit(rank, edit) for rank, edit in enumerate(correction.key_edits, 1)),
        Text(),
        Text(f"--- failed {failed}", "red"),
        Text(f"+++ successful {successful}", "green"),
        *_steps(comparison, full),
        Text(f"Plan: {comparison.summary}.", "dim"),
    )


def _key_edit(rank: int, edit: KeyEdit) -> _Line:
    text = Text(printable(edit.text))
    text.highlight_regex("`[^`]*`", "cyan")
    return _Line(Text(f"[{rank}] ", "bold yellow"), Text.assemble((f"{edit.kind.replace('_', ' ')}: ", "yellow"), text))


def _steps(comparison: Comparison, full: bool) -> Iterator[_Line]:
    rows = comparison.rows()
    visible = _visible(comparison, rows) if len(rows) > _SHORT and not full else range(len(rows))
    for is_visible, numbers in groupby(range(len(rows)), key=visible.__contains__):
        stretch = [rows[number] for number in numbers]
        if is_visible or len(stretch) <= 2:
            for row in stretch:
                yield from _lines(comparison, row)
        else:
            counts = ((status, sum(row.status == status for row in stretch)) for status in _MARKS)
            told = ", ".join(f"{count} {status}" for status, count in counts if count)
            yield _Line(_margin([], None, None, Text()), Text(f"... {told}", "dim italic"))


def _visible(comparison: Comparison, rows: list[Row]) -> set[int]:
    """The rows near a key edit, the first difference, or either run's end."""
    anchors = [number for number, row in enumerate(rows) if comparison.key_ranks(row)]
    anchors.append(next((number for number, row in enumerate(rows) if row.status != "kept"), 0))
    anchors.append(max(number for number, row in enumerate(rows) if row.failed_step is not None))
    anchors.append(max(number for number, row in enumerate(rows) if row.successful_step is not None))
    return {anchor + offset for anchor in anchors for offset in range(-_CONTEXT, _CONTEXT + 1)}


def _lines(comparison: Comparison, row: Row) -> Iterator[_Line]:
    """One line for a row, or for a changed one, the old line and the new."""
    status, i, j = row
    ranks = comparison.key_ranks(row)
    width = _KEY_WIDTH if ranks else _OTHER_WIDTH
    sides = (comparison.failed, i), (comparison.successful, j)
    steps = [run.steps[number] for run, number in sides if number is not None]
    if status == "changed":
        old, new = contrast(shown(steps[0]), shown(steps[1]), width)
        lines = [(i, None, "~-", _marked(old, new, "red")), (None, j, "~+", _marked(new, old, "green"))]
    else:
        colour = {"removed": "red", "added": "green"}.get(status, "")
        lines = [(i, j, _MARKS[status], Text(excerpt(shown(steps[0]), width), colour))]
    for step, (ours, theirs, mark, text) in zip(steps, lines, strict=False):
        if not step.valid:
            text.append(f"  refused: {quoted(step.result, 50)}", "magenta")
        yield _Line(_margin(ranks, ours, theirs, Text(mark, text.style)), text)


def _marked(action: str, other: str, colour: str) -> Text:
    """The action, with the words that the other lacks in reverse video."""
    text, shared = Text(action, colour), set(_WORD.findall(other))
    for word in _WORD.finditer(action):
        if word[0] not in shared:
            text.stylize("reverse", *word.span())
    return text


def _margin(ranks: list[int], i: int | None, j: int | None, mark: Text) -> Text:
    badge = f"[{ranks[0]}]" if ranks else ""
    numbers = "".join(f"{'' if number is None else number + 1:>4}" for number in (i, j))
    mark.align("right", 3)
    return Text.assemble((f"{badge:3}", "bold yellow"), (numbers, "dim"), mark, " ")
