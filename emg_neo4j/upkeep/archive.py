"""A namespace's primary data as JSON Lines, for moving it between servers. Everything else is learned again."""

import json
import os
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from pydantic import ValidationError

from emg_neo4j.errors import InputError
from emg_neo4j.graph.profile import Profile
from emg_neo4j.graph.runs import Run
from emg_neo4j.guidance.feedback import add_to_weights
from emg_neo4j.guidance.overrides import Override
from emg_neo4j.ingestion import IngestReport, Prepared, store_runs
from emg_neo4j.progress import Progress
from emg_neo4j.redaction import Redactor
from emg_neo4j.store.database import Row
from emg_neo4j.store.namespace import PRIMARY_KINDS, Namespace, Transaction
from emg_neo4j.store.runs import run_of
from emg_neo4j.trajectory import Trajectory, explain

VERSION = 1

_OF_A_RUN = ("id", "task", "origin", "logged", "stored", "retired")
_OF_THIS_STORE = ("key", "namespace", "feed", "revision")
_BATCH = 500


def stored_runs(space: Namespace) -> Iterator[tuple[Row, Trajectory]]:
    profile = space.state().profile
    for page in space.pages("run", 200):
        for node in page:
            yield node, run_of(node, profile).trajectory


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """Write a file that takes the place of the old one only once it is complete."""
    try:
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            with open(draft := Path(folder, "draft"), "w", encoding="utf-8") as file:
                yield file
            os.replace(draft, path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}") from error


def write_archive(space: Namespace, file: TextIO) -> dict[str, int]:
    """The last line counts the others, so that an archive that was cut short is known for one."""
    counts: Counter[str] = Counter()

    def write(kind: str, fields: Row) -> None:
        file.write(json.dumps({kind: fields}) + "\n")
        counts[kind] += 1

    write("emg_archive", {"version": VERSION, "profile": json.loads(space.state().rules)})
    for node, run in stored_runs(space):
        write("run", {name: node[name] for name in _OF_A_RUN if name in node} | {"run": run.to_record()})
    # A weight is the sum of what each piece of feedback changed, so the feedback carries it.
    for kind in (kind for kind in PRIMARY_KINDS if kind != "weight"):
        for page in space.pages(kind):
            for node in page:
                write(kind, {name: node[name] for name in sorted(node) if name not in _OF_THIS_STORE})
    write("end", {"lines": counts.total()})
    return {kind: count for kind, count in counts.items() if kind not in ("emg_archive", "end")}


def read_archive(
    space: Namespace, path: Path, redactor: Redactor, progress: Progress
) -> tuple[IngestReport, list[str]]:
    """Add an archive to the namespace, once all of it has been checked. Doing so twice changes nothing.

    Also returns the runs here that the archive says were forgotten.
    """
    profile = _checked_profile(path)
    space.write(partial(_adopt, profile))
    forgotten: list[str] = []
    for kind in (kind for kind in PRIMARY_KINDS if kind != "weight"):
        nodes = [fields for _, _, fields in _lines(path, kind)]
        for start in range(0, len(nodes), _BATCH):
            forgotten += space.write(partial(_add, kind, nodes[start : start + _BATCH]))

    def prepared() -> Iterable[Prepared]:
        for _, _, fields in _lines(path, "run"):
            run = Prepared.of(_run(fields, profile).rewritten(redactor.run), space)
            run.row["properties"] |= {name: fields.get(name) for name in _OF_A_RUN}
            yield run

    return store_runs(space, prepared(), progress=progress), forgotten


def _adopt(profile: Profile, transaction: Transaction) -> None:
    if profile.key != transaction.state.profile.key:
        if transaction.count("run/"):
            raise InputError("The archive has another profile than this namespace: import it into a new one.")
        transaction.update(rules=profile.model_dump_json(exclude_defaults=True))


def _add(kind: str, nodes: list[Row], transaction: Transaction) -> list[str]:
    """What the namespace already says stands."""
    known = transaction.get(kind, (node["id"] for node in nodes))
    new = [node for node in nodes if node["id"] not in known]
    transaction.put(kind, new)
    transaction.announce("advice")
    if kind == "feedback":
        changes: dict[str, float] = {}
        for node in new:
            for name, change in zip(node["weights"], node["changes"], strict=True):
                changes[name] = changes.get(name, 0) + change
        add_to_weights(transaction, changes)
    return list(transaction.get("run", (node["id"] for node in nodes))) if kind == "forgotten" else []


def _run(fields: Row, profile: Profile) -> Run:
    trajectory = Trajectory.model_validate(fields["run"])
    if origin := fields.get("origin"):
        trajectory = trajectory.with_origin(origin)
    return Run(_id(fields["id"]), _id(fields["task"]), trajectory, profile)


def _id(value: Any) -> str:
    if len(bytes.fromhex(value)) != 12:
        raise ValueError(f"{value!r:.40} is not an id")
    return str(value)


def _checked_profile(path: Path) -> Profile:
    profile, ended = None, False
    for number, kind, fields in _lines(path):
        try:
            if profile is None:
                if kind != "emg_archive":
                    raise InputError("not an archive made by `emg export`; logs go to `emg ingest`")
                if fields["version"] > VERSION:
                    raise InputError("made by a newer emg-neo4j: upgrade this one")
                profile = Profile.model_validate(fields["profile"])
            elif kind == "run":
                _run(fields, profile)
            elif kind in PRIMARY_KINDS:
                _id(Override.model_validate(fields).id if kind == "override" else fields["id"])
                if kind == "feedback":
                    dict(zip(fields["weights"], map(float, fields["changes"]), strict=True))
            elif kind != "end":
                raise InputError(f"{kind!r:.40} is not part of an archive")
            ended = kind == "end" and fields["lines"] == number - 1
        except (ValueError, TypeError, KeyError) as error:
            cause = explain(error) if isinstance(error, ValidationError) else error
            raise InputError(f"{path}, line {number}: {'no field ' * isinstance(error, KeyError)}{cause}") from error
    if profile is None or not ended:
        raise InputError(f"{path}: the archive is not complete, so nothing was imported: export it again.")
    return profile


def _lines(path: Path, only: str | None = None) -> Iterator[tuple[int, str, Row]]:
    number = 0
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(filter(str.strip, file), 1):
                kind, fields = next(iter(json.loads(line).items()))
                if only in (None, kind):
                    yield number, kind, fields
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except (ValueError, AttributeError, StopIteration, RecursionError) as error:
        raise InputError(f"{path}, line {max(number, 1)}: not a line of an archive made by `emg export`") from error
