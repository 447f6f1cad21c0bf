"""What one run, and its correction if it has one, says in favour of lessons."""

import re
from collections.abc import Iterator

from emg_neo4j.corrections import Correction
from emg_neo4j.graph.actions import CALL, SHELL
from emg_neo4j.graph.runs import NormalStep, Run
from emg_neo4j.lessons.privacy import personal_words, signature_of
from emg_neo4j.lessons.topics import FIELD_NAME, is_phrase, topic_of
from emg_neo4j.lessons.values import Finding
from emg_neo4j.trajectory import REPLY

_PASSING = re.compile(
    r"timed? ?out|rate.?limit|too many requests|temporar|try again (?:later|in)|service unavailable|overloaded"
    r"|connection (?:reset|error)",
    re.IGNORECASE,
)
# Key edits after these, or far behind the first, are mostly harmless differences.
_TRUSTED_EDITS = 2
_TRUSTED_SHARE = 0.5


def is_lasting_refusal(step: NormalStep) -> bool:
    """Whether the step was refused for a reason that waiting would not cure."""
    return not step.valid and not _PASSING.search(step.result[:300])


def findings_of(
    run: Run, correction: Correction | None = None, successful: Run | None = None
) -> list[Finding]:
    """`successful` is the run that the correction learns from."""
    findings = list(_refusals(run))
    if run.success:
        findings += _habits(run)
    elif run.success is False:
        if correction and successful:
            findings += key_findings(correction, run, successful)
        if not correction or correction.speculative:
            findings += _suspects(run, {(each.lesson, each.step) for each in findings})
    return findings


def refusal_finding(run: Run, number: int, key_edit: int | None = None) -> Finding:
    step = run.steps[number]
    accepted = [earlier for earlier in run.steps[:number] if earlier.valid and earlier.action.type == CALL]
    signature = signature_of(step, personal_words([*accepted[:8], step]))
    return Finding.of("refusal", topic_of(step.action), signature, run.id, number, key_edit)


def key_findings(correction: Correction, failed: Run, successful: Run) -> Iterator[Finding]:
    """The lessons that the likeliest key edits support."""
    for index, edit in enumerate(correction.key_edits[:_TRUSTED_EDITS]):
        if edit.score < _TRUSTED_SHARE * correction.key_edits[0].score:
            return
        source = (failed.id, edit.failed_step, index, correction.speculative)
        if edit.kind == "missing" and edit.successful_step is not None:
            topic = topic_of(successful.steps[edit.successful_step].action)
            yield Finding.of("omission", topic, "", *source)
        elif edit.kind in ("wrong", "extra") and edit.failed_step is not None:
            action = failed.steps[edit.failed_step].action
            topic = topic_of(action)
            better = None if edit.successful_step is None else successful.steps[edit.successful_step].action
            if better and topic_of(better) == topic and action.type == CALL:
                for argument in filter(FIELD_NAME.fullmatch, edit.arguments):
                    yield Finding.of("argument", topic, argument, *source)
            else:
                yield Finding.of("risk", topic, "", *source)


def _refusals(run: Run) -> Iterator[Finding]:
    for number, step in enumerate(run.steps):
        if is_lasting_refusal(step) and step.action.type != REPLY and topic_of(step.action):
            yield refusal_finding(run, number)


def _habits(run: Run) -> Iterator[Finding]:
    firsts: dict[str, int] = {}
    for number, step in enumerate(run.steps):
        if number and step.valid and (step.action.type == CALL or is_phrase(step.action)):
            firsts.setdefault(topic_of(step.action), number)
    return (Finding.of("habit", topic, "", run.id, number) for topic, number in firsts.items())


def _suspects(run: Run, known: set[tuple[str, int | None]]) -> Iterator[Finding]:
    """With no success on the same task to compare with, the last action of each kind may have been the mistake."""
    lasts = {
        topic_of(step.action): number
        for number, step in enumerate(run.steps)
        if step.valid and step.action.type not in (REPLY, SHELL)
    }
    for topic, number in lasts.items():
        finding = Finding.of("risk", topic, "", run.id, number, speculative=True)
        if (finding.lesson, number) not in known:
            yield finding
