"""Shell commands as templates: the programs that they run, and the task's files that they name."""

import re
from collections.abc import Iterator

from emg_neo4j.slots import slot, values_of

# Programs that look around or glue others together. They say nothing of how a task is done.
_INCIDENTAL = frozenset(
    """awk basename cat cd command cut date df diff do done du echo elif else env exit export false fi file find
    for free grep head hexdump id if less ls mkdir nl nproc od printf ps pwd read readlink rg rm sed set sleep
    sort stat strings tail tee test then time tr tree true type uname uniq wc whereis which while whoami
    xargs xxd""".split()  # noqa: SIM905
)
_WITH_SUBCOMMANDS = frozenset(
    {"apt", "apt-get", "cargo", "docker", "git", "go", "kubectl", "npm", "pip", "pip3"}
)
_QUOTED = re.compile(r"""'[^']*'?|"(?:[^"\\]|\\.)*"?|#.*""")
_WRITTEN = re.compile(r"(?:cat|echo|printf)\b[^|;&>]*(?<!\d)>>? *([\w./-]+)")
_PROGRAM = re.compile(r"\s*(?:(?:sudo|timeout \d+|\w+=\S*)\s+)*([a-z][a-z+-]{0,19}\d{0,2})(?:\s+(.*))?")
_LONGEST_COMMAND = 2000


def command_templates(command: str, task: str) -> Iterator[str]:
    """A template for each part of a command that does some of the work."""
    head, heredoc, rest = command[:_LONGEST_COMMAND].partition("<<")
    script = _QUOTED.sub("", head + (rest.partition("\n")[0] if heredoc else ""))
    for part in re.split(r"&&|\|\||[;\n]", script):
        if written := _WRITTEN.match(part.strip()):
            if file := _named([written[1]], task):
                yield f"write {file[0]}"
        elif (match := _PROGRAM.fullmatch(part.partition("|")[0])) and match[1] not in _INCIDENTAL:
            program, arguments = match[1], (match[2] or "").split()
            if program in _WITH_SUBCOMMANDS and arguments and arguments[0].isalpha():
                yield " ".join([program, arguments[0], *_named(arguments[1:], task)])
            elif files := _named(arguments, task):
                yield " ".join([program, *files])


def _named(arguments: list[str], task: str) -> list[str]:
    """Slots for the first files among the arguments that the task names."""
    slots = (slot(argument, task, "file") for argument in arguments[:8] if "." in argument or "/" in argument)
    return [file for file in slots if values_of(file) == [None]][:2]
