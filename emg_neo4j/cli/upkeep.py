"""The commands that change, delete or move what is stored."""

import json
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from emg_neo4j.cli import options
from emg_neo4j.cli.advice import learned_lines
from emg_neo4j.cli.output import emit, showing_progress, skipped_lines
from emg_neo4j.text import plural

Task = Annotated[str | None, typer.Option("--task", metavar="ID", help="A task, by its log's id or its stored one.")]


def outcome(
    run: Annotated[str, typer.Argument(metavar="RUN_ID", help="The log's id of the run, or its stored one.")],
    success: Annotated[bool | None, typer.Option("--success/--failure", help="How it ended.")] = None,
    reward: Annotated[float | None, typer.Option(metavar="NUMBER", help="Its reward. 1 or more is a success.")] = None,
    task: Task = None,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """Supply or correct the outcome of a stored run."""
    from emg_neo4j.memory import Memory

    if success is None and reward is None:
        raise typer.BadParameter("give --success, --failure or --reward")
    with Memory(namespace) as memory:
        stored = memory.set_outcome(run, success, reward=reward, task=task)
    emit(as_json, {"run": stored}, f"Set the outcome of run {stored}. `emg learn` takes it into account.")


def retire(
    before: Annotated[str | None, typer.Option(metavar="DATE", help="Runs from before this date or time.")] = None,
    tag: Annotated[str | None, typer.Option("--tag", metavar="TAG", help="Runs with this tag.")] = None,
    tool: Annotated[str | None, typer.Option(metavar="NAME", help="Runs that used this tool.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Count them as evidence again.")] = False,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """Stop counting some runs as evidence, without deleting them."""
    from emg_neo4j.memory import Memory

    with Memory(namespace) as memory:
        count = memory.retire(before=before, tag=tag, tool=tool, undo=undo)
    verb = "Brought back" if undo else "Retired"
    emit(as_json, {"runs": count}, f"{verb} {plural(count, 'run')}. `emg learn` takes it into account.")


def forget(
    run: Annotated[str | None, typer.Option(metavar="ID", help="A run, by its log's id or its stored one.")] = None,
    task: Task = None,
    metadata: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="Runs whose metadata has all of these.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="The whole namespace.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list the runs.")] = False,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """Delete runs for good, with all that was learned from them."""
    from emg_neo4j.memory import Memory

    if not all("=" in pair for pair in metadata or ()):
        raise typer.BadParameter("write --metadata as KEY=VALUE")
    match = dict(pair.split("=", 1) for pair in metadata or ())
    with Memory(namespace) as memory, showing_progress() as progress:
        gone = memory.forget(
            run=run, task=task, metadata=match, everything=everything, dry_run=dry_run, progress=progress
        )
    verb = "Would forget" if dry_run else "Forgot"
    emit(as_json, gone, *gone.runs * dry_run, f"{verb} {plural(len(gone.runs), 'run')}.")


def rebuild(
    profile: options.ProfileFile = None,
    exact: options.Exact = False,
    machine: options.Machine = None,
    llm_url: options.LlmUrl = None,
    llm_model: options.LlmModel = None,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """Learn everything afresh, and re-embed the tasks."""
    from emg_neo4j.memory import Memory
    from emg_neo4j.strategies import StrategySettings

    settings = StrategySettings(machine=machine, llm_url=llm_url, llm_model=llm_model)
    with Memory(namespace, profile=profile, strategies=settings) as memory, showing_progress() as progress:
        report = memory.rebuild(exact=exact, progress=progress)
    emit(as_json, report, *learned_lines(report))


def export(
    file: Annotated[str, typer.Argument(metavar="[FILE]", help="Where to write. Default: standard output.")] = "-",
    runs: Annotated[bool, typer.Option("--runs", help="Only the runs, in the native format.")] = False,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """Write a namespace to a file, for `emg import`."""
    from emg_neo4j.memory import Memory
    from emg_neo4j.upkeep.archive import replacing

    with Memory(namespace) as memory, nullcontext(sys.stdout) if file == "-" else replacing(Path(file)) as opened:
        if runs:
            counts = {"run": 0}
            for run in memory.iter_runs():
                print(json.dumps(run.to_record()), file=opened)
                counts["run"] += 1
        else:
            counts = memory.export_archive(opened)
    if file != "-":
        emit(as_json, counts, f"Wrote {plural(counts.get('run', 0), 'run')} to {file}.")


def import_archive(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="What `emg export` wrote.")],
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """Add an exported namespace to this one, and learn from it."""
    from emg_neo4j.memory import Memory

    with Memory(namespace) as memory, showing_progress() as progress:
        report = memory.import_archive(file, progress=progress)
    summary = f"Imported {plural(report.stored, 'run')} into namespace {namespace}."
    emit(as_json, report, summary, *skipped_lines(report.skipped))
