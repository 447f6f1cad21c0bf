"""Key edits among shell commands, whose meaning lies in their parts and in the files that they write."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from posixpath import basename

from emg_neo4j.corrections import wording
from emg_neo4j.corrections.evidence import Evidence
from emg_neo4j.corrections.key_edits import KeyEdit
from emg_neo4j.corrections.similarity import overlap
from emg_neo4j.graph.actions import command_of, tidy
from emg_neo4j.graph.runs import Run
from emg_neo4j.graph.shell import Part, split_command

_LOOKING = re.compile(
    r"ls|cd|pwd|cat|head|tail|less|nl|wc|[ef]?grep|rg|find|tree|which|type|command|file|stat|du|df|ps|echo|"
    r"printf|sed|awk|sort|uniq|cut|tr|diff|cmp|xxd|od|hexdump|strings|sleep|true|test|\[+|date|uname|whoami|id|"
    r"nproc|free|set|read|git (?:status|log|diff|show|branch)|pip3? (?:list|show)"
)
_OPENED_TO_WRITE = re.compile(r"""open\(\s*['"]([^'"\n]+)['"]\s*,\s*['"][wa]""")
_FILE_NAME = re.compile(r"(?<![\w-])[\w-]++(?:\.\w+)+|(?<=/)[\w-]+")
# With more differing parts than this, each is about as likely to be chance as to be the cause.
_FEW = 8
_WORTH_PAIRING = 0.25


@dataclass(frozen=True, slots=True)
class _Use:
    """A part of the command of one step."""

    step: int
    part: Part
    valid: bool

    @property
    def written(self) -> list[str]:
        """The files that the part plainly writes."""
        program, arguments = self.part.program, self.part.arguments
        in_place = program == "sed" and any(word.startswith("-i") for word in arguments)
        last = arguments[-1:] if in_place or program in ("cp", "mv", "tee") else ()
        return [*self.part.outputs, *last, *_OPENED_TO_WRITE.findall(self.content)]

    @property
    def content(self) -> str:
        return f"{self.part.text}\n{self.part.body}".rstrip()

    @property
    def tokens(self) -> frozenset[str]:
        return frozenset(self.content.split())

    @property
    def acts(self) -> bool:
        return not _LOOKING.fullmatch(self.part.name) or bool(self.written)


def command_edits(failed: Run, successful: Run, evidence: Evidence, *, same_task: bool) -> Iterator[KeyEdit]:
    ours, theirs = _uses(failed), _uses(successful)
    extra, missing = _unmatched(ours, theirs), [use for use in _unmatched(theirs, ours) if use.valid]
    confidence = min(1.0, _FEW / max(1, len(extra) + len(missing)))
    if same_task:
        yield from _file_edits(failed, ours, theirs)
    if same_task and confidence >= _WORTH_PAIRING:
        for old, new in _alike(extra, missing):
            yield _wrong(failed, old, new, 0.8 * confidence * evidence.need(new.part.name))
            extra.remove(old)
            missing.remove(new)
    our_programs = {use.part.name for use in ours if use.valid and use.acts}
    for use in missing:
        name = use.part.name
        if name in our_programs and not (same_task and confidence == 1):
            continue
        successes, failures = evidence.counts(name)
        decisive = successes == evidence.successes >= 3 and not failures
        text = f"Run {wording.code(use.part.text if same_task else name)}: the failed run never did."
        yield KeyEdit(
            kind="missing",
            successful_step=use.step,
            score=max(0.7 * confidence * evidence.need(name), 0.3 * decisive) / (1 + (name in our_programs)),
            text=text + ("" if name in our_programs else wording.support(evidence, name)),
        )
    for use in extra:
        if use.valid:
            text = f"Do not run {wording.code(use.part.text)}: the successful run did not."
            score = 0.5 * confidence * evidence.harm(use.part.name)
            yield KeyEdit(kind="extra", failed_step=use.step, score=score, text=text)


def unexplained_commands(failed: Run, successful: Run) -> KeyEdit:
    """The admission that no command stands out, with the likeliest place to look."""
    text = f"{wording.UNEXPLAINED}: no one command stands out among those that differ."
    for path, old, new in _named_writes(failed.task, _uses(failed), _uses(successful)):
        if old:
            text += f" Compare what the two runs last wrote to {wording.code(path)}."
            return KeyEdit(kind="unexplained", failed_step=old.step, successful_step=new.step, score=0, text=text)
    return KeyEdit(kind="unexplained", score=0, text=text)


def _uses(run: Run) -> list[_Use]:
    return [
        _Use(number, part, step.valid)
        for number, step in enumerate(run.steps)
        for part in split_command(command_of(step.written, run.profile) or "")
    ]


def _unmatched(uses: list[_Use], others: list[_Use]) -> list[_Use]:
    """The last use of each part that does more than look, and that the other run does not have."""
    seen = {tidy(use.content) for use in others if use.valid}
    last = {tidy(use.content): use for use in uses if use.acts}
    return [use for content, use in last.items() if content not in seen]


def _alike(extra: list[_Use], missing: list[_Use]) -> list[tuple[_Use, _Use]]:
    """Pairs of parts that call one program in much the same way."""
    olds, news = ([(use, use.tokens) for use in uses] for uses in (extra, missing))
    candidates = [
        (alike, old, new)
        for old, old_tokens in olds
        for new, new_tokens in news
        if (alike := overlap(old_tokens, new_tokens)) >= (0.25 if old.part.name == new.part.name else 0.5)
    ]
    pairs: list[tuple[_Use, _Use]] = []
    for _, old, new in sorted(candidates, key=lambda entry: (-entry[0], -entry[1].step)):
        if all(old is not taken and new is not given for taken, given in pairs):
            pairs.append((old, new))
    return pairs


def _wrong(failed: Run, old: _Use, new: _Use, score: float) -> KeyEdit:
    if tidy(old.part.text) == tidy(new.part.text):
        before, after = wording.contrast(*_first_changed_lines(old.part.body, new.part.body))
        place = f"In the text given to {wording.code(old.part.text)}"
        if before and after:
            text = f"{place}, write {wording.code(after)}, not {wording.code(before)}."
        else:
            text = f"{place}, {'add' if after else 'leave out'} {wording.code(after or before)}."
    else:
        before, after = wording.contrast(tidy(old.part.text), tidy(new.part.text), 120)
        text = f"Run {wording.code(after)}, not {wording.code(before)}."
    if not old.valid:
        text += f" That {wording.refusal(failed.steps[old.step])}."
    return KeyEdit(
        kind="wrong" if old.valid else "refused",
        failed_step=old.step,
        successful_step=new.step,
        arguments=_command_argument(failed, old.step),
        score=score,
        text=text,
    )


def _command_argument(run: Run, step: int) -> tuple[str, ...]:
    command = tidy(command_of(run.steps[step].written, run.profile) or "")
    return tuple(name for name, value in run.steps[step].action.arguments.items() if value == command)


def _first_changed_lines(old: str, new: str) -> tuple[str, str]:
    olds, news = old.splitlines()[:2000], new.splitlines()[:2000]
    for tag, i, i_end, j, j_end in SequenceMatcher(None, olds, news).get_opcodes():
        if tag != "equal":
            return " ".join(olds[i:i_end]).strip(), " ".join(news[j:j_end]).strip()
    return "", ""


def _named_writes(task: str, ours: list[_Use], theirs: list[_Use]) -> Iterator[tuple[str, _Use | None, _Use]]:
    """Each run's last write of the files that the task names, which are what it is most likely judged by."""
    olds, news = (
        {basename(path): (path, use) for use in uses if use.valid for path in use.written} for uses in (ours, theirs)
    )
    for name in dict.fromkeys(_FILE_NAME.findall(task)):
        if name in news:
            path, new = news[name]
            old = olds[name][1] if name in olds else None
            if old is None or tidy(old.content) != tidy(new.content):
                yield path, old, new


def _file_edits(failed: Run, ours: list[_Use], theirs: list[_Use]) -> Iterator[KeyEdit]:
    for path, old, new in _named_writes(failed.task, ours, theirs):
        if old and _comparable(old, new):
            yield _wrong(failed, old, new, 0.85)
        elif not any(basename(path) in use.content for use in ours if use.acts):
            text = f"Write {wording.code(path)}, which the task names: no command of the failed run does."
            yield KeyEdit(kind="missing", successful_step=new.step, score=0.85, text=text)
            return  # Files named later tend to be what the first one produces.


def _comparable(old: _Use, new: _Use) -> bool:
    """Whether two ways to write a file are short or alike enough for their difference to be advice."""
    if old.part.program != new.part.program:
        return False
    return len(set(old.content.splitlines()) ^ set(new.content.splitlines())) <= 4
