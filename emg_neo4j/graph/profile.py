"""What is particular to an environment, as data."""

import re
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from emg_neo4j.declared import Declared, Patterns
from emg_neo4j.text import digest

_FLAGS = re.IGNORECASE | re.DOTALL


Folded = Annotated[str, Field(min_length=1), AfterValidator(str.casefold)]


class Profile(Declared):
    """Additions to the built-in profile. `default.toml` explains each field."""

    grammar: Patterns = ()
    shell: Patterns = ()
    commands: tuple[Folded, ...] = ()
    refusals: Patterns = ()
    asking: Patterns = ()
    closing: Patterns = ()
    volatile: Patterns = ()
    ignore_arguments: tuple[Folded, ...] = ()
    renamed_tools: dict[Folded, Folded] = Field(default_factory=dict)
    renamed_arguments: dict[Folded, Folded] = Field(default_factory=dict)

    @cached_property
    def key(self) -> str:
        return digest(self.model_dump())

    def __hash__(self) -> int:
        return hash(self.key)


class Rules:
    """A profile joined with the built-in one, and compiled."""

    def __init__(self, profile: Profile) -> None:
        default = Profile.load(Path(__file__).with_name("default.toml"))
        self.own_grammar = [re.compile(pattern, _FLAGS) for pattern in profile.grammar]
        self.grammar = [re.compile(pattern, _FLAGS) for pattern in default.grammar]
        self.shell = _any_of(profile.shell + default.shell)
        self.refusal = _any_of(profile.refusals + default.refusals)
        self.asking = _any_of(profile.asking + default.asking)
        self.closing = _any_of(profile.closing + default.closing)
        self.volatile = _any_of(profile.volatile + default.volatile)
        self.commands = profile.commands + default.commands
        self.ignored = frozenset(profile.ignore_arguments)
        self.tools = profile.renamed_tools
        self.arguments = profile.renamed_arguments


def _any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns), _FLAGS)


DEFAULT_PROFILE = Profile()
rules_of = cache(Rules)
