"""Choosing the few differences that are likeliest to have decided the outcome."""

from emg_neo4j.corrections import wording
from emg_neo4j.corrections.commands import command_edits, unexplained_commands
from emg_neo4j.corrections.differences import Differences
from emg_neo4j.corrections.endings import cut_off, loops
from emg_neo4j.corrections.evidence import Evidence
from emg_neo4j.corrections.key_edits import KeyEdit
from emg_neo4j.corrections.steps import Steps
from emg_neo4j.graph.actions import SHELL
from emg_neo4j.graph.runs import Run
from emg_neo4j.trajectory import REPLY

MOST_KEY_EDITS = 3
_LEAST_SCORE = 0.2
_LEAST_SHARE_OF_BEST = 0.5
_CUT_OFF = 0.6


def key_edits(failed: Run, successful: Run, evidence: Evidence) -> tuple[KeyEdit, ...]:
    """At least one key edit, and the likeliest cause first."""
    same_task = _same_task(failed, successful)
    found = [
        *Differences(Steps.matched(failed, successful, same_task=same_task), failed.task, evidence).key_edits(),
        *command_edits(failed, successful, evidence, same_task=same_task),
        *loops(failed, successful),
    ]
    if reason := cut_off(failed, successful):
        found = _after_cut_off(found, reason)
    found.sort(key=lambda edit: -edit.score)
    least = max(_LEAST_SCORE, _LEAST_SHARE_OF_BEST * found[0].score if found else 0)
    chosen: list[KeyEdit] = []
    for edit in found:
        if edit.score >= least and len(chosen) < MOST_KEY_EDITS and not any(_repeats(edit, c) for c in chosen):
            chosen.append(edit.model_copy(update={"score": round(edit.score, 3)}))
    return tuple(chosen) or (_unexplained(failed, successful, same_task),)


def _same_task(failed: Run, successful: Run) -> bool:
    if failed.task_key != successful.task_key:
        return False
    if not failed.loosely_identified or not any(s.action.type == REPLY and s.result for s in failed.steps):
        return True
    # Conversations that open alike are about one thing if they ever act on the same thing.
    ours = {step.action.label for step in failed.steps if step.action.arguments}
    return any(step.action.label in ours for step in successful.steps)


def _after_cut_off(found: list[KeyEdit], reason: str) -> list[KeyEdit]:
    """What a stopped run left undone is less a mistake than a consequence."""
    kept = [KeyEdit(kind="cut_off", score=_CUT_OFF, text=reason)]
    for edit in found:
        undone = edit.kind == "missing" and edit.failed_step is None
        kept.append(edit.model_copy(update={"score": edit.score * _CUT_OFF}) if undone else edit)
    return kept


def _repeats(edit: KeyEdit, earlier: KeyEdit) -> bool:
    """Whether two key edits ask for the same thing."""
    if edit.kind == earlier.kind == "extra":
        return edit.failed_step == earlier.failed_step or edit.text == earlier.text
    same_step = edit.successful_step is not None and edit.successful_step == earlier.successful_step
    return same_step or edit.text == earlier.text


def _unexplained(failed: Run, successful: Run, same_task: bool) -> KeyEdit:
    ours, theirs = ([step for step in run.steps if step.action.type != REPLY] for run in (failed, successful))
    if not same_task:
        reason = "both runs took much the same kinds of action"
    elif [step.action.label for step in ours] == [step.action.label for step in theirs]:
        reason = "both runs took the same actions"
        changed = next((a for a, b in zip(ours, theirs, strict=True) if a.result != b.result), None)
        reason += f", though {wording.action(changed)} had another result" if changed else ""
    elif any(step.action.type == SHELL for step in ours):
        return unexplained_commands(failed, successful)
    else:
        reason = "the runs differ only in steps that seem harmless, such as what they looked at"
    said = " The cause may lie in what was said to the user." if len(ours) < len(failed.steps) else ""
    return KeyEdit(kind="unexplained", score=0, text=f"{wording.UNEXPLAINED}: {reason}.{said}")
