"""What a user declares in a TOML file: a profile, or a state machine."""

import re
import tomllib
from os import PathLike
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, ConfigDict, Field, ValidationError

from emg_neo4j.errors import InputError
from emg_neo4j.trajectory import Frozen, explain


def _compiles(pattern: str) -> str:
    try:
        re.compile(f"(?:{pattern})")
    except re.error as error:
        raise ValueError(f"not a regular expression: {error.msg}") from error
    return pattern


Patterns = tuple[Annotated[str, Field(min_length=1), AfterValidator(_compiles)], ...]


class Declared(Frozen):
    """An unknown field is an error here, since it is most likely a misspelt one."""

    model_config = ConfigDict(extra="forbid")

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        try:
            return cls.model_validate(tomllib.loads(Path(path).read_text(encoding="utf-8-sig")))
        except ValidationError as error:
            raise InputError(f"{path}: {explain(error)}") from error
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from error
        except ValueError as error:
            raise InputError(f"{path}: {error}") from error
