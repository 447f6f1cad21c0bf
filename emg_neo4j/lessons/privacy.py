"""Telling an environment's vocabulary from one task's data."""

import re
from collections.abc import Iterable, Set
from functools import lru_cache

from emg_neo4j.graph.profile import Profile, rules_of
from emg_neo4j.graph.runs import NormalStep
from emg_neo4j.lessons.topics import is_phrase, slots_of
from emg_neo4j.slots import is_private
from emg_neo4j.wording import FUNCTION_WORDS

MASK = "…"

# A field that says who or where somebody is, unless its ending shows that it classes or counts them.
_PERSON = re.compile(
    r"name|user|login|handle|owner|author(?!iz)|assignee|sender|recipient|holder|contact|mail|address|street|city"
    r"|town|answer|(?:^|_)(?:to|from|by|customer|client|guest|patient|member|employee|manager)(?:_id)?$"
)
_CLASSING = re.compile(r"(?:state|status|type|tier|level|role|count|size|length|age|days)$")
_FIELD = re.compile(r"""\b(\w+)["']? ?[:=] ?["']?([^\W\d][^"',\n]{0,80})""")
# Capitals alone, if few, are a code such as an airport's.
_TERM = re.compile(r"[A-Za-z][a-z]+(?:[ _-][a-z]+){0,2}|[A-Z]{4,}(?:_[A-Z]+){0,2}")

_WRAPPER = re.compile(
    r"""^.{0,60}?(?:error|message|output|exception)\w*["']\s*:\s*["']|^[^"'\n]{0,20}= ?["']"""
)
_SENTENCE_END = re.compile(r"""(?<=[.!?])\s|\\n|\n|["']\s*(?:,\s*["']|\}|$)""")
_ENCLOSED = re.compile(r"""\[[^\]]*\]?|\{[^}]*\}?|\([^)]*\)?|"[^"]*"?|`[^`]*`?|“[^”]*”?|(?<!\w)'[^']*'?""")
_PLAIN_WORD = re.compile(
    r"[a-z]+(?:['\u2019_-][a-z]+)*|I(?:'[a-z]+)?|[A-Za-z]*(?:Error|Exception)|ERROR|ID|<[a-z]+>"
)
_LETTERS = re.compile(r"[^\W\d_]+")
# The words that any program's errors are made of.
_OF_ERRORS = FUNCTION_WORDS | frozenset(
    """a access action allowed already amount an argument authenticated available balance between cannot closed
    command date denied destination don empty enough error exceeded exceeds exist exists expected expired failed
    field file first format found happened happens id illegal incorrect insufficient invalid known least limit
    locked log logged many match maximum minimum missing more most needed needs non nothing number open parameter
    permission positive possible required requires result s see such t target the too unavailable unknown
    unsupported used valid value verified without wrong yet""".split()  # noqa: SIM905
)


@lru_cache(maxsize=4096)
def is_personal(field: str) -> bool:
    """Whether a field or argument holds somebody's data, or free text, and never one of a few choices."""
    name = field.strip("`")
    return (names_person(name) or is_private("plain", name)) and not _CLASSING.search(name.lower())


@lru_cache(maxsize=4096)
def names_person(field: str) -> bool:
    name = field.strip("`").lower()
    return _PERSON.search(name) is not None and not _CLASSING.search(name)


def is_term(value: str) -> bool:
    """Whether a value looks like one of a few choices, such as "basic_economy", and not like data."""
    return len(value) <= 30 and _TERM.fullmatch(value) is not None


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def letters_of(text: str) -> list[str]:
    """The words in a text, also those inside a name such as "mia_li_3668"."""
    return _LETTERS.findall(text.casefold())


def personal_words(steps: Iterable[NormalStep]) -> set[str]:
    """The words that the steps give as somebody's name, address or the like."""
    values: list[str] = []
    for step in steps:
        if step.action.tool:
            slots = slots_of(step.action).items()
            values += (str(value) for slot, held in slots if names_person(slot) for value in held)
        if step.valid and (":" in step.result or "=" in step.result):
            values += (value for name, value in _FIELD.findall(step.result, 0, 600) if names_person(name))
    return set(letters_of(" ".join(values))) - _OF_ERRORS


def signature_of(step: NormalStep, personal: Set[str], profile: Profile) -> str:
    """The first sentence of a refusal, with all that may belong to one task masked."""
    message = _WRAPPER.sub("", step.result[:400].lstrip(), count=1)
    message = _ENCLOSED.sub(MASK, _SENTENCE_END.split(message, maxsplit=1)[0])
    # In "Nothing happens", even after "take nothing", the first word is the environment's own.
    opening = rules_of(profile).refusal.match(message)
    start = opening.end() if opening and opening[0].replace(" ", "").isalpha() else 0
    head, rest = message[:start], message[start:]
    given = [
        (str(value), slot) for slot, values in slots_of(step.action).items() for value in values if value
    ]
    for value, slot in sorted(given, key=lambda pair: -len(pair[0])):
        if value.casefold() in rest.casefold():
            name = slot if is_phrase(step.action) else MASK
            rest = re.sub(rf"(?<![\w<]){re.escape(value)}(?![\w>])", name, rest, flags=re.IGNORECASE)
    tokens = (head + rest).split()[:24]
    # A capital marks a name, except where a sentence opens.
    opens = 2 if tokens and tokens[0].endswith(":") else 1
    words = [
        token[:1].lower() + token[1:] if i < opens and token[1:].islower() else token
        for i, token in enumerate(tokens)
    ]
    return _joined(
        token
        if _PLAIN_WORD.fullmatch(word.rstrip(".,:;!?")) and personal.isdisjoint(letters_of(word))
        else MASK
        for token, word in zip(tokens, words, strict=True)
    )


def in_common_words(signature: str, vocabulary: Set[str]) -> str:
    """A signature that only one task has shown, which may still hold its data, cut down to safe words."""
    safe = _OF_ERRORS | vocabulary
    return _joined(token if safe.issuperset(letters_of(token)) else MASK for token in signature.split())


def _joined(tokens: Iterable[str]) -> str:
    return re.sub(f"{MASK}(?: {MASK})+", MASK, " ".join(tokens))
