"""Templates: text learned on one task, written so that it shows nothing of that task to another.

A template is plain text with slots in it:

    <object@4> or <object@4-6>   these words of the source task, counted from 1 as `words` splits it
    <place=sinkbasin>            a plain value from a run, shown only to a task that has it too
    <order_id>                   a placeholder, shown as it is

`fill` takes every value that it prints from the new task, so it cannot leak. Only `settle` makes a run's
value part of the text, and its caller must have seen that value in `SHARED_BY` different tasks.
"""

import re
from collections.abc import Callable, Container
from functools import lru_cache
from itertools import count

from emg_neo4j.counterparts import counterpart
from emg_neo4j.wording import Span, is_identifier, words

__all__ = [
    "SHARED_BY",
    "fill",
    "is_answer",
    "is_identifier",
    "is_private",
    "literal",
    "placeholder",
    "settle",
    "slot",
    "transfer",
    "unbound",
    "values_of",
]

# A value is general vocabulary once this many different tasks have used it.
SHARED_BY = 3

_LONGEST_VALUE = 80
_SLOT = re.compile(r"<(\w+)(?:@(\d{1,7})(?:-(\d{1,7}))?|=([^<>]*))?>")
_LOOKALIKE = re.compile(r"<(?=\w+[@=])")
_PLAIN = re.compile(r"[a-z]+(?:[ _-][a-z]+){0,2}")
_PERSONAL = re.compile(
    r"(?:\b|_)(?:\w*name|ids?|user|customer|login|e?mail|phone|address|street|city|state|province|country|zip"
    r"|postal|dob|birth|password|secret|token|key|query|search|answer|text|message|summary|content|note"
    r"|title|subject|body|comment|description|expression|url|path|file)s?\d*(?:\b|_)"
)
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ANSWERS = re.compile(r"(?:final_?|submit_|give_)?(?:answer|finish|submit|reply|respond|say)")


def is_answer(name: str) -> bool:
    """Whether a tool or a verb hands over an answer or words for the user."""
    return _ANSWERS.fullmatch(name.casefold()) is not None


def is_private(value: object, name: str = "") -> bool:
    """Whether a value belongs to its task, however many tasks share it. `name` is its argument, or verb.

    Only up to three plain lower-case words can be vocabulary, and not under a name such as `city` or `query`.
    """
    if isinstance(value, bool):
        return False
    if not isinstance(value, str) or not _PLAIN.fullmatch(value):
        return True
    return is_answer(name) or _PERSONAL.search(_CAMEL.sub("_", name).casefold()) is not None


@lru_cache(maxsize=1024)
def placeholder(name: str) -> str:
    return f"<{re.sub(r'[^A-Za-z0-9]+', '_', name).strip('_')[:40] or 'value'}>"


def literal(text: str) -> str:
    """Text to put in a template as it is, with anything that looks like a slot broken."""
    return _LOOKALIKE.sub("< ", text)


def slot(value: object, task: str, name: str = "object") -> str:
    """The slot that stands for a value which a run of `task` used."""
    text = str(value).lower() if isinstance(value, bool) else value
    if isinstance(text, str) and len(text) <= _LONGEST_VALUE and (span := words(task).find(text)):
        return _pointing(name, span)
    return placeholder(name) if is_private(value, name) else f"{placeholder(name)[:-1]}={text}>"


def values_of(template: str) -> list[str | None]:
    """For each slot, its run's value: None if it points into the task, and "" for a placeholder."""
    return [None if match[2] else match[4] or "" for match in _SLOT.finditer(template)]


def unbound(template: str, positions: Container[int]) -> str:
    """The template with placeholders for the slots at these positions of `values_of`."""
    numbers = count()
    return _SLOT.sub(lambda match: f"<{match[1]}>" if next(numbers) in positions else match[0], template)


def settle(template: str, is_general: Callable[[str], bool]) -> str:
    """The template with its general values as plain text, and placeholders for its other values."""

    def settled(match: re.Match[str]) -> str:
        if match[4] is None:
            return match[0]
        return match[4] if is_general(match[4]) else f"<{match[1]}>"

    return _SLOT.sub(settled, template)


def transfer(template: str, source_task: str, task: str) -> str:
    """The template with its slots pointing into another task."""

    def moved(match: re.Match[str]) -> str:
        if not match[2]:
            return match[0]
        span = _span_in(task, match, source_task)
        return _pointing(match[1], span) if span else f"<{match[1]}>"

    return _SLOT.sub(moved, template)


def fill(template: str, source_task: str, query: str) -> str:
    """The template in the words of a new task, with a placeholder wherever that task has none to offer."""
    # Tasks are aligned by their marks too, and a person often leaves out the last.
    query = query.rstrip(". \n") + "." * source_task.rstrip().endswith(".")
    stands_for: dict[str, str] = {}

    def filled(match: re.Match[str]) -> str:
        span = _span_in(query, match, source_task) if match[2] else words(query).find(match[4] or "")
        value = words(query).written(span) if span else ""
        if match[2] and is_identifier(value):
            # Where the source had two, as an old postal code and a new one, one cannot be both.
            source = words(source_task).written(_span(match))
            value = value if stands_for.setdefault(value, source) == source else ""
        return value or f"<{match[1]}>"

    return _SLOT.sub(filled, template)


def _span_in(task: str, match: re.Match[str], source_task: str) -> Span | None:
    return counterpart(_span(match), words(source_task), words(task))


def _span(match: re.Match[str]) -> Span:
    return int(match[2]), int(match[3] or match[2]) + 1


def _pointing(name: str, span: Span) -> str:
    start, end = span
    return f"{placeholder(name)[:-1]}@{start}{f'-{end - 1}' if end - start > 1 else ''}>"
