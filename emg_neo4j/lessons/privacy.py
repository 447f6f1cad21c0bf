"""Telling an environment's vocabulary from one task's data."""

import re
from collections.abc import Sequence

from emg_neo4j.graph.runs import NormalStep
from emg_neo4j.lessons.topics import is_phrase, slots_of

# Fields and arguments that say who or where somebody is, or hold a secret or an answer.
_PERSONAL = (
    r"name|user(?![a-z_]*(?:type|status|role|tier|level))|login|handle|owner|author|assignee|sender|recipient"
    r"|holder|contact|mail|phone|address|street|city|town|province|county|zip|postal|postcode|birth|dob"
    r"|password|secret|token|answer"
)
_PERSONAL_FIELD = re.compile(
    rf"{_PERSONAL}|(?:^|[\W_])(?:id|ids|to|from|by|customer|client|guest|patient|member|employee|manager)\W*$",
    re.IGNORECASE,
)
_PERSONAL_VALUE = re.compile(rf"""(?:{_PERSONAL})\w*["']?\s*[:=]\s*["']?([^"',\n]{{1,80}})""", re.IGNORECASE)
# Capitals alone, if few, are a code such as an airport or a state.
_TERM = re.compile(r"[a-z]+(?:[ _-][a-z]+){0,2}|[A-Z][a-z]+(?:[ _-][a-z]+){0,2}|[A-Z]{4,}(?:_[A-Z]+){0,2}")

_WRAPPER = re.compile(
    r"""^.{0,60}?(?:error|message|output|exception)\w*["']\s*:\s*["']|^[^"'\n]{0,20}= ?["']"""
)
_SENTENCE_END = re.compile(r"""(?<=[.!?])\s|\\n|\n|["']\s*(?:,\s*["']|\}|$)""")
_ENCLOSED = re.compile(r"""\[[^\]]*\]?|\{[^}]*\}?|\([^)]*\)?|"[^"]*"?|`[^`]*`?|“[^”]*”?|(?<!\w)'[^']*'?""")
_PLAIN_WORD = re.compile(
    r"[a-z]+(?:['’_-][a-z]+)*|I(?:['’][a-z]+)?|\w*(?:Error|Exception)|ERROR|ID|<[a-z_.]+>"
)
_EDGES = ".,:;!?"
MASK = "…"


def is_personal(field: str) -> bool:
    return _PERSONAL_FIELD.search(field) is not None


def is_term(value: str) -> bool:
    """Whether a value looks like one of a few choices, such as "basic_economy", and not like data."""
    return len(value) <= 30 and _TERM.fullmatch(value) is not None


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def personal_words(steps: Sequence[NormalStep]) -> set[str]:
    """The words that the steps give as somebody's name, address or the like."""
    values = [value for step in steps for value in _PERSONAL_VALUE.findall(step.result[:2000])]
    for step in steps:
        values += [str(v) for slot, held in slots_of(step.action).items() if is_personal(slot) for v in held]
    return {word for value in values for word in re.findall(r"[^\W\d_]{2,}", value.casefold())}


def signature_of(step: NormalStep, personal: set[str]) -> str:
    """The first sentence of a refusal, with all that may belong to one task masked."""
    message = _WRAPPER.sub("", step.result[:400].lstrip(), count=1)
    message = _ENCLOSED.sub(MASK, _SENTENCE_END.split(message, maxsplit=1)[0])
    given = [(str(v), slot) for slot, values in slots_of(step.action).items() for v in values if v]
    for value, slot in sorted(given, key=lambda pair: -len(pair[0])):
        if value.casefold() in message.casefold():
            name = slot if is_phrase(step.action) else MASK
            message = re.sub(rf"(?<![\w<]){re.escape(value)}(?![\w>])", name, message, flags=re.IGNORECASE)
    kept: list[str] = []
    for token in message.split()[:24]:
        word = token.rstrip(_EDGES)
        # A capital in mid-sentence marks a name.
        opens = not kept or (len(kept) == 1 and kept[0].endswith(":"))
        plain = _PLAIN_WORD.fullmatch(word[:1].lower() + word[1:] if opens and word.istitle() else word)
        if plain and personal.isdisjoint(re.split("['’_-]", word.casefold())):
            kept.append(token)
        elif kept[-1:] != [MASK]:
            kept.append(MASK)
    return " ".join(kept)
