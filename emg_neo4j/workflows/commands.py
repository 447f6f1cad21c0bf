"""Shell commands as templates: the programs that they run, and the task's files that they name."""

import re
from collections.abc import Iterable, Iterator

from emg_neo4j.graph.shell import split_command
from emg_neo4j.slots import slot, values_of

# Programs that look around or glue others together. They say nothing of how a task is done.
_INCIDENTAL = frozenset(
    """awk basename cat cd command cut date df diff du echo exit export false file find free grep head
    hexdump id less ls md5sum mkdir nl nproc od printf ps pwd read readlink rg rm sed set sha256sum sleep sort
    stat strings tail tee test tr tree true type uname uniq wc whereis which whoami xargs
    xxd""".split()  # noqa: SIM905
)
_PLAIN_NAME = re.compile(r"[a-z][a-z+-]{0,19}\d{0,2}(?: -m)?(?: [a-z-]{1,20})?")
_LONGEST_COMMAND = 2000


def command_templates(command: str, task: str) -> Iterator[str]:
    """A template for each part of a command that does some of the work."""
    for part in split_command(command[:_LONGEST_COMMAND]):
        # A program that is called by its path is one of the task's own files.
        installed = _PLAIN_NAME.fullmatch(part.name) and f"/{part.program}" not in part.text
        if installed and part.program not in _INCIDENTAL:
            files = _named(part.arguments, task)
            if files or part.name != part.program:
                yield " ".join([part.name, *files])
        yield from (f"write {file}" for file in _named(part.outputs, task))


def _named(arguments: Iterable[str], task: str) -> list[str]:
    """Slots for the first files among the arguments that the task names."""
    slots = (slot(argument, task, "file") for argument in arguments if "." in argument)
    return [file for file in slots if values_of(file) == [None]][:2]
