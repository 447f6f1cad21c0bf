"""Telling an environment's vocabulary from one task's data."""

import re
from collections.abc import Iterable
from functools import lru_cache

from emg_neo4j.corrections.effects import odds_from_name
from emg_neo4j.graph.actions import SHELL, Action
from emg_neo4j.graph.runs import NormalStep
from emg_neo4j.lessons.topics import name_of, slots_of
from emg_neo4j.literals import NAME, literals_in
from emg_neo4j.slots import is_private
from emg_neo4j.wording import FUNCTION_WORDS

# A field that says who or where somebody is, unless its ending shows that it classes or counts them.
_PERSON = re.compile(
    r"name|user|login|handle|owner|author(?!iz)|assignee|sender|recipient|holder|contact"
    r"|mail|address|street|city|town|answer"
    r"|(?:^|_)(?:to|from|by|customer|client|guest|patient|member|employee|manager)(?:_id)?$"
)
_CLASSES = "status|type|kind|category|class|tier|level|priority|plan|membership|role"
_CLASSING = re.compile(rf"(?:{_CLASSES}|state|count|size|length|_age|days)$")
_FIELD = re.compile(r"""\b(\w+)["']? ?[:=] ?["']?([^\W\d][^"',\n]{0,80})""")
_TERM = re.compile(r"[A-Za-z][a-z]+(?:[ _-][a-z]+){0,2}|[A-Z]{2,}(?:_[A-Z]+){0,2}")
_QUOTED_TERM = re.compile(r'"([a-z_]{3,30})"')

_LONGEST_VALUE = 200  # characters of a name or an address that are read
_LETTERS = re.compile(r"[^\W\d_]+")
# The words that any program's errors are made of.
COMMON_WORDS = FUNCTION_WORDS | frozenset(
    """a access action add allowed already amount an argument authenticated available balance between
    cancelled cannot carrying changed closed command date deleted denied destination different don empty
    enough error exceeded exceeds exist exists expected expired failed field file find first forbidden
    format found happened happens holding id illegal incorrect insufficient invalid known least limit
    locked log logged many match maximum method minimum missing modified more most need needed needs new
    non nothing number old one open paid parameter permission positive possible price reach refused
    rejected request required requires result s same see such t target the too total unable unauthorized
    unavailable unknown unsupported updated used valid value verified without wrong yet your
    """.split()  # noqa: SIM905
)
_BUTTONS = frozenset(
    """accept agree apply approve back checkout confirm continue done download filter finish home i log login logout
    next no ok previous proceed reject reset select settings sign sort start upload yes""".split()  # noqa: SIM905
)
_LABEL_WORDS = COMMON_WORDS | _BUTTONS | {"cart", "changes", "cookies", "now", "order", "page", "search"}


@lru_cache(maxsize=4096)
def is_personal(field: str) -> bool:
    """Whether a field or argument holds somebody's data, or free text, and never one of a few choices."""
    name = field.strip("`")
    return (names_person(name) or is_private("plain", name)) and not _CLASSING.search(name.lower())


@lru_cache(maxsize=4096)
def names_person(field: str) -> bool:
    name = field.strip("`").lower()
    return _PERSON.search(name) is not None and not _CLASSING.search(name)


def is_term(value: str, field: str) -> bool:
    """Whether a value looks like one of a few choices, such as "basic_economy", and not like data."""
    if len(value) > 30 or not _TERM.fullmatch(value):
        return False
    # "Gold" and "Garcia" look alike, so only the field's name can vouch for a word with a capital.
    return value.islower() or re.search(rf"(?:{_CLASSES})`?$", field.lower()) is not None


def as_vocabulary(label: str) -> str:
    """A button's label in lower case, as "Buy Now" or "Sign in". Any other keeps its capitals, and so stays private."""
    first, *rest = label.split() or [""]
    is_verb = first.lower() in _BUTTONS or odds_from_name(Action(type=first.lower())) != 0
    has_name = any(not word.islower() and word.lower() not in _LABEL_WORDS for word in rest)
    return label.lower() if is_verb and not has_name else label


def target_of(step: NormalStep) -> str:
    """What a text action is applied to, with its capitals unless it is a button."""
    written = re.search(re.escape(step.action.target), str(step.written), re.IGNORECASE)
    return as_vocabulary(written[0]) if written else ""


def is_common_name(step: NormalStep) -> bool:
    """Whether a step's topic is a kind of action, and not a script's name or a stray sentence's start."""
    topic, written = name_of(step.action), str(step.written)
    if step.action.type == SHELL:
        return topic.rstrip("0123456789").isalpha() and f"/{topic}" not in written
    return bool(step.action.tool) or step.valid or written.lstrip()[:1].islower()


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def letters_of(text: str) -> list[str]:
    """The words in a text, also those inside a name such as "mia_li_3668"."""
    return _LETTERS.findall(text.casefold())


def terms_in(steps: Iterable[NormalStep]) -> set[str]:
    """The words of the field names and choices in JSON results, such as "gift" and "card" of "gift_card"."""
    terms = (term for step in steps if step.valid for term in _QUOTED_TERM.findall(step.result, 0, 2000))
    return set(letters_of(" ".join(terms)))


def personal_words(steps: Iterable[NormalStep]) -> set[str]:
    """The words that the steps give as somebody's name, address or the like."""
    values: list[str] = []
    for step in steps:
        if step.action.tool:
            slots = slots_of(step.action).items()
            values += (str(value)[:_LONGEST_VALUE] for slot, held in slots if names_person(slot) for value in held)
        elif step.action.target and not str(step.written).islower():
            values += (text for kind, text in literals_in(f"- {target_of(step)}") if kind == NAME)
        if step.valid and (":" in step.result or "=" in step.result):
            values += (value for name, value in _FIELD.findall(step.result, 0, 600) if names_person(name))
    return set(letters_of(" ".join(values))) - COMMON_WORDS
