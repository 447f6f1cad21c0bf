"""A namespace's primary data as JSON Lines, for moving it between servers. Everything else is learned again."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from emg_neo4j import files
from emg_neo4j.errors import InputError
from emg_neo4j.graph.profile import Profile
from emg_neo4j.graph.runs import Run
from emg_neo4j.guidance.feedback import add_to_weights
from emg_neo4j.ingestion import IngestReport, Prepared, store_runs
from emg_neo4j.progress import Progress
from emg_neo4j.redaction import Redactor
from emg_neo4j.store.database import Row
from emg_neo4j.store.namespace import PRIMARY_KINDS, Namespace, Transaction
from emg_neo4j.store.runs import run_of
from emg_neo4j.trajectory import Trajectory
from emg_neo4j.upkeep.archive_lines import VERSION, ArchivedRun, lines_of

# A weight is the sum of what each piece of feedback changed, so the feedback carries it.
_KINDS = tuple(kind for kind in PRIMARY_KINDS if kind != "weight")
_OF_THIS_STORE = ("key", "namespace", "feed", "revision")
_BATCH = 500


def stored_runs(space: Namespace) -> Iterator[tuple[Row, Trajectory]]:
    profile = space.state().profile
    for page in space.pages("run", 200):
        for node in page:
            yield node, run_of(node, profile).trajectory


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """The file to export to."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} cannot be written: it is not a file.")
        with files.replacing(path.resolve()) as file:
            yield file
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}") from error


def write_archive(space: Namespace, file: TextIO) -> dict[str, int]:
    counts: Counter[str] = Counter()

    def write(kind: str, fields: Row) -> None:
        file.write(json.dumps({kind: fields}) + "\n")
        counts[kind] += 1

    write("emg_archive", {"version": VERSION, "profile": json.loads(space.state().rules)})
    for node, run in stored_runs(space):
        write("run", {name: node[name] for name in ArchivedRun.model_fields if name in node} | {"run": run.to_record()})
    for kind in _KINDS:
        for page in space.pages(kind):
            for node in page:
                write(kind, {name: node[name] for name in sorted(node) if name not in _OF_THIS_STORE})
    write("end", {"lines": counts.total()})
    return {kind: count for kind, count in counts.items() if kind not in ("emg_archive", "end")}


def read_archive(
    space: Namespace, path: Path, redactor: Redactor, forget: Callable[[list[str]], None], progress: Progress
) -> IngestReport:
    """Add an archive to the namespace, once all of it has been checked. Doing so twice changes nothing.

    `forget` gets the runs here that the archive says were forgotten, before any conflict can end the import.
    """
    with _opened(path) as file:
        # The runs may not fit in memory, so they are only checked now, and read again below.
        parts: dict[str, list[Any]] = defaultdict(list)
        for kind, part in lines_of(file, path):
            if kind != "run":
                parts[kind].append(part)
        profile = parts["emg_archive"][0].profile
        space.write(partial(_adopt, profile))
        forgotten: list[str] = []
        for kind in _KINDS:
            for start in range(0, len(parts[kind]), _BATCH):
                nodes = [_node(kind, part.model_dump(), redactor) for part in parts[kind][start : start + _BATCH]]
                forgotten += space.write(partial(_add, kind, nodes))
        if forgotten:
            forget(forgotten)
        runs = (_prepared(part, profile, redactor, space) for kind, part in lines_of(file, path) if kind == "run")
        return store_runs(space, runs, progress=progress)


@contextmanager
def _opened(path: Path) -> Iterator[TextIO]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            if not file.seekable():
                raise InputError(f"{path}: an archive is read twice, so save it to a file first.")
            yield file
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text, as an archive made by `emg export` is.") from error


def _adopt(profile: Profile, transaction: Transaction) -> None:
    if profile.key != transaction.state.profile.key:
        if transaction.count("run/"):
            raise InputError("The archive has another profile than this namespace: import it into a new one.")
        transaction.update(rules=profile.model_dump_json(exclude_defaults=True))


def _node(kind: str, fields: Row, redactor: Redactor) -> Row:
    return fields | {"text": redactor.text(fields["text"])} if kind == "override" and fields["text"] else fields


def _add(kind: str, nodes: list[Row], transaction: Transaction) -> list[str]:
    """What the namespace already says stands."""
    known = transaction.get(kind, (node["id"] for node in nodes))
    new = [node for node in nodes if node["id"] not in known]
    transaction.put(kind, new)
    transaction.announce("advice")
    if kind == "feedback":
        changes: dict[str, float] = defaultdict(float)
        for node in new:
            for name, change in zip(node["weights"], node["changes"], strict=True):
                changes[name] += change
        add_to_weights(transaction, changes)
    return list(transaction.get("run", (node["id"] for node in nodes))) if kind == "forgotten" else []


def _prepared(archived: ArchivedRun, profile: Profile, redactor: Redactor, space: Namespace) -> Prepared:
    prepared = Prepared.of(Run(archived.id, archived.task, archived.run, profile).rewritten(redactor.run), space)
    prepared.row["properties"] |= archived.model_dump(exclude={"run"})
    return prepared
