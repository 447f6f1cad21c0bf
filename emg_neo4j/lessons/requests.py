"""What a task asks for in its own words. An embedding tells what it is about, and blurs what is to be done."""

import re
from functools import lru_cache

from emg_neo4j.corrections.effects import odds_from_name
from emg_neo4j.graph.actions import normalize_action
from emg_neo4j.graph.phrases import phrase_of
from emg_neo4j.graph.profile import DEFAULT_PROFILE
from emg_neo4j.lessons.privacy import letters_of
from emg_neo4j.wording import FUNCTION_WORDS, words

COUNTED = re.compile(r"\b(?:two|three|four|five|both) (\w+)", re.IGNORECASE)

_STEM = 5  # letters
# People use these for one another, so only the thing that is changed tells such tools apart.
_CHANGES = frozenset({"adjus", "chang", "corre", "edit", "modif", "set", "switc", "updat", "upgra"})


def asks_for(task: str, topic: str) -> bool:
    """Whether the task names the action, as "change my address" does `update_address`."""
    verbs, thing = _cues(topic)
    stems = _stems(task)
    return thing in stems and not verbs.isdisjoint(stems)


@lru_cache(maxsize=4096)
def only_looks(topic: str) -> bool:
    """Whether its name shows an action to be a look-up or a move, which is a means and never a task's end."""
    verb = normalize_action(topic.partition(" ")[0], DEFAULT_PROFILE)
    return odds_from_name(verb) < 0 or (" " in topic and phrase_of(f"{topic} place").is_move)


@lru_cache(maxsize=4096)
def qualities(task: str) -> frozenset[str]:
    """The words between a verb and its object in a short task, as in "serve a cold drink". Counts are none."""
    text = words(task)
    inner = zip(text.folded, text.folded[1:], text.folded[2:], strict=False) if text.is_short else ()
    between = (trio for trio in inner if text.content.issuperset(trio))
    return frozenset(word for _, word, after in between if word != "all" and not COUNTED.match(f"{word} {after}"))


@lru_cache(maxsize=4096)
def _cues(topic: str) -> tuple[frozenset[str], str]:
    """The verbs of which a request must have one, and another word that it must have."""
    parts = [_stem(word) for word in letters_of(topic) if word not in FUNCTION_WORDS] or [""]
    verb = parts[0]
    if verb in _CHANGES:
        return _CHANGES, parts[-1]
    return frozenset({verb}), parts[-1] if only_looks(topic) else verb


@lru_cache(maxsize=2048)
def _stems(task: str) -> frozenset[str]:
    return frozenset(map(_stem, set(re.findall(r"[a-z]+", task[:4000].lower()))))


def _stem(word: str) -> str:
    return word.removesuffix("s")[:_STEM]
