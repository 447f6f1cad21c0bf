"""The commands that show what is stored."""

import json
import os
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import typer

from emg_neo4j.cli import options
from emg_neo4j.cli.output import emit, note, table, write_page
from emg_neo4j.text import excerpt, plural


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

    from emg_neo4j.comparing import record_of
    from emg_neo4j.memory import Memory
    from emg_neo4j.report import render_terminal
    from emg_neo4j.trajectory import Trajectory

    with Memory(namespace) as memory:
        if name is None:
            listed = [record_of(each) for each in memory.comparisons(limit=20)]
            briefs = [(each["id"][:12], excerpt(each["task"], 50), excerpt(each["text"], 90)) for each in listed]
            return emit(as_json, listed, *table([("Correction", "Task", "What went wrong"), *briefs]))
        shown = memory.show(name)
        fixes = [shown.id] if shown.kind == "correction" else shown.links.get("<- FIXES", [])
        comparisons = [each for fix in fixes if not as_json for each in memory.comparisons(correction=fix)]
    properties = dict(shown.properties)
    run = properties.pop("run", None)
    rows = [(key, _plain(value)) for key, value in (properties | shown.links).items() if value not in ([], "")]
    lines = [f"{shown.kind.capitalize()} {shown.id}", *table(rows)]
    if run and not comparisons:
        trajectory = Trajectory.model_validate(run)
        lines += ["", excerpt(trajectory.task, 500)]
        for number, step in enumerate(trajectory.steps, 1):
            lines.append(f"{number:3}. {excerpt(str(step.action), 100)} → {excerpt(step.result, 100)}")
    emit(as_json, shown, *lines)
    for comparison in comparisons:
        Console().print("", render_terminal(comparison))
    return None


def _plain(value: object) -> str:
    if isinstance(value, list):
        return "; ".join(map(_plain, value[:20])) + f"; and {len(value) - 20} more" * (len(value) > 20)
    return excerpt(str(value), 1000)


def stats(namespace: options.Namespace = "default", as_json: options.Json = False) -> None:
    """Count what a namespace holds."""
    from emg_neo4j.memory import Memory

    with Memory(namespace) as memory:
        held = memory.stats()
    titles = {name: (field.title or name).capitalize() for name, field in type(held).model_fields.items()}
    emit(as_json, held, *table([(titles[name], value) for name, value in held if value is not None]))


def report(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The page to write.")] = Path(
        "emg-report.html"
    ),
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="The most corrections to draw.")] = 500,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """Write one offline page of the commonest failures and their corrections."""
    from emg_neo4j.memory import Memory
    from emg_neo4j.report import render_html

    with Memory(namespace) as memory:
        comparisons, stored = memory.comparisons(limit=limit), memory.stats().corrections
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
