"""The options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from emg_neo4j.graph.profile import Profile
    from emg_neo4j.readers import Reading

Namespace = Annotated[
    str, typer.Option("--namespace", "-n", envvar="EMG_NAMESPACE", metavar="NAME", help="Which memory to use.")
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Exact = Annotated[bool, typer.Option("--exact", help="Prove every plan the shortest, by integer programming.")]
ProfileFile = Annotated[
    Path | None, typer.Option("--profile", metavar="FILE", help="A TOML profile of the environment.")
]
Redact = Annotated[
    list[str] | None, typer.Option("--redact", metavar="REGEX", help="Redact this too, besides the usual secrets.")
]
ApprovedOnly = Annotated[bool, typer.Option("--approved-only", help="Serve only what a person has approved.")]

Machine = Annotated[
    Path | None, typer.Option("--machine", metavar="FILE", help="A TOML state machine to map runs onto.")
]
LlmUrl = Annotated[
    str | None, typer.Option("--llm-url", metavar="URL", help="An OpenAI-compatible endpoint that helps to learn.")
]
LlmModel = Annotated[str | None, typer.Option("--llm-model", metavar="NAME", help="The model to ask there.")]

Logs = Annotated[list[str], typer.Argument(metavar="PATH...", help="Log files, folders, or - for standard input.")]
Success = Annotated[bool, typer.Option("--success", help="Runs with no outcome succeeded.")]
Failure = Annotated[bool, typer.Option("--failure", help="Runs with no outcome failed.")]
OutcomeField = Annotated[
    str | None, typer.Option("--outcome-field", metavar="FIELD", help="The field with the outcome, as in eval.passed.")
]
OutcomeFile = Annotated[
    Path | None, typer.Option("--outcomes", metavar="FILE", help="A CSV or JSON file of outcomes, by run or task id.")
]


def read_logs(
    paths: list[str], success: bool, failure: bool, field: str | None, file: Path | None, pending: bool = False
) -> "Reading":
    from emg_neo4j.readers import read_trajectories

    given = [each for each in (success or None, False if failure else None, field, file) if each is not None]
    if len(given) > 1:
        raise typer.BadParameter("give only one of --success, --failure, --outcome-field and --outcomes")
    return read_trajectories(paths, success=given[0] if given else None, pending=pending)


def read_profile(path: Path | None) -> "Profile":
    from emg_neo4j.graph.profile import DEFAULT_PROFILE, Profile

    return Profile.load(path) if path else DEFAULT_PROFILE
