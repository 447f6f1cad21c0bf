"""What the successful runs of one task have in common, as templates."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import zip_longest

from emg_neo4j.graph.actions import SHELL, Action, command_of
from emg_neo4j.graph.phrases import BRACKETS, POINTING, SEARCHES, Name, clears_the_way, phrase_of
from emg_neo4j.graph.runs import NormalStep, Run
from emg_neo4j.lessons.privacy import as_vocabulary
from emg_neo4j.literals import QUOTED, quotation
from emg_neo4j.slots import is_answer, literal, placeholder, settle, slot
from emg_neo4j.trajectory import REPLY, ToolCall
from emg_neo4j.wording import words
from emg_neo4j.workflows.commands import command_templates

LONGEST = 24  # steps
IF_NEEDED = " (if needed)"

_VERB = re.compile(r"[a-z]+(?:[-_][a-z]+)*")
_SLOTS = re.compile(r"<(\w+)[^<>]*>")
_PLACE_LINKS = frozenset({"to", "from", "in", "into", "onto", "in/on", "under"})
_LONGEST_COMMAND = 16  # words; anything longer is prose
_MOST_ARGUMENTS = 16


def outline_of(successes: Sequence[Run]) -> tuple[str, ...]:
    """The steps that most of the runs took, in the order of the most typical run."""
    sketches = Counter(_sketch(run) for run in successes)
    steps: Counter[str] = Counter()
    kinds: Counter[str] = Counter()
    for sketch, count in sketches.items():
        steps.update(dict.fromkeys(sketch, count))
        kinds.update(dict.fromkeys(map(form_of, sketch), count))
    half = len(successes) / 2

    def typicality(sketch: tuple[str, ...]) -> tuple[float, int, tuple[str, ...]]:
        return sum(kinds[kind] - half for kind in set(map(form_of, sketch))), -len(sketch), sketch

    typical = max(sketches, key=typicality, default=())
    common = (step for step in typical if kinds[form_of(step)] > half)
    outline = without_repeats([step if steps[step] > half else settle(step, lambda _: False) for step in common])
    # The end of a run is what completes the task, so a long one keeps both ends.
    return outline if len(outline) <= LONGEST else outline[: LONGEST // 2] + outline[-LONGEST // 2 :]


def tool_of(template: str) -> str:
    """The tool, verb or program that a step starts with."""
    return re.split(r"[ (\[]", template, maxsplit=1)[0]


@lru_cache(maxsize=8192)
def form_of(template: str) -> str:
    """What steps that differ only in their values share."""
    return tool_of(template) if is_call(template) else _SLOTS.sub("<>", template)


def is_call(template: str) -> bool:
    return template.startswith("(", len(tool_of(template)))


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
    templates = [template + note for step, note in _without_search(steps) for template in _templates(step, run)]
    if any(step.action.tool or step.action.type == SHELL for step in steps):
        # A call that comes again is the same step, for another record.
        firsts: dict[str, str] = {}
        for template in templates:
            firsts.setdefault(form_of(template), template)
        return tuple(firsts.values())
    return without_repeats(templates)


def _without_search(steps: list[NormalStep]) -> list[tuple[NormalStep, str]]:
    """Leave out looking around, and the places that the run passed through or tried in vain.

    Of a stretch of moves only the last counts. What was done to that place on arrival, such as opening it,
    gets a note, as another place may not need it.
    """
    phrases = [phrase_of("" if step.action.tool else str(step.written)) for step in steps]
    kept: list[tuple[NormalStep, str]] = []
    visit: list[tuple[NormalStep, str]] = []
    place: Name = ()
    for step, phrase, following in zip_longest(steps, phrases, phrases[1:]):
        if not phrase.verb or step.action.type == SHELL:
            kept.append((step, ""))
        elif phrase.is_move:
            visit, place = ([], ()) if phrase.is_directional else ([(step, "")], phrase.things[-1])
        elif phrase.is_look or not phrase.things or (following and clears_the_way(phrase, following)):
            continue
        elif phrase.things == (place,) and visit:
            visit.append((step, IF_NEEDED))
        else:
            kept += [*visit, (step, "")]
            visit = []
    return kept + visit


def _templates(step: NormalStep, run: Run) -> Iterator[str]:
    if (command := command_of(step.written, run.profile)) is not None and not _is_bracketed(step):
        yield from command_templates(command, run.task)
    elif step.action.tool or isinstance(step.written, ToolCall):
        yield _call(step, run.task)
    elif _VERB.fullmatch((phrase := phrase_of(step.written)).verb):
        if is_answer(phrase.verb):
            yield phrase.text((placeholder("answer"),))
        elif phrase.bracketed:
            *fields, last = phrase.labels
            slots = [_label(field, run.task) for field in fields]
            slots.append(slot(last, run.task, "query") if phrase.verb in SEARCHES else _label(last, run.task))
            yield phrase.text(tuple(f" {BRACKETS} ".join(slots).split(" ")))
        elif phrase.verb in SEARCHES:
            yield _typing(step.action, run.task)
        elif phrase.verb in POINTING:
            yield phrase.text((_label(step.written.strip().partition(" ")[2], run.task),))
        elif len(phrase.words) <= _LONGEST_COMMAND:
            yield _sentence(step.written, run.task)


def _typing(action: Action, task: str) -> str:
    """A search or typed text. Only quotes or an "into" show that what follows it is a field."""
    text = QUOTED.fullmatch(action.target)
    template = slot(quotation(text) if text else action.target, task, "query")
    link = action.arguments.get("preposition")
    field = f" {link} {slot(action.destination, task, 'place')}" if link and (text or link == "into") else ""
    return f'{action.type} "{template}"{field}' if text else f"{action.type} {template}{field}"


def _label(label: str, task: str) -> str:
    return slot(as_vocabulary(label), task)


def _is_bracketed(step: NormalStep) -> bool:
    return isinstance(step.written, str) and phrase_of(step.written).bracketed


def _call(step: NormalStep, task: str) -> str:
    tool = step.action.tool
    arguments = (
        f"{placeholder(name)[1:-1]}={placeholder(name) if is_answer(tool) else slot(value, task, name)}"
        for name, value in list(step.action.arguments.items())[:_MOST_ARGUMENTS]
    )
    return f"{literal(tool)}({', '.join(arguments)})"


@lru_cache(maxsize=8192)
def _sentence(action: str, task: str) -> str:
    phrase = phrase_of(action)
    parts = [phrase.verb]
    for is_link, part in phrase.parts:
        if is_link:
            parts += part
            continue
        if parts[-1] == "and":  # The rest of a description, as in "pot containing tree and soil".
            parts.pop()
            continue
        role = "place" if phrase.is_move or (len(parts) > 2 and parts[-1] in _PLACE_LINKS) else "object"
        # "mug 2" is one of several mugs, and the number means nothing in another run.
        kind = " ".join(word for word in part if not (word.isdigit() and len(word) < 3))
        # The phrase is in lower case. A name keeps its capitals, and so stays private.
        written = re.search(re.escape(kind), action, re.IGNORECASE) if not action.islower() else None
        value = written[0] if written else kind
        parts.append(placeholder(role) if _is_a_choice(value, task) else _thing(value, task, role))
    return " ".join(parts)


def _thing(name: str, task: str, role: str) -> str:
    """A slot for a name, or two if the task gives only its first word, as "tin" of "tin ore"."""
    first, _, kind = name.partition(" ")
    text = words(task)
    if kind.isalpha() and text.find(first) and not text.find(kind):
        return f"{slot(first, task, role)} {slot(kind, task, 'kind')}"
    return slot(name, task, role)


def _is_a_choice(value: str, task: str) -> bool:
    """Whether the task offers it under a condition, as "if it is hot, the red box; if not, the blue box"."""
    text = words(task)
    span = text.find(value) if " " in value and "if" in text.places else None
    return span is not None and text.has_rival(span)
