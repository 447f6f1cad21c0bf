"""Deleting runs for good. Only a hash of each stays, so that the same logs do not bring it back."""

import json
from collections.abc import Mapping
from functools import partial
from typing import Any

from pydantic import Field

from emg_neo4j.corrections.similarity import as_text
from emg_neo4j.errors import InputError
from emg_neo4j.ingestion import put_tasks
from emg_neo4j.learning.learner import Learner
from emg_neo4j.learning.rebuilding import delete_some, kinds_in
from emg_neo4j.store.namespace import Namespace, Transaction
from emg_neo4j.store.runs import find_all, find_run
from emg_neo4j.trajectory import Frozen

_BATCH = 200


class Forgotten(Frozen):
    runs: tuple[str, ...] = Field(title="Runs")
    dry_run: bool = Field(title="Dry Run")


def runs_to_forget(
    space: Namespace, run: str | None, task: str | None, metadata: Mapping[str, Any] | None, everything: bool
) -> list[str]:
    if [run is not None or task is not None, bool(metadata), everything].count(True) != 1:
        raise InputError("Say what to forget: a run, a task, a metadata match, or everything.")
    if run is not None:
        return [find_run(space, str(run), task)]
    if task is not None:
        tasks = space.run("runs/of_tasks", ids=find_all(space, "task", str(task)))
        return sorted(each["id"] for row in tasks for each in row["runs"])
    pages = space.pages("run")
    return [node["id"] for page in pages for node in page if _matches(node["record"], metadata or {})]


def _matches(record: str, wanted: Mapping[str, Any]) -> bool:
    """Values are compared as text, since a command line cannot tell 42 from "42". A dot reaches into an object."""
    metadata = json.loads(record).get("metadata", {}) if wanted else {}
    for name, value in wanted.items():
        held = metadata
        for part in [name] if name in metadata else name.split("."):
            held = held.get(part) if isinstance(held, dict) else None
        if held is None or as_text(held) != as_text(value):
            return False
    return True


def forget_runs(learner: Learner, ids: list[str]) -> None:
    """Delete the runs, and queue all that rested on them. The caller then learns."""
    for start in range(0, len(ids), _BATCH):
        learner.write(partial(_forget, ids[start : start + _BATCH]))
        learner.progress("Forgetting runs", min(start + _BATCH, len(ids)), len(ids))


def _forget(ids: list[str], transaction: Transaction) -> None:
    taught = transaction.run("forget/taught_by", ids=ids)
    transaction.queue(
        "topic", transaction.column("learn/clear_runs", ids=sorted({*ids, *(row["id"] for row in taught)}))
    )
    transaction.queue("study", (row["task"] for row in taught))
    tasks = transaction.column("forget/runs", ids=ids)
    _remember_as_forgotten(ids, transaction)
    _respell(tasks, transaction)
    transaction.announce("outcomes")
    transaction.queue("outline", tasks)
    transaction.queue("drop", tasks)


def _respell(ids: list[str], transaction: Transaction) -> None:
    """A task's text may have come from a run that is gone, and hold what the other runs had redacted."""
    tasks = []
    for task in transaction.run("forget/spellings", ids=ids):
        text = min(json.loads(spelling)["task"] for spelling in task["spellings"])
        if text != task["text"]:
            tasks.append({"id": task["id"], "text": text})
    if tasks:
        put_tasks(transaction, tasks, overwrite=True)


def forget_wordings(learner: Learner) -> None:
    """Delete people's wordings of advice that is gone, since they restate it. What they ruled on it stays."""
    space = learner.space
    reworded = [
        node["id"] for page in space.pages("override") for node in page if node.get("text") and not node["added"]
    ]
    if not reworded:
        return
    standing = {item for kind in kinds_in(space) if kind != "override" for item in space.get(kind, reworded)}
    if gone := sorted(set(reworded) - standing):
        learner.write(partial(_unword, gone))


def _unword(ids: list[str], transaction: Transaction) -> None:
    ruled = [node | {"text": None} for node in transaction.get("override", ids).values() if node.get("status")]
    transaction.delete("override", ids)
    transaction.put("override", ruled)
    transaction.announce("advice")


def forget_everything(learner: Learner, ids: list[str]) -> None:
    """Leave nothing but the hashes of the runs."""
    for start in range(0, len(ids), _BATCH):
        learner.write(partial(_remember_as_forgotten, ids[start : start + _BATCH]))
    # With the flag up, a `learn` after a crash here makes what is left consistent again.
    learner.write(lambda transaction: transaction.update(rebuilding=True))
    _delete_all(learner, but={"forgotten"})


def _remember_as_forgotten(ids: list[str], transaction: Transaction) -> None:
    transaction.put("forgotten", ({"id": run} for run in ids))


def drop_namespace(learner: Learner) -> None:
    """Leave nothing at all."""
    _delete_all(learner, but=set())
    learner.space.write(lambda transaction: transaction.run("namespace/delete"))


def _delete_all(learner: Learner, but: set[str]) -> None:
    for kind in kinds_in(learner.space):
        while kind not in but and learner.write(partial(delete_some, f"{kind}/")):
            learner.progress(f"Deleting each {kind}", 0, None)
