"""The commands that read logs."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from emg_neo4j.cli import options
from emg_neo4j.cli.output import emit, note, say, showing_progress, skipped_lines, step_lines, table, write_page
from emg_neo4j.cli.results import Results
from emg_neo4j.errors import InputError
from emg_neo4j.text import excerpt, plural

if TYPE_CHECKING:
    from emg_neo4j.readers import Reading
    from emg_neo4j.trajectory import Trajectory

_PREVIEWED = 5  # steps


def ingest(
    paths: options.Logs,
    success: options.Success = False,
    failure: options.Failure = False,
    outcome_field: options.OutcomeField = None,
    outcomes: options.OutcomeFile = None,
    pending: Annotated[bool, typer.Option("--pending", help="Store runs with no outcome as pending.")] = False,
    restore: Annotated[bool, typer.Option("--restore", help="Store runs again that were forgotten.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show how the logs are understood.")] = False,
    profile: options.ProfileFile = None,
    redact: options.Redact = None,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """Store the runs in agents' logs."""
    reading = options.read_logs(paths, success, failure, outcome_field, outcomes, pending or dry_run)
    if dry_run:
        _preview(reading, redact or [], profile, pending, as_json)
        return

    from emg_neo4j.ingestion import IngestError
    from emg_neo4j.memory import Memory

    failed = None
    with Memory(namespace, profile=profile, redact=redact or ()) as memory, showing_progress() as progress:
        try:
            report = memory.ingest(reading, restore=restore, progress=progress)
        except IngestError as error:
            report, failed = error.report, error
    lines = [f"Stored {plural(report.stored, 'run')} ({plural(report.steps, 'step')}) in namespace {namespace}."]
    if report.corrected:
        lines.append(f"Corrected {plural(report.corrected, 'outcome')}.")
    emit(as_json, report, *lines, *_left_out(reading, report.skipped))
    if failed:
        raise failed


def _preview(reading: "Reading", redact: list[str], profile: Path | None, pending: bool, as_json: bool) -> None:
    from emg_neo4j.graph.runs import Run
    from emg_neo4j.redaction import Redactor

    redactor, rules = Redactor(redact), options.read_profile(profile)
    first, results = None, Results()
    with _deferring() as problems:
        for trajectory in reading:
            run = Run.of(redactor.run(trajectory), rules)
            first = first or run
            results.add(run.steps)
    files = reading.files
    lines = table(
        [("Format", "Runs", "Successful", "Failed", "No outcome", "Steps", "File")]
        + [(f.format or "?", f.runs, f.successes, f.failures, f.pending, f.steps, f.path) for f in files]
    )
    lines += _left_out(reading, reading.skipped)
    if first:
        lines += ["", *results.lines()]
        steps = [(step.written, step.result if step.valid else f"refused: {step.result}") for step in first.steps]
        lines += ["", f"The first run: {excerpt(first.task, 100)}", *step_lines(steps[:_PREVIEWED])]
        if len(steps) > _PREVIEWED:
            lines.append(f"     and {plural(len(steps) - _PREVIEWED, 'more step')}")
    if (unsettled := sum(file.pending for file in files)) and not pending:
        lines.append(
            f"\nNo outcome for {plural(unsettled, 'run')}: storing needs --success, --failure, --outcome-field, "
            "--outcomes or --pending."
        )
    result = {"files": files, "problems": reading.problems, "first_run": first and first.trajectory.to_record()}
    emit(as_json, result | results.to_record(), *lines, "Nothing was stored.")
    if problems:
        raise problems[0]


def diff(
    paths: options.Logs,
    html: Annotated[Path | None, typer.Option("--html", metavar="FILE", help="Write one page instead.")] = None,
    full: Annotated[bool, typer.Option("--full", help="Show every step of long runs.")] = False,
    exact: options.Exact = False,
    success: options.Success = False,
    failure: options.Failure = False,
    outcome_field: options.OutcomeField = None,
    outcomes: options.OutcomeFile = None,
    profile: options.ProfileFile = None,
    redact: options.Redact = None,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """Compare each failed run with the closest success of its task. Needs no database."""
    from rich.console import Console

    from emg_neo4j.comparing import compare_runs, record_of
    from emg_neo4j.redaction import Redactor
    from emg_neo4j.report import render_html, render_terminal

    reading = options.read_logs(paths, success, failure, outcome_field, outcomes)
    rules = options.read_profile(profile)
    runs: list[Trajectory] = []
    with _deferring() as problems:
        runs.extend(reading)
    comparisons, skipped = compare_runs(runs, Redactor(redact or ()), rules, exact)
    if html:
        write_page(html, render_html(comparisons))
    if as_json:
        emit(True, {"corrections": [record_of(each) for each in comparisons], "skipped": skipped})
    elif html:
        say(f"Wrote {html}.")
    else:
        console = Console()
        for comparison in comparisons:
            console.print(render_terminal(comparison, full=full), "")
    read = sum(file.runs for file in reading.files)
    summary = f"Read {plural(read, 'run')}, and compared {plural(len(comparisons), 'failed run')} with a success."
    note(summary, *_left_out(reading, reading.skipped + Counter(skipped)))
    if problems:
        raise problems[0]


def _left_out(reading: "Reading", skipped: Mapping[str, int]) -> Iterator[str]:
    yield from skipped_lines(skipped)
    if others := reading.passed_over:
        yield f"Passed over {plural(len(others), 'other file')}: {excerpt(', '.join(others[:10]), 100)}"


@contextmanager
def _deferring() -> Iterator[list[InputError]]:
    """Hold back the error that a reading ends with, until the good runs have been dealt with."""
    problems: list[InputError] = []
    try:
        yield problems
    except InputError as error:
        problems.append(error)
