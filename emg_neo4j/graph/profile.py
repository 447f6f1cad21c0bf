"""What is particular to an environment, as data."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, ConfigDict, Field, ValidationError

from emg_neo4j.errors import InputError
from emg_neo4j.text import digest
from emg_neo4j.trajectory import Frozen, explain

_FLAGS = re.IGNORECASE | re.DOTALL


def _compiles(pattern: str) -> str:
    try:
        re.compile(f"(?:{pattern})")
    except re.error as error:
        raise ValueError(f"not a regular expression: {error.msg}") from error
    return pattern


Patterns = tuple[Annotated[str, Field(min_length=1), AfterValidator(_compiles)], ...]
Folded = Annotated[str, Field(min_length=1), AfterValidator(str.casefold)]


class Profile(Frozen):
    """Additions to the built-in profile. `default.toml` explains each field."""

    model_config = ConfigDict(extra="forbid")

    grammar: Patterns = ()
    shell: Patterns = ()
    commands: tuple[Folded, ...] = ()
    refusals: Patterns = ()
    closing: Patterns = ()
    volatile: Patterns = ()
    ignore_arguments: tuple[Folded, ...] = ()
    renamed_tools: dict[Folded, Folded] = Field(default_factory=dict)
    renamed_arguments: dict[Folded, Folded] = Field(default_factory=dict)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        try:
            return cls.model_validate(tomllib.loads(Path(path).read_text(encoding="utf-8-sig")))
        except ValidationError as error:
            raise InputError(f"{path}: {explain(error)}") from error
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from error
        except ValueError as error:
            raise InputError(f"{path}: {error}") from error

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
