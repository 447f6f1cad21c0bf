"""The commands that learn, give guidance, and hear how it went."""

import json
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from emg_neo4j.cli import options
from emg_neo4j.cli.output import emit, note, note_if_unready, showing_progress, skipped_lines
from emg_neo4j.errors import InputError
from emg_neo4j.text import plural

if TYPE_CHECKING:
    from emg_neo4j.learning.pipeline import LearnReport


def learn(
    exact: options.Exact = False,
    machine: options.Machine = None,
    llm_url: options.LlmUrl = None,
    llm_model: options.LlmModel = None,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """Learn from the runs that are new or changed."""
    from emg_neo4j.memory import Memory
    from emg_neo4j.strategies import StrategySettings

    settings = StrategySettings(machine=machine, llm_url=llm_url, llm_model=llm_model)
    with Memory(namespace, strategies=settings) as memory, showing_progress() as progress:
        report = memory.learn(exact=exact, progress=progress)
        if not report.tasks:
            note_if_unready(memory)
    emit(as_json, report, *learned_lines(report))


def learned_lines(report: "LearnReport") -> list[str]:
    if not any(report.model_dump().values()):
        return ["Nothing new to learn."]
    what = f"Learned from {plural(report.tasks, 'task')}" if report.tasks else "Brought the memory up to date"
    summary = (
        f"{what}: wrote {plural(report.corrections, 'correction')} "
        f"({report.speculative:,} speculative), {plural(report.lessons, 'lesson')}, "
        f"{plural(report.strategies, 'strategy', 'strategies')} and {plural(report.workflows, 'task workflow')}."
    )
    return [summary, *skipped_lines(report.skipped)]


def recall(
    task: Annotated[str, typer.Argument(metavar="TASK", help="The task's text, or - to read it from standard input.")],
    messages: Annotated[bool, typer.Option("--messages", help="TASK is a JSON list of chat messages.")] = False,
    max_tokens: Annotated[int, typer.Option(min=0, metavar="N", help="The most that the text may take.")] = 600,
    strategies: Annotated[int, typer.Option(min=0, metavar="N", help="The most strategies to add.")] = 3,
    tool: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A tool that the agent has. Advice on others is left out.")
    ] = None,
    approved_only: options.ApprovedOnly = False,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """Print guidance for a task, ready for a prompt."""
    from emg_neo4j.memory import Memory

    try:
        text = sys.stdin.buffer.read().decode("utf-8-sig") if task == "-" else task
        query = json.loads(text) if messages else text
    except (ValueError, RecursionError) as error:
        raise InputError(f"TASK is not {'a JSON list of messages' if messages else 'UTF-8'}: {error}") from error
    with Memory(namespace, approved_only=approved_only) as memory:
        guidance = memory.recall(query, max_tokens=max_tokens, strategies=strategies, tools=tool)
        emit(as_json, guidance, *filter(None, [guidance.text]))
        if not (guidance or as_json):
            note("No guidance for this task.")
            note_if_unready(memory)


def feedback(
    guidance: Annotated[str, typer.Argument(metavar="GUIDANCE_ID", help="The id that `emg recall --json` gave.")],
    reward: Annotated[float, typer.Option(metavar="NUMBER", help="How the run went, from 0 to 1.")],
    baseline: Annotated[
        float | None, typer.Option(metavar="NUMBER", help="The reward without guidance. Default: a running mean.")
    ] = None,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """Say how a run that had some guidance went."""
    from emg_neo4j.memory import Memory

    with Memory(namespace) as memory:
        given = memory.feedback(guidance, reward, baseline)
    verb = "Replaced the earlier feedback with" if given.replaced else "Recorded"
    emit(as_json, given, f"{verb} a reward of {given.reward:g} against a baseline of {given.baseline:.3g}.")
