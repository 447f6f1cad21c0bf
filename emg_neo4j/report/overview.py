"""The kinds of failure that a set of corrections holds."""

from emg_neo4j.graph.actions import CALL, SHELL
from emg_neo4j.report.comparison import Comparison
from emg_neo4j.text import excerpt

_HEADINGS = {
    "wrong": "Wrong {}",
    "missing": "Missing {}",
    "extra": "Needless {}",
    "refused": "Refused {}",
    "loop": "Stuck on {}",
    "order": "Out of order: {}",
    "cut_off": "Cut off before the end",
    "unexplained": "Not explained by the actions",
}


def failure_of(comparison: Comparison) -> str:
    """A name for the top key edit that leaves out ids and objects, so that like failures share it."""
    edit = comparison.correction.key_edits[0]
    if edit.successful_step is not None:
        action = comparison.successful.steps[edit.successful_step].action
    else:
        action = comparison.failed.steps[edit.failed_step or 0].action
    subject = "shell command" if action.type == SHELL else f"`{excerpt(action.name, 60)}`"
    if edit.kind == "wrong" and edit.arguments and action.type == CALL:
        subject = f"`{excerpt(edit.arguments[0], 60)}` in {subject}"
    return _HEADINGS[edit.kind].format(subject)
