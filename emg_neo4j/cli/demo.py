"""`emg demo`: the whole path, on the runs that ship with the package."""

from pathlib import Path
from typing import Annotated

import typer

from emg_neo4j.cli import options
from emg_neo4j.cli.advice import learned_lines
from emg_neo4j.cli.output import emit, say, showing_progress
from emg_neo4j.text import plural

_RUNS = Path(__file__).parent.parent / "demo" / "runs.jsonl"
# No run of the demo has this task.
_TASK = "Your task is to find a(n) plant. First, focus on the thing. Then, move it to the purple box in the art studio."


def demo(
    # It ignores EMG_NAMESPACE, so that the demo's runs never land among real ones by accident.
    namespace: Annotated[str, typer.Option("--namespace", "-n", metavar="NAME", help="Where to put it.")] = "emg-demo",
    as_json: options.Json = False,
) -> None:
    """Ingest, learn and recall on a few runs recorded in ScienceWorld."""
    from rich.console import Console

    from emg_neo4j.memory import Memory
    from emg_neo4j.readers import read_trajectories
    from emg_neo4j.report import render_terminal

    with Memory(namespace) as memory, showing_progress() as progress:
        ingested = memory.ingest(read_trajectories(_RUNS), progress=progress)
        learned = memory.learn(progress=progress)
        shortest = min(memory.comparisons(), key=lambda each: each.correction.plan.cost, default=None)
        guidance = memory.recall(_TASK)
    if as_json:
        emit(as_json, {"ingested": ingested, "learned": learned, "task": _TASK, "guidance": guidance})
        return
    say(f"Stored {plural(ingested.stored, 'new run')} in namespace {namespace}.", *learned_lines(learned))
    if shortest:
        Console().print("\nOne of the corrections:", render_terminal(shortest))
    say("", f"Guidance for a new task: {_TASK}", "", guidance.text, "")
    say(f"Next: emg lessons -n {namespace}, emg report -n {namespace}, or emg browser -n {namespace}")
