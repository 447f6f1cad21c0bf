"""The `emg` command. Each command imports what it needs when it runs, so that `emg --help` is quick."""

import sys
from io import TextIOWrapper

import typer

from emg_neo4j.cli import advice, demo, evaluate, logs, looking, mcp, review, server, train, upkeep
from emg_neo4j.errors import EmgError
from emg_neo4j.text import printable

app = typer.Typer(
    help="A memory that stops LLM agents repeating their mistakes: logs in, corrections in Neo4j, guidance out.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    demo.demo,
    logs.diff,
    logs.ingest,
    advice.learn,
    advice.recall,
    advice.feedback,
    train.train,
    evaluate.evaluate,
    looking.show,
    looking.stats,
    looking.report,
    looking.browser,
    mcp.mcp,
    upkeep.outcome,
    upkeep.retire,
    upkeep.forget,
    upkeep.rebuild,
    upkeep.export,
):
    app.command()(command)
app.command("import")(upkeep.import_archive)
app.add_typer(review.app, name="lessons")
app.add_typer(server.app, name="server")


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal can show every character of a log
    try:
        app(prog_name="emg")
    except EmgError as error:
        print(f"emg: {printable(str(error))}", file=sys.stderr)
        sys.exit(1)
