"""Normalizing actions, so that the same action gets the same label however it was written."""

import math
import re
import unicodedata
from functools import cached_property, lru_cache
from typing import Any

from pydantic import Field

from emg_neo4j.graph.calls import written_call
from emg_neo4j.graph.profile import DEFAULT_PROFILE, Profile, Rules, rules_of
from emg_neo4j.text import digest
from emg_neo4j.trajectory import REPLY, Frozen, ToolCall

# Raise this when any label changes: stores then rebuild their graphs from the runs.
NORMALIZATION_VERSION = 2

CALL = "call"
SHELL = "shell"

# The grammar backtracks, and nothing this long is a sentence-like command.
_LONGEST_PHRASE = 400
_FIRST_WORD = re.compile(r"(\w+(?=\[)|\S*) ?(.*)")


def label_of(*parts: object) -> int:
    """A label that is never 0 and fits a JSON number exactly."""
    return int(digest(*parts)[:13], 16) + 1


class Action(Frozen):
    """A normalized action. `type` is "call", "shell", "reply" or the verb of a text action."""

    type: str = Field(title="Action Type")
    target: str = Field(default="", title="Target Object")
    destination: str = Field(default="", title="Destination")
    tool: str = Field(default="", title="Tool")
    arguments: dict[str, Any] = Field(default_factory=dict, title="Arguments")

    @cached_property
    def label(self) -> int:
        if self.type == "INIT":
            return 0
        return label_of(self.type, self.target, self.destination, self.tool, self.arguments)

    @property
    def name(self) -> str:
        """The tool, or the verb."""
        return self.tool or self.type

    def __hash__(self) -> int:
        return self.label


# No normalized type has capitals, so no action of a run can be taken for this one.
INIT = Action(type="INIT")
_REPLY = Action(type=REPLY)


def tidy(text: str) -> str:
    """The text in one Unicode form, with single spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def fold(text: str) -> str:
    return tidy(text).casefold()


def normalize_number(number: float) -> int | float | str:
    if not math.isfinite(number):
        return str(number)
    rounded = number if number.is_integer() and abs(number) < 2**53 else float(f"{number:.9g}")
    return int(rounded) if rounded.is_integer() and abs(rounded) < 2**53 else rounded


def normalize_action(action: str | ToolCall, profile: Profile = DEFAULT_PROFILE) -> Action:
    rules = rules_of(profile)
    if isinstance(action, str):
        return (_phrase if len(action) > _LONGEST_PHRASE else _cached_phrase)(action, rules)
    return _call(action, rules)


def _call(action: ToolCall, rules: Rules) -> Action:
    if action.is_reply:
        return _REPLY
    tool = fold(action.name)
    tool = rules.tools.get(tool, tool)
    arguments = {}
    for written, value in sorted(action.arguments.items()):
        name = fold(written)
        name = rules.arguments.get(f"{tool}.{name}") or rules.arguments.get(name, name)
        if name not in rules.ignored and f"{tool}.{name}" not in rules.ignored:
            arguments[name] = value
    is_shell = any(isinstance(arguments.get(name), str) for name in rules.commands)
    return Action(type=SHELL if is_shell else CALL, tool=tool, arguments=_value(arguments))


def command_of(action: str | ToolCall, profile: Profile = DEFAULT_PROFILE) -> str | None:
    """The shell command that an action runs, as written, or None if it runs none."""
    if isinstance(action, str):
        if normalize_action(action, profile).type != SHELL:
            return None
        call = written_call(action)
        return command_of(call, profile) if call else action
    values = (value for name, value in action.arguments.items() if fold(name) in rules_of(profile).commands)
    return next((value for value in values if isinstance(value, str)), None)


def hands_in(action: str | ToolCall, profile: Profile = DEFAULT_PROFILE) -> bool:
    """Whether the action, if it is a run's last, hands in the work."""
    return rules_of(profile).closing.search(str(action)[:300]) is not None


def _phrase(written: str, rules: Rules) -> Action:
    text = tidy(written)
    head = text[:_LONGEST_PHRASE]
    grammar = rules.own_grammar if text == head else []
    match = next(filter(None, (pattern.fullmatch(text) for pattern in grammar)), None)
    if not match and (call := written_call(written)):
        return _call(call, rules)
    if not match and rules.shell.search(head):
        return Action(type=SHELL, arguments={"command": text})
    if not match and text == head:
        match = next(filter(None, (pattern.fullmatch(text) for pattern in rules.grammar)), None)
    first, rest = _FIRST_WORD.findall(text)[0]
    groups = match.groupdict() if match else {"type": first, "target": rest}
    parts = {name: fold(value) for name, value in sorted(groups.items()) if value}
    verb = parts.pop("type", first.casefold())
    return Action(
        type=rules.tools.get(verb, verb),
        target=parts.pop("target", ""),
        destination=parts.pop("destination", ""),
        arguments={name: value for name, value in parts.items() if name not in rules.ignored},
    )


_cached_phrase = lru_cache(maxsize=8192)(_phrase)


def _value(value: Any) -> Any:
    if isinstance(value, str):
        return tidy(value)
    if isinstance(value, float):
        return normalize_number(value)
    if isinstance(value, list):
        return [_value(item) for item in value]
    if isinstance(value, dict):
        fields = {tidy(name): _value(item) for name, item in value.items()}
        return {name: fields[name] for name in sorted(fields) if fields[name] not in (None, "", [], {})}
    return value
