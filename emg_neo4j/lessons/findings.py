"""What one run, and its correction if it has one, says in favour of lessons."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from emg_neo4j.corrections import Correction, KeyEdit
from emg_neo4j.graph.actions import CALL, SHELL, Action
from emg_neo4j.graph.phrases import phrase_of
from emg_neo4j.graph.runs import Run
from emg_neo4j.lessons.privacy import personal_words, terms_in
from emg_neo4j.lessons.records import entities_of
from emg_neo4j.lessons.requests import only_looks
from emg_neo4j.lessons.signatures import is_lasting_refusal, signature_of
from emg_neo4j.lessons.topics import FIELD_NAME, is_phrase, machine_faults, topic_of
from emg_neo4j.lessons.values import Finding, Kind
from emg_neo4j.slots import is_answer
from emg_neo4j.trajectory import REPLY

# Key edits after these, or far behind the first, are mostly harmless differences.
_TRUSTED_EDITS = 2
_TRUSTED_SHARE = 0.7
_OPENING_STEPS = 8
_MOST_ARGUMENTS = 2


def findings_of(run: Run, correction: Correction | None = None, successful: Run | None = None) -> list[Finding]:
    """`successful` is the run that the correction learns from."""
    findings = [*_refusals(run, range(len(run.steps))), *_of_the_machine(run)]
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
    return [(index, edit) for index, edit in enumerate(edits) if edit.score >= _TRUSTED_SHARE * edits[0].score]


def edit_findings(correction: Correction, index: int, failed: Run, successful: Run) -> Iterator[Finding]:
    """The lessons that one key edit supports."""
    edit = correction.key_edits[index]
    number = edit.failed_step
    better = None if edit.successful_step is None else successful.steps[edit.successful_step].action

    def finding(kind: Kind, action: Action, step: int | None, about: str = "") -> Iterator[Finding]:
        if _carries_over(action):
            yield Finding.of(kind, topic_of(action), about, failed.id, step, index, correction.speculative)

    if edit.kind == "missing" and better and edit.successful_step is not None:
        if (other := substitute(failed, successful, edit.successful_step)) is not None:
            yield from finding("risk", failed.steps[other].action, other)
            return
        # To say that a verb was left out tells nothing to a run that used it on other things.
        if not (is_phrase(better) and any(step.valid and step.action.name == better.name for step in failed.steps)):
            yield from finding("omission", better, None)
        if (early := _gone_ahead(failed, successful, edit.successful_step)) is not None:
            yield from finding("risk", failed.steps[early].action, early)
    elif number is None:
        return
    elif edit.kind == "refused":
        yield from (replace(each, key_edit=index) for each in _refusals(failed, [number]))
    elif edit.kind == "wrong" and better and better.type == CALL and better.name == failed.steps[number].action.name:
        # Where many differ, the call was another one altogether, and no one argument is to blame.
        if len(edit.arguments) <= _MOST_ARGUMENTS:
            for argument in filter(FIELD_NAME.fullmatch, edit.arguments):
                yield from finding("argument", better, number, argument)
        # On another record, the action itself was one too many.
        if (entities := entities_of(failed.steps[number].action)) and entities.keys() <= set(edit.arguments):
            yield from finding("risk", better, number)
    elif edit.kind in ("wrong", "extra", "order"):
        yield from finding("risk", failed.steps[number].action, number)


def substitute(failed: Run, successful: Run, skipped: int) -> int | None:
    """The step at which the failed run did something else to the same thing, which the successful run never did."""
    wanted = successful.steps[skipped].action
    known = {step.action.name for step in successful.steps if step.valid}
    for number, step in enumerate(failed.steps):
        is_other = step.valid and step.action.name not in known and not only_looks(topic_of(step.action))
        if is_other and is_phrase(wanted) and wanted.target and step.action.target == wanted.target:
            return number
    return None


def _gone_ahead(failed: Run, successful: Run, skipped: int) -> int | None:
    """The step at which the failed run did what the successful run did only after the skipped step."""
    name = successful.steps[skipped].action.name
    later = (step.action for step in successful.steps[skipped + 1 :] if step.valid and step.action.type != REPLY)
    following = next(later, None)
    for number, step in enumerate(failed.steps):
        if step.valid and step.action.name == name:
            break
        if step.valid and following and step.action.label == following.label:
            return number
    return None


def _refusals(run: Run, numbers: Iterable[int]) -> Iterator[Finding]:
    refused = [(number, run.steps[number]) for number in numbers if is_lasting_refusal(run.steps[number])]
    if not refused:
        return
    # An agent learns who it is dealing with at the start.
    personal = personal_words([*run.steps[:_OPENING_STEPS], *(step for _, step in refused)])
    terms = terms_in(run.steps[:_OPENING_STEPS])
    for number, step in refused:
        topic, signature = topic_of(step.action), signature_of(step, personal, terms, run.profile)
        if topic not in ("", REPLY) and signature is not None:
            yield Finding.of("refusal", topic, signature, run.id, number)


def _of_the_machine(run: Run) -> Iterator[Finding]:
    for number, step in enumerate(run.steps):
        for topic, fault in machine_faults(step):
            yield Finding.of("refusal", topic, fault, run.id, number)


def _habits(run: Run) -> Iterator[Finding]:
    """Any action of a success, but its first, may have something that always comes before it."""
    lasts = _last_of_each_topic(run).items()
    return (Finding.of("habit", topic, "", run.id, number) for topic, number in lasts if number)


def _suspects(run: Run) -> Iterator[Finding]:
    """With no success on the same task to compare with, the last change of any kind may be the mistake."""
    for topic, number in _last_of_each_topic(run).items():
        step = run.steps[number]
        if not (only_looks(topic) or (is_phrase(step.action) and phrase_of(str(step.written)).is_move)):
            yield Finding.of("risk", topic, "", run.id, number, speculative=True)


def _last_of_each_topic(run: Run) -> dict[str, int]:
    steps = enumerate(run.steps)
    return {topic_of(step.action): number for number, step in steps if step.valid and _carries_over(step.action)}


def _carries_over(action: Action) -> bool:
    """The program says too little of a command, and an answer or a reply is right only for its task."""
    return action.type not in (SHELL, REPLY) and not is_answer(action.name)
