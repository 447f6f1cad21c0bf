"""Items as prompt-ready text, within a budget of tokens."""

import math
import re
from collections.abc import Iterable

from emg_neo4j.guidance.values import Item, ItemKind

_OPENING = "From earlier runs of similar tasks. Use what fits this one."
_HEADINGS: dict[ItemKind, str] = {
    "workflow": "What worked:",
    "lesson": "Lessons:",
    "correction": "What went wrong:",
    "strategy": "Strategies:",
}
_PIECE = re.compile(r"[A-Za-z]{1,8}|\d{1,3}|\S")


def tokens_in(text: str) -> int:
    """An estimate that errs high, since the agent's tokenizer is not known."""
    return max(len(_PIECE.findall(text)), math.ceil(len(text) / 4)) + 1


def within(items: Iterable[Item], max_tokens: int) -> tuple[str, tuple[Item, ...]]:
    """The text of as many items as fit, taken in the order given, and those items. None is ever cut."""
    left = max_tokens - tokens_in(_OPENING)
    sections: dict[ItemKind, list[Item]] = {kind: [] for kind in _HEADINGS}
    for item in items:
        section = sections[item.kind]
        cost = tokens_in(_line(item)) + (0 if section else tokens_in(_HEADINGS[item.kind]) + 1)
        if cost <= left and all(item.text != other.text for other in section):
            section.append(item)
            left -= cost
    blocks = ["\n".join([_HEADINGS[kind], *map(_line, section)]) for kind, section in sections.items() if section]
    served = tuple(item for section in sections.values() for item in section)
    return "\n\n".join([_OPENING, *blocks]) if blocks else "", served


def _line(item: Item) -> str:
    doubt = " (speculative)" if item.speculative and "speculative" not in item.text.lower() else ""
    return f"- {item.text}{doubt}"
