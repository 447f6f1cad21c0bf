"""Which files to read, and their text."""

import gzip
import io
import json
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from enum import Enum, auto
from pathlib import Path
from typing import Any, TextIO

STDIN = Path("-")
READ_ERRORS = (OSError, EOFError, zlib.error, UnicodeError)

_LOGS = {".json", ".jsonl", ".ndjson", ".traj"}
_TEXTS = {"", ".txt", ".log", ".out"}
_PAPERS = re.compile(r"(?:licen[cs]e|readme|notice|copying|changelog)\b", re.IGNORECASE)
_SIDE_FILES = re.compile(
    r"(?:^|[._-])(?:config|results?|reports?|preds|predictions|meta|metadata|metrics|summary|stats|lock"
    r"|manifest|args|outcomes|rewards?|labels|scores|package|dataset_info|tasks)\.jsonl?$"
)


class Kind(Enum):
    LOG = auto()  # an error if it is not understood
    SIDE = auto()  # named like a harness's side file: passed over if it is sound JSON that holds no run
    TEXT = auto()  # passed over if it holds no run
    OTHER = auto()  # passed over unread


def files_in(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[tuple[Path, Kind]]:
    """Every file under a folder, in sorted order. A folder that cannot be listed comes as a log, to fail there."""
    if (real := folder.resolve()) in above:
        return
    try:
        paths = sorted(folder.iterdir())
    except OSError:
        yield folder, Kind.LOG
        return
    # A Harbor trial holds one run, and beside it the agent's own copies of that run.
    trial = folder / "agent" / "trajectory.json"
    is_trial = os.path.isfile(trial) and any((folder / name).exists() for name in ("verifier", "result.json"))
    for path in paths:
        if path.name.startswith(".") or path.name == "__MACOSX":
            found = iter([(path, Kind.OTHER)])
        else:
            found = files_in(path, (*above, real)) if os.path.isdir(path) else iter([(path, _kind(path))])
        for file, kind in found:
            yield file, Kind.OTHER if is_trial and file != trial else kind


def _kind(path: Path) -> Kind:
    name = Path(path.name.lower().removesuffix(".gz"))
    if os.path.exists(path) and not os.path.isfile(path):
        return Kind.OTHER
    if _SIDE_FILES.search(name.name):
        return Kind.SIDE
    if _LOGS.intersection(name.suffixes) and name.suffix not in (".md", ".license"):
        return Kind.LOG
    return Kind.TEXT if name.suffix in _TEXTS and not _PAPERS.match(name.name) else Kind.OTHER


@contextmanager
def opened(path: Path) -> Iterator[TextIO]:
    """The file's text. Bytes that do not decode become surrogates, so that they spoil only their own record."""
    with ExitStack() as stack:
        stream: Any = sys.stdin.buffer if path == STDIN else stack.enter_context(path.open("rb"))
        if not hasattr(stream, "peek"):
            stream = io.BufferedReader(stream)
            stack.callback(stream.detach)
        if stream.peek(2).startswith(b"\x1f\x8b"):
            stream = stack.enter_context(gzip.open(stream))
        text = io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)[:4]), "surrogateescape")
        stack.callback(text.detach)
        yield text
