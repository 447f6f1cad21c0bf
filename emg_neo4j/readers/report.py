"""What a reading found: each file's counts, and what could not be read."""

from collections.abc import Sequence

from pydantic import Field

from emg_neo4j.errors import InputError
from emg_neo4j.limits import TOO_DEEP
from emg_neo4j.readers.sources import READ_ERRORS
from emg_neo4j.text import excerpt, plural, printable
from emg_neo4j.trajectory import Frozen

# What a damaged file raises, and what a record of the wrong shape raises in a format's reader.
FAULTS = (*READ_ERRORS, AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError)

_CAUSES_SHOWN = 20


class Problem(Frozen):
    """Something that could not be read."""

    file: str = Field(title="File")
    place: str = Field(title="Place")  # "line 3" or "record 2"; empty for the whole file
    cause: str = Field(title="Cause")

    def __str__(self) -> str:
        return printable(f"{self.file}{', ' if self.place else ''}{self.place}: {self.cause}")


class FileReport(Frozen):
    """How one file was understood."""

    path: str = Field(title="File")
    format: str | None = Field(title="Format")
    runs: int = Field(title="Runs")
    steps: int = Field(title="Steps")
    successes: int = Field(title="Successes")
    failures: int = Field(title="Failures")
    pending: int = Field(title="Pending")
    skipped: dict[str, int] = Field(title="Skipped")  # by reason


def cause_of(fault: Exception, expected: str = "a log") -> str:
    if isinstance(fault, InputError):
        return str(fault)
    if isinstance(fault, RecursionError):
        return TOO_DEEP
    if isinstance(fault, READ_ERRORS):
        return f"cannot be read: {getattr(fault, 'strerror', None) or fault}"
    if isinstance(fault, KeyError):
        return f"the field {fault} is missing; expected {expected}"
    return f"a field has the wrong type ({excerpt(str(fault), 120)}); expected {expected}"


def summary(problems: Sequence[Problem]) -> str:
    """The problems, one a line. A cause that repeats within a file is said once, with its places."""
    places: dict[tuple[str, str], list[str]] = {}
    for problem in problems:
        places.setdefault((problem.file, problem.cause), []).append(problem.place)
    lines = []
    for (file, cause), found in list(places.items())[:_CAUSES_SHOWN]:
        place = ", ".join(found[:5]) + (f" and {len(found) - 5:,} more" if len(found) > 5 else "")
        lines.append(str(Problem(file=file, place=place, cause=cause)))
    if len(places) > _CAUSES_SHOWN:
        lines.append(f"and {len(places) - _CAUSES_SHOWN:,} more")
    if len(problems) == 1:
        return lines[0]
    return "\n  ".join([f"{plural(len(problems), 'problem')} in the logs:", *lines])
