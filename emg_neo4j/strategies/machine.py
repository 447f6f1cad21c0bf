"""A finite state machine of abstract states, as data. `machines/acting.toml` explains each field."""

import re
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from emg_neo4j.declared import Declared, Patterns
from emg_neo4j.text import digest

START, END = "start", "end"
# Stored paths are made of their states, so a change to either calls for a new NORMALIZATION_VERSION.
BUILT_IN = ("acting", "answering")

Part = Literal["thought", "action", "result"]
Sign = Literal["thought", "action", "refused", "answer", "reply", "change", "look", "refusal"]


class State(Declared):
    about: str = ""
    thought: Patterns = ()
    action: Patterns = ()
    result: Patterns = ()
    signs: tuple[Sign, ...] = ()
    next: tuple[str, ...] = ()
    named: bool = False
    passing: bool = False
    after: str = Field(default="", max_length=80)
    do: str = Field(default="", max_length=80)
    avoid: str = Field(default="", max_length=80)


class Machine(Declared):
    name: str = Field(min_length=1)
    first: tuple[str, ...] = Field(min_length=1)
    opening: str = Field(default="At the start", max_length=80)
    stopping: str = Field(default="", max_length=80)
    states: dict[str, State]

    @model_validator(mode="after")
    def _closed(self) -> Self:
        for name in self.states:
            if name in (START, END) or not re.fullmatch(r"[\w -]{1,40}", name):
                raise ValueError(f"{name!r:.50} cannot be the name of a state")
        for source, targets in self.transitions.items():
            if unknown := [target for target in targets if target not in self.states]:
                raise ValueError(f"{source} leads to {unknown[0]!r:.50}, which is not a state")
        return self

    @cached_property
    def key(self) -> str:
        # The order of the states matters, so a digest that sorts keys would not do.
        return digest(self.model_dump_json())

    @cached_property
    def transitions(self) -> dict[str, tuple[str, ...]]:
        return {START: self.first} | {name: state.next for name, state in self.states.items()}

    @cached_property
    def choices(self) -> dict[tuple[str, Part], list[tuple[str, frozenset[Sign], re.Pattern[str] | None]]]:
        """From a state, the states that a part of a step can show, with their signs and patterns, in order.

        A state is among its own choices, so that more of the same is not taken for something else.
        """
        parts: tuple[Part, ...] = ("thought", "action", "result")
        return {
            (source, part): [
                (name, frozenset(state.signs), _pattern(getattr(state, part)))
                for name, state in self.states.items()
                if name in targets or name == source
            ]
            for source, targets in self.transitions.items()
            for part in parts
        }

    def state(self, label: str) -> State:
        """The state behind a path's label, such as "change: cancel_order"."""
        return self._with_ends[state_name(label)]

    @cached_property
    def _with_ends(self) -> dict[str, State]:
        return self.states | {START: State(), END: State(avoid=self.stopping)}


def state_label(state: str, action: str) -> str:
    return f"{state}: {action}" if action else state


def state_name(label: str) -> str:
    return label.partition(": ")[0]


def action_name(label: str) -> str:
    return label.partition(": ")[2]


def _pattern(patterns: tuple[str, ...]) -> re.Pattern[str] | None:
    return re.compile("|".join(f"(?:{each})" for each in patterns), re.IGNORECASE) if patterns else None


def chosen_machine(choice: str | PathLike[str]) -> Machine | None:
    """None stands for the built-in machine that suits each run."""
    return None if str(choice) == "auto" else load_machine(choice)


def load_machine(source: str | PathLike[str]) -> Machine:
    """A built-in machine by its name, or else the one in a TOML file."""
    if str(source) in BUILT_IN:
        return built_in(str(source))
    return Machine.load(source)


@cache
def built_in(name: str) -> Machine:
    return load_machine(Path(__file__).with_name("machines") / f"{name}.toml")
