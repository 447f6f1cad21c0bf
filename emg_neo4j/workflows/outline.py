"""What the successful runs of one task have in common, as templates."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from emg_neo4j.graph.actions import SHELL, command_of, fold
from emg_neo4j.graph.runs import NormalStep, Run
from emg_neo4j.slots import is_answer, literal, placeholder, settle, slot
from emg_neo4j.trajectory import REPLY, ToolCall
from emg_neo4j.wording import FUNCTION_WORDS, words
from emg_neo4j.workflows.commands import command_templates

LONGEST = 24  # steps

_BRACKETED = re.compile(r"\s*(\w+) ?\[(.*)\]\s*", re.DOTALL)
_VERB = re.compile(r"[^\W\d]+(?:[-.][^\W\d]+)*\d?")
_SLOTS = re.compile(r"<(\w+)[^<>]*>")
_LONGEST_ACTION = 200
_PLACE_WORDS = frozenset({"to", "from", "in", "on", "into", "onto", "in/on", "under"})
_LINKS = FUNCTION_WORDS | _PLACE_WORDS
_MOST_ARGUMENTS = 8


def outline_of(successes: Sequence[Run]) -> tuple[str, ...]:
    """The steps that most of the runs took, in the order of the most typical run."""
    sketches = Counter(_sketch(run) for run in successes)
    steps: Counter[str] = Counter()
    kinds: Counter[str] = Counter()
    for sketch, count in sketches.items():
        steps.update(dict.fromkeys(sketch, count))
        kinds.update(dict.fromkeys(map(kind_of, sketch), count))
    half = len(successes) / 2

    def typicality(sketch: tuple[str, ...]) -> tuple[float, int, tuple[str, ...]]:
        return sum(kinds[kind] - half for kind in set(map(kind_of, sketch))), -len(sketch), sketch

    typical = max(sketches, key=typicality, default=())
    common = (step for step in typical if kinds[kind_of(step)] > half)
    outline = without_repeats(
        [step if steps[step] > half else settle(step, lambda _: False) for step in common]
    )
    # The end of a run is what completes the task, so a long one keeps both ends.
    return outline if len(outline) <= LONGEST else outline[: LONGEST // 2] + outline[-LONGEST // 2 :]


def tool_of(template: str) -> str:
    """The tool, verb or program that a step starts with."""
    return re.split(r"[ (\[]", template, maxsplit=1)[0]


@lru_cache(maxsize=8192)
def kind_of(template: str) -> str:
    """What steps that differ only in their values share."""
    return tool_of(template) if template.endswith(")") else _SLOTS.sub("<>", template)


def without_repeats(steps: Sequence[str]) -> tuple[str, ...]:
    """The steps with each stretch of up to four that repeats at once kept only once."""
    kept: list[str] = []
    for step in steps:
        kept.append(step)
        for length in range(1, 5):
            if kept[-length:] == kept[-2 * length : -length]:
                del kept[-length:]
                break
    return tuple(kept)


def _sketch(run: Run) -> tuple[str, ...]:
    steps = [step for step in run.steps if step.valid and step.action.type != REPLY]
    templates = [template for step in _without_search(steps, run.task) for template in _templates(step, run)]
    if any(step.action.tool or step.action.type == SHELL for step in steps):
        # Calls change no location, so one that comes again is the same step for another record.
        firsts: dict[str, str] = {}
        for template in templates:
            firsts.setdefault(kind_of(template), template)
        return tuple(firsts.values())
    return without_repeats(templates)


def _without_search(steps: list[NormalStep], task: str) -> list[NormalStep]:
    """Leave out the places that were tried in vain, and the steps that name no object.

    A verb searches if it is tried on three objects or more. Such a step counts only when the step of
    substance before or after it uses its object, or the task names that object exactly.
    """
    objects = [_objects(step) for step in steps]
    tried: dict[str, set[str]] = {}
    for step, named in zip(steps, objects, strict=True):
        if named:
            tried.setdefault(step.action.type, set()).add(named[-1])
    # "open door to kitchen" is about the kitchen: a first object that never changes says nothing.
    fixed = {
        verb
        for verb in tried
        if len(
            {
                named[0]
                for step, named in zip(steps, objects, strict=True)
                if named and step.action.type == verb
            }
        )
        == 1
    }
    searching = [
        bool(named)
        and len(tried[step.action.type]) >= 3
        and (len(named) == 1 or step.action.type in fixed)
        and not words(task).find(named[-1])
        for step, named in zip(steps, objects, strict=True)
    ]
    kept: list[NormalStep] = []
    used: tuple[str, ...] | None = None
    taken: set[int] = set()
    for number in reversed(range(len(steps))):
        step, named = steps[number], objects[number]
        if named is None or used is None:
            used, taken = named or (), set()
        elif not named or step.action.label in taken:
            continue
        elif named[-1] not in used and (searching[number] or _visited_in_vain(number, objects, searching)):
            continue
        elif not searching[number] and (len(named) > 1 or named[-1] not in used):
            used, taken = named, set()
        taken.add(step.action.label)
        kept.append(step)
    return kept[::-1]


def _visited_in_vain(number: int, objects: list[tuple[str, ...] | None], searching: list[bool]) -> bool:
    """Whether a step only goes on with the object of a searching step, as opening what was walked to."""
    named = objects[number]
    while number and objects[number - 1] == named:
        number -= 1
    return searching[number]


def _objects(step: NormalStep) -> tuple[str, ...] | None:
    """The things that a sentence-like action names, or None for any other action."""
    written = step.written
    if not isinstance(written, str) or step.action.type == SHELL or _BRACKETED.fullmatch(written):
        return None
    return tuple(phrase for is_link, phrase in _phrases(fold(written[:_LONGEST_ACTION])) if not is_link)


@lru_cache(maxsize=8192)
def _phrases(action: str) -> tuple[tuple[bool, str], ...]:
    """What follows the verb, split into links such as "from" and the phrases between them."""
    groups = groupby(action.split()[1:], lambda word: word in _LINKS)
    return tuple((is_link, " ".join(group)) for is_link, group in groups)


def _templates(step: NormalStep, run: Run) -> Iterator[str]:
    if (command := command_of(step.written, run.profile)) is not None:
        yield from command_templates(command, run.task)
    elif isinstance(step.written, ToolCall):
        yield _call(step, run.task)
    elif match := _BRACKETED.fullmatch(step.written):
        verb = match[1].lower()
        yield f"{verb}[{placeholder('answer') if is_answer(verb) else slot(match[2], run.task, _role(verb))}]"
    elif step.written.strip() and len(step.written) <= _LONGEST_ACTION:
        yield from _sentence(" ".join(step.written.split()), run.task)


def _role(verb: str) -> str:
    return "query" if verb in ("search", "lookup", "query", "type") else "object"


def _call(step: NormalStep, task: str) -> str:
    tool = step.action.tool
    arguments = (
        f"{placeholder(name)[1:-1]}={placeholder(name) if is_answer(tool) else slot(value, task, name)}"
        for name, value in list(step.action.arguments.items())[:_MOST_ARGUMENTS]
    )
    return f"{literal(tool)}({', '.join(arguments)})"


def _sentence(action: str, task: str) -> Iterator[str]:
    verb, *rest = action.split()
    verb = verb.lower().rstrip(":")
    if not _VERB.fullmatch(verb) or not (rest or action.islower()):
        return  # Not a command, so it may be an answer.
    if is_answer(verb) or _role(verb) == "query":
        yield f"{verb} {placeholder('answer') if is_answer(verb) else slot(' '.join(rest), task, 'query')}"
        return
    parts = [verb]
    for is_link, phrase in _phrases(action):
        is_place = parts[-1] in _PLACE_WORDS and (len(parts) > 2 or parts[-1] == "to")
        parts.append(phrase if is_link else _noun(phrase, task, "place" if is_place else "object"))
    yield " ".join(parts)


def _noun(phrase: str, task: str, name: str) -> str:
    # "mug 2" is one of several mugs, and the number means nothing in another run.
    kind = re.sub(r" \d{1,2}\b|^(?:the|an?) ", "", phrase)
    return slot(kind, task, name)
