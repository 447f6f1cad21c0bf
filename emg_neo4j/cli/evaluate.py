"""`emg evaluate`."""

from functools import partial
from typing import Annotated

import typer

from emg_neo4j.cli import options
from emg_neo4j.cli.output import emit, showing_progress, table
from emg_neo4j.text import plural

_NO_REFUSALS = (
    "No step was read as refused. If some were, list how their results start under `refusals` in a --profile, "
    'or mark them "valid": false.'
)


def evaluate(
    paths: options.Logs,
    folds: Annotated[int, typer.Option(min=2, metavar="N", help="How many parts to split the tasks into.")] = 3,
    success: options.Success = False,
    failure: options.Failure = False,
    outcome_field: options.OutcomeField = None,
    outcomes: options.OutcomeFile = None,
    profile: options.ProfileFile = None,
    redact: options.Redact = None,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """Measure the help on tasks left out of learning. It works in namespaces of its own, and deletes them."""
    from emg_neo4j import evaluation
    from emg_neo4j.memory import Memory

    rules = options.read_profile(profile)
    runs = options.read_logs(paths, success, failure, outcome_field, outcomes)
    open_memory = partial(Memory, profile=rules, redact=redact or ())
    with showing_progress() as progress:
        result = evaluation.evaluate(runs, open_memory, folds=folds, profile=rules, progress=progress)
    rows = [
        (
            each.title,
            _percent(each.share),
            f"{each.hits:,}/{each.cases:,}",
            _percent(each.baseline_share),
            each.baseline,
        )
        for each in result.figures.values()
    ]
    hint = [] if result.figures["refusal_recall"].cases else ["", _NO_REFUSALS]
    summary = f"{plural(result.runs, 'run')} of {plural(result.tasks, 'task')}, in {result.folds} folds by task."
    emit(as_json, result, summary, "", *table([("", "Memory", "", "Baseline", ""), *rows]), *hint)


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"
