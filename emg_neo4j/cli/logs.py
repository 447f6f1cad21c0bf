"""The commands that read logs."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from emg_neo4j.cli import options
from emg_neo4j.cli.output import emit, note, showing_progress, skipped_lines, table, write_page
from emg_neo4j.errors import InputError
from emg_neo4j.text import excerpt, plural

if TYPE_CHECKING:
    from emg_neo4j.readers import Reading
    from emg_neo4j.redaction import Redactor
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
        from emg_neo4j.redaction import Redactor

        return _preview(reading, Redactor(redact or ()), pending, as_json)

    from emg_neo4j.ingestion import IngestError
    from emg_neo4j.memory import Memory

    failed = None
    with Memory(namespace, profile=profile, redact=redact or ()) as memory, showing_progress() as progress:
        try:
            report = memory.ingest(reading, restore=restore, progress=progress)
        except IngestError as error:
            report, failed = error.report, error
    lines = [f"Stored {plural(report.stored, 'run')} ({plural(report.steps, 'step')}) in namespace {namespace}."]
    lines += [f"Corrected {plural(report.corrected, 'outcome')}."] * bool(report.corrected)
    emit(as_json, report, *lines, *skipped_lines(report.skipped))
    if failed:
        raise failed
    return None


def _preview(reading: "Reading", redactor: "Redactor", pending: bool, as_json: bool) -> None:
    first: list[Trajectory] = []
    with _deferring() as problems:
        for run in reading:
            first = first or [redactor.run(run)]
    files = reading.files
    lines = table(
        [("Format", "Runs", "Successful", "Failed", "No outcome", "Steps", "File")]
        + [(f.format or "?", f.runs, f.successes, f.failures, f.pending, f.steps, f.path) for f in files]
    )
    lines += skipped_lines(reading.skipped)
    lines += [f"Passed over {plural(len(reading.passed_over), 'other file')}."] * bool(reading.passed_over)
    for run in first:
        lines += ["", f"The first run: {excerpt(run.task, 100)}"]
        for number, step in enumerate(run.steps[:_PREVIEWED], 1):
            lines.append(f"  {number}. {excerpt(str(step.action), 60)} → {excerpt(step.result, 50)}")
        lines += [f"  and {plural(len(run.steps) - _PREVIEWED, 'more step')}"] * (len(run.steps) > _PREVIEWED)
    if (unsettled := sum(file.pending for file in files)) and not pending:
        lines.append(
            f"\nNo outcome for {plural(unsettled, 'run')}: storing needs --success, --failure, --outcome-field, "
            "--outcomes or --pending."
        )
    result = {"files": files, "problems": reading.problems, "first_run": first[0].to_record() if first else None}
    emit(as_json, result, *lines, "Nothing was stored.")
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
    from emg_neo4j.graph.profile import DEFAULT_PROFILE, Profile
    from emg_neo4j.redaction import Redactor
    from emg_neo4j.report import render_html, render_terminal

    reading = options.read_logs(paths, success, failure, outcome_field, outcomes)
    rules = Profile.load(profile) if profile else DEFAULT_PROFILE
    runs: list[Trajectory] = []
    with _deferring() as problems:
        runs.extend(reading)
    comparisons, skipped = compare_runs(runs, Redactor(redact or ()), rules, exact)
    if html:
        write_page(html, render_html(comparisons))
    if as_json:
        emit(True, {"corrections": [record_of(each) for each in comparisons], "skipped": skipped})
    elif html:
        print(f"Wrote {html}.")
    else:
        console = Console()
        for comparison in comparisons:
            console.print(render_terminal(comparison, full=full), "")
    note(
        "\n".join(
            [
                f"Compared {plural(len(comparisons), 'failed run')}.",
                *skipped_lines(reading.skipped + Counter(skipped)),
            ]
        )
    )
    if problems:
        raise problems[0]


@contextmanager
def _deferring() -> Iterator[list[InputError]]:
    """Hold back the error that a reading ends with, until the good runs have been dealt with."""
    problems: list[InputError] = []
    try:
        yield problems
    except InputError as error:
        problems.append(error)
