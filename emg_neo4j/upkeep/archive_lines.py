"""The lines of an archive. Each is an object with one field, which names its kind."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TextIO

from pydantic import ConfigDict, Field, FiniteFloat, ValidationError, field_validator, model_validator

from emg_neo4j.errors import InputError
from emg_neo4j.graph.profile import Profile
from emg_neo4j.guidance.overrides import Override
from emg_neo4j.strategies.machine import Machine
from emg_neo4j.trajectory import Frozen, Trajectory, explain

VERSION = 1

Id = Annotated[str, Field(pattern="^[0-9a-f]{24}$")]


class _Closed(Frozen):
    """A field that is not known is an error, since leaving it out would lose it."""

    model_config = ConfigDict(extra="forbid")


class Header(_Closed):
    version: int
    profile: Profile

    @field_validator("version")
    @classmethod
    def _known(cls, version: int) -> int:
        if version > VERSION:
            raise ValueError("made by a newer emg-neo4j: upgrade this one")
        return version


class ArchivedRun(_Closed):
    """A run, with those properties of its node that do not follow from it."""

    id: Id
    task: Id
    run: Trajectory
    stored: str
    origin: str | None = None
    logged: str | None = None
    retired: Literal[True] | None = None
    llm_machine: str | None = None
    llm_model: str | None = None
    llm_states: list[str] | None = None

    @field_validator("stored")
    @classmethod
    def _is_a_time(cls, stored: str) -> str:
        return datetime.fromisoformat(stored).isoformat()


class _Node(_Closed):
    id: Id


class _Override(_Node, Override):
    pass


class _Feedback(_Node):
    guidance: str
    reward: FiniteFloat
    baseline: FiniteFloat
    weights: list[Annotated[str, Field(max_length=100)]]
    changes: list[FiniteFloat]
    guided: bool | None = None

    @model_validator(mode="after")
    def _paired(self) -> Self:
        if len(self.weights) != len(self.changes):
            raise ValueError("each weight needs one change")
        return self


class _Method(_Node):
    machine: str | None = None
    similarity: FiniteFloat

    @field_validator("machine")
    @classmethod
    def _is_a_machine(cls, machine: str | None) -> str | None:
        return machine and Machine.model_validate_json(machine).model_dump_json()


class _Reply(_Node):
    model: str
    text: str


class End(_Closed):
    """It counts the lines before it, so that an archive that was cut short is known for one."""

    lines: int


class _Line(_Closed):
    emg_archive: Header | None = None
    run: ArchivedRun | None = None
    forgotten: _Node | None = None
    override: _Override | None = None
    feedback: _Feedback | None = None
    method: _Method | None = None
    reply: _Reply | None = None
    end: End | None = None


def lines_of(file: TextIO, path: Path) -> Iterator[tuple[str, Any]]:
    """The kind and the content of each line, from the start. It raises at the end if any is missing."""
    file.seek(0)
    count, last = 0, None
    for number, text in enumerate(file, 1):
        if not text.strip():
            continue
        if not count and '"emg_archive"' not in text[:100]:
            raise InputError(f"{path}: not an archive made by `emg export`; logs go to `emg ingest`.")
        try:
            parts = [(kind, part) for kind, part in _Line.model_validate_json(text) if part is not None]
        except ValidationError as error:
            raise InputError(f"{path}, line {number}: {explain(error)}") from error
        if len(parts) != 1 or isinstance(last, End) or isinstance(parts[0][1], Header) != (count == 0):
            raise InputError(f"{path}, line {number}: this line does not belong here in an archive.")
        kind, last = parts[0]
        count += 1
        yield kind, last
    if last != End(lines=count - 1):
        raise InputError(f"{path}: the archive is not complete, so nothing was imported: export it again.")
