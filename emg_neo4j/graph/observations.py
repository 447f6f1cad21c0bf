"""Normalizing observations, so that the same one gets the same label in every run."""

import json
import re
from functools import lru_cache
from typing import Any

from emg_neo4j.graph.actions import fold, label_of, normalize_number
from emg_neo4j.graph.profile import DEFAULT_PROFILE, Profile, Rules, rules_of
from emg_neo4j.text import canonical_json

# "a mug 1, a pen 2, and a cup 3", or "items: mug, pen, cup".
_ITEM = r"[^,.:;()]{1,80}"
_LISTS = re.compile(
    rf"\ban? (?:(?! an? )[^,.:;()]){{1,80}}(?:(?:, and|,| and) an? (?:(?! and an? )[^,.:;()]){{1,80}})+"
    rf"|(?<=: ){_ITEM}(?:, {_ITEM})+"
)
_SEPARATOR = re.compile(r", and |, | and (?=an? )")
# Consecutive lines that are bulleted, or indented by a tab.
_LISTED_LINES = re.compile(r"(?:^(?:\t| {0,8}[-*•] ).*(?:\n|\Z)){2,}", re.MULTILINE)
_LONGEST_CACHED = 2000


def parse_structure(text: str) -> dict[str, Any] | list[Any] | None:
    """The JSON object or list that the text holds, if it holds one."""
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        structure: dict[str, Any] | list[Any] = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return structure


def normalize_observation(text: str, profile: Profile = DEFAULT_PROFILE) -> str:
    rules = rules_of(profile)
    if (structure := parse_structure(text)) is not None:
        try:
            return rules.volatile.sub("*", fold(canonical_json(_sorted(structure))))
        except RecursionError:
            pass  # Too deep to sort, so it is compared as prose.
    return _prose(text, rules)


def observation_label(text: str, profile: Profile = DEFAULT_PROFILE) -> int:
    return (_label if len(text) > _LONGEST_CACHED else _cached_label)(text, profile)


def _label(text: str, profile: Profile) -> int:
    return label_of(normalize_observation(text, profile))


_cached_label = lru_cache(maxsize=8192)(_label)


def _prose(text: str, rules: Rules) -> str:
    text = _LISTED_LINES.sub(lambda match: " ".join(sorted(map(fold, match[0].splitlines()))) + " ", text)
    text = rules.volatile.sub("*", fold(text))
    return _LISTS.sub(lambda match: ", ".join(sorted(map(str.strip, _SEPARATOR.split(match[0])))), text)


def _sorted(value: Any) -> Any:
    if isinstance(value, str):
        return fold(value)
    if isinstance(value, float):
        return normalize_number(value)
    if isinstance(value, list):
        return sorted(map(_sorted, value), key=canonical_json)
    if isinstance(value, dict):
        return {fold(name): _sorted(item) for name, item in value.items() if item not in (None, "", [], {})}
    return value
