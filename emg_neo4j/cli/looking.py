"""The commands that show what is stored."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlsplit

import typer

from emg_neo4j.cli import options
from emg_neo4j.cli.output import emit, note, note_if_unready, step_lines, table, write_page
from emg_neo4j.text import excerpt, plural

if TYPE_CHECKING:
    from emg_neo4j.memory import Memory

_LISTED = 20
_NO_CORRECTIONS = "No corrections. Each needs a failed run, and a success to compare it with."
_PAGE = Path("emg-report.html")


def show(
    name: Annotated[
        str | None,
        typer.Argument(metavar="[ID]", help="Any id, or its first 6 or more characters. Default: list corrections."),
    ] = None,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """Show a run, task, correction, workflow, lesson or strategy."""
    from rich.console import Console

    from emg_neo4j.memory import Memory
    from emg_neo4j.report import render_terminal
    from emg_neo4j.trajectory import Trajectory

    with Memory(namespace) as memory:
        if name is None:
            _list_corrections(memory, as_json)
            return
        shown = memory.show(name)
        fixes = [shown.id] if shown.kind == "correction" else shown.links.get("<- FIXES", [])
        comparisons = [each for fix in fixes if not as_json for each in memory.comparisons(correction=fix)]
    fields = shown.properties | shown.links
    rows = [(key, _plain(value)) for key, value in fields.items() if key not in ("id", "run") and value not in ([], "")]
    lines = [f"{shown.kind.capitalize()} {shown.id}", *table(rows)]
    if (record := shown.properties.get("run")) and not comparisons:
        run = Trajectory.model_validate(record)
        lines += ["", excerpt(run.task, 500), *step_lines((step.action, step.result) for step in run.steps)]
    emit(as_json, shown, *lines)
    for comparison in comparisons:
        Console().print("", render_terminal(comparison))


def _list_corrections(memory: "Memory", as_json: bool) -> None:
    from emg_neo4j.comparing import record_of

    listed = [record_of(each) for each in memory.comparisons(limit=_LISTED)]
    briefs = [(each["id"][:12], excerpt(each["task"], 50), excerpt(each["text"], 90)) for each in listed]
    lines = table([("Correction", "Task", "What went wrong"), *briefs]) if listed else [_NO_CORRECTIONS]
    emit(as_json, listed, *lines)
    if not listed:
        note_if_unready(memory)
    elif (stored := memory.stats().corrections) > len(listed):
        note(f"These are {len(listed)} of {stored:,}. `emg report` shows more.")


def _plain(value: object) -> str:
    if isinstance(value, list):
        more = [f"and {len(value) - _LISTED:,} more"] if len(value) > _LISTED else []
        return "; ".join([*map(_plain, value[:_LISTED]), *more])
    return excerpt(str(value), 1000)


def stats(namespace: options.Namespace = "default", as_json: options.Json = False) -> None:
    """Count what a namespace holds."""
    from emg_neo4j.memory import Memory

    with Memory(namespace) as memory:
        held = memory.stats()
    titles = {name: (field.title or name).capitalize() for name, field in type(held).model_fields.items()}
    emit(as_json, held, *table([(titles[name], value) for name, value in held if value is not None]))


def report(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The page to write.")] = _PAGE,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="The most corrections to draw.")] = 500,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """Write an offline page of failures and their corrections."""
    from emg_neo4j.memory import Memory
    from emg_neo4j.report import render_html

    with Memory(namespace) as memory:
        comparisons, stored = memory.comparisons(limit=limit), memory.stats().corrections
        if not stored:
            note_if_unready(memory)
    write_page(output, render_html(comparisons, title=f"Corrections in {namespace}"))
    result = {"path": str(output), "corrections": len(comparisons), "stored": stored}
    emit(as_json, result, f"Wrote {output}, with {len(comparisons):,} of {plural(stored, 'correction')}.")


def browser(
    launch: Annotated[bool, typer.Option("--open/--no-open", help="Open the address, or only print it.")] = True,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """Explore the graph in Neo4j Browser."""
    from emg_neo4j.server import LocalServer, browser_url
    from emg_neo4j.store.queries import query

    if uri := os.environ.get("NEO4J_URI"):
        parts = urlsplit(uri)
        host = f"[{parts.hostname}]" if ":" in (parts.hostname or "") else parts.hostname
        http = f"https://{host}:7473" if "+s" in parts.scheme else f"http://{host}:7474"
        hint = "That is Neo4j's usual address for Browser. Sign in as you do to your server."
    else:
        # Browser is no client that the server could wait for, so it is told to stay.
        address = LocalServer().start()
        uri, http = address.uri, str(address.http)
        hint = "Sign in as neo4j, with the password from `emg server env`. `emg server stop` stops the server."
    # Browser cannot be handed parameters. A JSON string is also a Cypher one, so the name stays text.
    first = query("explore/a_correction").replace("$namespace", json.dumps(namespace, ensure_ascii=False))
    url = browser_url(http, uri, first)
    emit(as_json, {"url": url, "uri": uri, "query": first}, url)
    note(hint)
    if launch and not as_json:
        import webbrowser

        webbrowser.open(url)
