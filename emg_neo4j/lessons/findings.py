"""What one run, and its correction if it has one, says in favour of lessons."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from emg_neo4j.corrections import Correction, KeyEdit
from emg_neo4j.graph.actions import CALL, SHELL, Action
from emg_neo4j.graph.runs import NormalStep, Run
from emg_neo4j.lessons.privacy import personal_words, signature_of
from emg_neo4j.lessons.topics import FIELD_NAME, topic_of
from emg_neo4j.lessons.values import Finding, Kind
from emg_neo4j.slots import is_answer
from emg_neo4j.trajectory import REPLY

_PASSING = re.compile(
    r"timed? ?out|rate.?limit|too many requests|temporar|try again (?:later|in)|service unavailable|overloaded"
    r"|connection (?:reset|error)",
    re.IGNORECASE,
)
# Key edits after these, or far behind the first, are mostly harmless differences.
_TRUSTED_EDITS = 2
_TRUSTED_SHARE = 0.7
_OPENING_STEPS = 8


def is_lasting_refusal(step: NormalStep) -> bool:
    """Whether the step was refused for a reason that waiting would not cure."""
    return not step.valid and not _PASSING.search(step.result[:300])


def findings_of(
    run: Run, correction: Correction | None = None, successful: Run | None = None
) -> list[Finding]:
    """`successful` is the run that the correction learns from."""
    findings = _refusals(run, range(len(run.steps)))
    if run.success:
        findings += _habits(run)
    elif run.success is False:
        if correction and successful:
            for index, _ in trusted_edits(correction):
                findings += edit_findings(correction, index, run, successful)
        if not correction or correction.speculative:
            findings += _suspects(run)
    # Where two say the same of a step, the one that rests on a key edit is kept.
    kept: dict[tuple[str, int | None], Finding] = {}
    for finding in findings:
        if (finding.lesson, finding.step) not in kept or finding.key_edit is not None:
            kept[finding.lesson, finding.step] = finding
    return list(kept.values())


def trusted_edits(correction: Correction) -> list[tuple[int, KeyEdit]]:
    """The key edits that likely decided the outcome, each with its index."""
    edits = correction.key_edits[:_TRUSTED_EDITS]
    return [
        (index, edit) for index, edit in enumerate(edits) if edit.score >= _TRUSTED_SHARE * edits[0].score
    ]


def edit_findings(correction: Correction, index: int, failed: Run, successful: Run) -> Iterator[Finding]:
    """The lessons that one key edit supports."""
    edit = correction.key_edits[index]
    number = edit.failed_step
    better = None if edit.successful_step is None else successful.steps[edit.successful_step].action

    def finding(kind: Kind, action: Action, step: int | None, about: str = "") -> Iterator[Finding]:
        # The program says too little of a command, and an answer or a reply is right only for its task.
        if action.type not in (SHELL, REPLY) and not is_answer(action.name):
            yield Finding.of(kind, topic_of(action), about, failed.id, step, index, correction.speculative)

    if edit.kind == "missing" and better and edit.successful_step is not None:
        yield from finding("omission", better, None)
        if (early := _gone_ahead(failed, successful, edit.successful_step)) is not None:
            yield from finding("risk", failed.steps[early].action, early)
    elif number is None:
        return
    elif edit.kind == "refused":
        yield from (replace(each, key_edit=index) for each in _refusals(failed, [number]))
    elif (
        edit.kind == "wrong"
        and better
        and better.type == CALL
        and better.name == failed.steps[number].action.name
    ):
        for argument in filter(FIELD_NAME.fullmatch, edit.arguments):
            yield from finding("argument", better, number, argument)
    elif edit.kind in ("wrong", "extra", "order"):
        yield from finding("risk", failed.steps[number].action, number)


def _gone_ahead(failed: Run, successful: Run, skipped: int) -> int | None:
    """The step at which the failed run did what the successful run did only after the skipped step."""
    name = successful.steps[skipped].action.name
    later = (
        step.action for step in successful.steps[skipped + 1 :] if step.valid and step.action.type != REPLY
    )
    following = next(later, None)
    for number, step in enumerate(failed.steps):
        if step.valid and step.action.name == name:
            break
        if step.valid and following and step.action.label == following.label:
            return number
    return None


def _refusals(run: Run, numbers: Iterable[int]) -> list[Finding]:
    steps = [(number, run.steps[number]) for number in numbers if is_lasting_refusal(run.steps[number])]
    # An agent learns who it is dealing with at the start.
    personal = personal_words(run.steps[:_OPENING_STEPS]) if steps else set()
    return [
        Finding.of(
            "refusal", topic_of(step.action), signature_of(step, personal, run.profile), run.id, number
        )
        for number, step in steps
        if step.action.type != REPLY and topic_of(step.action)
    ]


def _habits(run: Run) -> Iterator[Finding]:
    firsts: dict[str, int] = {}
    for number, step in enumerate(run.steps):
        if (
            number
            and step.valid
            and step.action.type not in (REPLY, SHELL)
            and not is_answer(step.action.name)
        ):
            firsts.setdefault(topic_of(step.action), number)
    return (Finding.of("habit", topic, "", run.id, number) for topic, number in firsts.items())


def _suspects(run: Run) -> Iterator[Finding]:
    """With no success on the same task to compare with, the last action of any kind may be the mistake."""
    lasts = {
        topic_of(step.action): number
        for number, step in enumerate(run.steps)
        if step.valid and step.action.type not in (REPLY, SHELL) and not is_answer(step.action.name)
    }
    return (
        Finding.of("risk", topic, "", run.id, number, speculative=True) for topic, number in lasts.items()
    )
