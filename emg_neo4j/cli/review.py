"""`emg lessons`: reading the advice, and overruling it."""

import textwrap
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from emg_neo4j.cli import options
from emg_neo4j.cli.output import emit, note_if_unready

if TYPE_CHECKING:
    from emg_neo4j.guidance.overrides import Override
    from emg_neo4j.guidance.review import Review

app = typer.Typer(rich_markup_mode=None)

Id = Annotated[str, typer.Argument(metavar="ID", help="The id of a lesson or a strategy, or its start.")]
Text = Annotated[str, typer.Argument(metavar="TEXT", help="The words that agents are to get.")]
# Given after the subcommand, it wins over one given before it.
Namespace = Annotated[str | None, typer.Option("--namespace", "-n", metavar="NAME", help="Which memory to use.")]

_RUNS_SHOWN = 3


@app.callback(invoke_without_command=True)
def lessons(
    context: typer.Context,
    new: Annotated[bool, typer.Option("--new", help="Only those that nobody has ruled on.")] = False,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """List lessons and strategies, or overrule one."""
    context.obj = namespace, as_json
    if context.invoked_subcommand:
        return
    from emg_neo4j.memory import Memory

    with Memory(namespace) as memory:
        if not (entries := memory.lessons(new=new)):
            note_if_unready(memory)
    lines = []
    for entry in entries:
        facts = [entry.kind, entry.status, *["speculative"] * entry.speculative, f"confidence {entry.confidence:.2f}"]
        lines += [f"{entry.id[:12]}  {', '.join(facts)}", textwrap.indent(textwrap.fill(entry.text, 106), "    ")]
        evidence = (
            ("for", entry.support, entry.supporting),
            ("against", len(entry.contradicting), entry.contradicting),
        )
        for side, count, runs in evidence:
            if runs:
                lines.append(f"    {count:,} {side}, such as {' '.join(run[:12] for run in runs[:_RUNS_SHOWN])}")
    emit(as_json, entries, *lines or [f"No {'new ' * new}lessons in namespace {namespace}."])


@app.command()
def approve(context: typer.Context, item: Id, namespace: Namespace = None, as_json: options.Json = False) -> None:
    """Serve it where it applies, with --approved-only too."""
    _overrule(context, namespace, as_json, "Approved", lambda review: review.approve(item))


@app.command()
def disable(context: typer.Context, item: Id, namespace: Namespace = None, as_json: options.Json = False) -> None:
    """Never serve it."""
    _overrule(context, namespace, as_json, "Disabled", lambda review: review.disable(item))


@app.command()
def pin(context: typer.Context, item: Id, namespace: Namespace = None, as_json: options.Json = False) -> None:
    """Serve it first, whatever the task."""
    _overrule(context, namespace, as_json, "Pinned", lambda review: review.pin(item))


@app.command()
def reword(
    context: typer.Context, item: Id, text: Text, namespace: Namespace = None, as_json: options.Json = False
) -> None:
    """Serve it in your own words."""
    _overrule(context, namespace, as_json, "Reworded", lambda review: review.reword(item, text))


@app.command()
def add(
    context: typer.Context,
    text: Text,
    tool: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A tool that it is about.")] = None,
    namespace: Namespace = None,
    as_json: options.Json = False,
) -> None:
    """Add a lesson of your own. It starts pinned."""
    _overrule(context, namespace, as_json, "Added", lambda review: review.add(text, tools=tool or ()))


@app.command()
def reset(context: typer.Context, item: Id, namespace: Namespace = None, as_json: options.Json = False) -> None:
    """Take back all that was said of it. A lesson of your own is deleted."""
    _overrule(context, namespace, as_json, "Reset", lambda review: review.reset(item))


def _overrule(
    context: typer.Context, namespace: str | None, as_json: bool, done: str, change: Callable[["Review"], "Override"]
) -> None:
    from emg_neo4j.memory import Memory

    outer_namespace, outer_json = context.obj
    with Memory(namespace or outer_namespace) as memory:
        override = change(memory.review)
    emit(as_json or outer_json, override, f"{done} {override.id}.")
