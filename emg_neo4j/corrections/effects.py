"""Telling the actions that change something from those that only look, by how they behave.

Each sign adds to the log-odds that a step changed something. Names are only one sign among several,
so that tools called `t1` and `t2` are told apart too.
"""

import re
from collections.abc import Iterator
from typing import Any

from emg_neo4j.corrections.similarity import action_words, is_prose, words
from emg_neo4j.graph.actions import CALL, SHELL, Action
from emg_neo4j.graph.observations import parse_structure
from emg_neo4j.graph.runs import NormalStep, Run
from emg_neo4j.trajectory import REPLY

_LOOKING = re.compile(
    r"get|find|search|list|lookup|look|read|fetch|query|view|show|describe|check|inspect|examine|calculate|"
    r"retrieve|browse|inventory|go|walk|teleport|navigate|scroll|open|close|wait\d*|help"
)
_CHANGING = re.compile(
    r"add|book|buy|cancel|create|delete|edit|exchange|insert|modify|pay|post|put|refund|remove|return|save|"
    r"send|set|submit|take|update|write"
)
_CHECKING_IN = re.compile(r"check[ _-]?(?:in|out)(?![a-z])")  # a change, unlike any other check
_NAME_PART = re.compile(r"[a-z]+\d*")
_CONSENT = re.compile(r"\W*(?:yes|yeah|ok|okay|sure)\b|.*\b(?:go ahead|proceed|confirm)", re.I | re.DOTALL)
_SHORT = 160  # characters in a result that acknowledges an action, and reports nothing


def odds_of_change(run: Run) -> Iterator[tuple[str, float]]:
    """The tool or verb of each valid step, with the log-odds that the step changed something."""
    records: list[tuple[str, dict[str, Any]]] = []
    known = set(words(run.task))
    last_use = {word: number for number, step in enumerate(run.steps) for word in action_words(step.action)}
    acting = [number for number, step in enumerate(run.steps) if step.action.type != REPLY]
    for number, step in enumerate(run.steps):
        known |= action_words(step.action)
        news = words(step.result) - known
        known |= news
        if not step.valid or step.action.type in (REPLY, SHELL):
            continue
        odds = odds_from_name(step.action)
        if step.action.type == CALL:
            odds += _from_result(step, records) + _from_consent(run.steps[number - 1] if number else None)
            # What a look-up finds is used by later actions.
            odds -= 1.0 * any(last_use.get(word, 0) > number for word in news if len(word) > 3)
            odds += 1.0 * number / len(run.steps) - 0.5
        else:
            odds += 1.0 if len(news) <= 4 and len(step.result) < _SHORT else -1.0
            # The action that ends a success won it, unless that was a last look around.
            idle = odds < 0 and not step.action.target
            odds += 3.0 * (bool(run.success) and number == acting[-1] and not idle)
        yield step.action.name, odds


def odds_from_name(action: Action) -> float:
    """The log-odds of a change from the action alone, before any result is known."""
    verbs = _NAME_PART.findall(_CHECKING_IN.sub("book", action.name))
    verb = next((verb for verb in verbs if _LOOKING.fullmatch(verb) or _CHANGING.fullmatch(verb)), None)
    odds = 0.0 if verb is None else -3.0 if _LOOKING.fullmatch(verb) else 2.0
    if action.type != CALL:
        return odds + 1.5 * bool(action.destination)
    values = list(action.arguments.values())
    if values and all(map(is_prose, values)):
        return odds - 1.0  # A message or a note.
    return odds + min(0.4 * (len(values) - 1), 1.0) + any(isinstance(value, list | dict) for value in values)


def _from_consent(previous: NormalStep | None) -> float:
    """Agents ask before they change something."""
    if previous is None or previous.action.type != REPLY:
        return 0.0
    return 1.0 if _CONSENT.match(previous.result[:300]) else 0.0


def _from_result(step: NormalStep, records: list[tuple[str, dict[str, Any]]]) -> float:
    """What the result shows. `records` holds the run's earlier records, and gains this one."""
    structure = parse_structure(step.result)
    if structure is None:
        if len(step.result) > _SHORT:
            return -1.5
        if len(step.result.split()) == 1 and re.search(r"\d", step.result):
            return -2.0  # A bare number or id is an answer.
        given = action_words(step.action)
        return 2.0 if given and given <= words(step.result) else 0.0
    if isinstance(structure, list):
        return -3.0
    earlier = next((entry for entry in reversed(records) if _same_record(entry[1], structure)), None)
    records.append((step.action.name, structure))
    del records[:-50]
    if earlier is None:
        # A new record that repeats many arguments was made from them.
        echoed = sum(structure.get(name) is not None for name in step.action.arguments)
        return 2.0 if echoed >= 3 else -1.5 if len(structure) > 3 else 0.0
    if earlier[0] == step.action.name:
        return 0.0
    return 4.0 if earlier[1] != structure else 0.0


def _same_record(old: dict[str, Any], new: dict[str, Any]) -> bool:
    """Whether two results show one thing: most fields agree, and no id differs."""
    shared = [name for name in old if name in new]
    if any(old[name] != new[name] for name in shared if name == "id" or name.endswith(("_id", "Id"))):
        return False
    return 2 * sum(old[name] == new[name] for name in shared) >= max(len(old), 2)
