"""`emg server`: the local Neo4j. All namespaces share it."""

import shlex

import typer

from emg_neo4j.cli import options
from emg_neo4j.cli.output import emit

app = typer.Typer(help="Start, stop or look at the local Neo4j.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def start(namespace: options.Namespace = "default", as_json: options.Json = False) -> None:
    """Start it, and keep it running until it is stopped."""
    from emg_neo4j.server import LocalServer

    LocalServer().start()
    status(namespace, as_json)


@app.command()
def stop(namespace: options.Namespace = "default", as_json: options.Json = False) -> None:
    """Stop it. The next command that needs it starts it again."""
    from emg_neo4j.server import LocalServer

    LocalServer().stop()
    status(namespace, as_json)


@app.command()
def status(namespace: options.Namespace = "default", as_json: options.Json = False) -> None:
    """Say whether it runs, and where."""
    from emg_neo4j.server import LocalServer

    found = LocalServer().status()
    state = f"Running at {found.uri}, as process {found.pid}." if found.running else "Not running."
    emit(as_json, found, state, f"Data: {found.home}", f"Log: {found.log}")


@app.command()
def env(namespace: options.Namespace = "default", as_json: options.Json = False) -> None:
    """Print the NEO4J_* lines with which other tools reach it. It keeps running for them."""
    from emg_neo4j.server import LocalServer

    address = LocalServer().start()
    variables = {
        "NEO4J_URI": address.uri,
        "NEO4J_USERNAME": address.username,
        "NEO4J_PASSWORD": address.password,
        "NEO4J_DATABASE": "neo4j",
    }
    emit(as_json, variables, *(f"{name}={shlex.quote(value)}" for name, value in variables.items()))
