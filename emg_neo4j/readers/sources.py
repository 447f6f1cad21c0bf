"""Which files to read, and their text."""

import fileinput
import io
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from pathlib import Path
from typing import IO

STDIN = Path("-")
READ_ERRORS = (OSError, EOFError, zlib.error, UnicodeError)

# Bytes that do not decode become surrogates, and so spoil only their own record.
_ENCODING, _ERRORS = "utf-8-sig", "surrogateescape"
_LOGS = {".json", ".jsonl", ".ndjson", ".traj"}
_TEXTS = {"", ".txt", ".log", ".out"}
_PAPERS = re.compile(r"(?:licen[cs]e|readme|notice|copying|changelog)\b", re.IGNORECASE)
_SIDE_FILES = re.compile(
    r"(?:^|\.)(?:(?:run_|all_)?(?:config|results?|report|meta|metadata|metrics|summary|stats|args|lock|manifest)"
    r"|package|dataset_info|tasks)\.json$|(?:^|[._-])(?:preds|predictions|outcomes|rewards?|labels|scores)\.jsonl?$"
)
_CONTINUATION = re.compile(r"\.cont-\d+\.json$")  # read with the ATIF file that it continues


class Kind(Enum):
    LOG = auto()  # an error if it is not understood
    SIDE = auto()  # named like a harness's side file: passed over if it is sound JSON that holds no run
    TEXT = auto()  # passed over if it holds no run
    OTHER = auto()  # passed over unread


def files_in(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[tuple[Path, Kind]]:
    """Every file under a folder, in sorted order. One that cannot be listed comes as a log, to fail there."""
    if (real := folder.resolve()) in above:
        return
    try:
        paths = sorted(folder.iterdir())
    except OSError:
        yield folder, Kind.LOG
        return
    trial = _trial_log(folder)
    for path in paths:
        if path.name.startswith(".") or path.name == "__MACOSX":
            found = iter([(path, Kind.OTHER)])
        else:
            found = files_in(path, (*above, real)) if os.path.isdir(path) else iter([(path, _kind(path))])
        for file, kind in found:
            yield file, Kind.OTHER if trial and file != trial else kind


def _trial_log(folder: Path) -> Path | None:
    """The run of a Harbor trial, whose other files are the agent's and the verifier's own."""
    agent = folder / "agent"
    if not os.path.isdir(agent) or not (os.path.isdir(folder / "verifier") or os.path.isfile(folder / "trial.log")):
        return None
    standard = agent / "trajectory.json"
    return standard if os.path.isfile(standard) else min(agent.glob("*traj*.json*"), default=standard)


def _kind(path: Path) -> Kind:
    name = Path(path.name.lower().removesuffix(".gz"))
    if os.path.exists(path) and not (os.path.isfile(path) and path.stat().st_size):
        return Kind.OTHER  # a pipe or a device, or a log that has only just been opened
    if _CONTINUATION.search(name.name):
        return Kind.OTHER
    if _SIDE_FILES.search(name.name):
        return Kind.SIDE
    if _LOGS.intersection(name.suffixes) and name.suffix not in (".md", ".license"):
        return Kind.LOG
    return Kind.TEXT if name.suffix in _TEXTS and not _PAPERS.match(name.name) else Kind.OTHER


@contextmanager
def opened(path: Path) -> Iterator[IO[str]]:
    if path == STDIN:
        text = io.TextIOWrapper(sys.stdin.buffer, _ENCODING, _ERRORS)
        try:
            yield text
        finally:
            text.detach()  # standard input stays open
    else:
        with fileinput.hook_compressed(path, "r", encoding=_ENCODING, errors=_ERRORS) as file:
            yield file
