"""`emg train`."""

import json
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any

import typer

from emg_neo4j.cli import options
from emg_neo4j.cli.output import emit, showing_progress, table
from emg_neo4j.errors import InputError
from emg_neo4j.text import plural


def train(
    tasks: Annotated[
        Path, typer.Argument(metavar="TASKS", help='A file with one task a line: text, or JSON with a "task".')
    ],
    agent: Annotated[
        str, typer.Option(metavar="MODULE:FUNCTION", help="Takes a task and guidance, and returns a reward or a run.")
    ],
    episodes: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="How many in all. Default: one for each task.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The same tasks and seed resume a training.")] = 0,
    rollouts: Annotated[
        int, typer.Option(min=0, metavar="N", help="First store this many runs of each task, and learn from them.")
    ] = 0,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """Run an agent, and learn which strategies help it."""
    from emg_neo4j.memory import Memory

    listed = _read_tasks(tasks)
    # What the agent prints is no part of the result.
    with redirect_stdout(sys.stderr), Memory(namespace) as memory, showing_progress() as progress:
        play = _agent(agent)
        if rollouts:
            memory.roll_out(listed, play, rollouts, progress=progress)
            memory.learn(progress=progress)
        report = memory.train(listed, play, episodes=episodes, seed=seed, progress=progress)
    summary = f"Trained for {plural(report.episodes, 'episode')}, {report.guided:,} of them with a strategy."
    if report.resumed:
        summary += f" {report.resumed:,} were done earlier: for new ones, raise --episodes or change --seed."
    rows = [
        (each.episode, f"{each.reward:.3f}", f"{each.baseline:.3f}", f"{each.reward - each.baseline:+.3f}")
        for each in report.curve
    ]
    emit(as_json, report, summary, *(table([("Episode", "With", "Without", "Gain"), *rows]) if rows else ()))


def _read_tasks(path: Path) -> list[Any]:
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', error)}") from error
    tasks = []
    for number, line in enumerate(map(str.strip, lines), 1):
        try:
            if line:
                tasks.append(json.loads(line) if line.startswith("{") else line)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}, line {number}: not JSON ({error})") from error
    return tasks


def _agent(name: str) -> Callable[..., object]:
    sys.path.insert(0, "")  # as `python -m` does, so that a module in this folder is found
    try:
        agent: object = resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"The agent {name} cannot be loaded ({error}): name it as MODULE:FUNCTION.") from error
    if not callable(agent):
        raise InputError(f"The agent {name} is not a function: name it as MODULE:FUNCTION.")
    return agent
