"""Runs and their graphs, to and from the rows that Neo4j holds."""

import json
import threading
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from emg_neo4j.errors import InputError, NotFoundError
from emg_neo4j.graph.actions import Action
from emg_neo4j.graph.decision import ActionDecisionGraph, Edge, Node
from emg_neo4j.graph.profile import Profile
from emg_neo4j.graph.runs import Run
from emg_neo4j.store.database import Row
from emg_neo4j.store.namespace import Queries, State, Transaction
from emg_neo4j.text import canonical_json, digest, quoted
from emg_neo4j.trajectory import Trajectory

_LABELS = {True: "Successful", False: "Failed", None: "Pending"}
_SHORTEST_PREFIX = 8  # with fewer digits, a log's numeric id too often starts some other stored id


def outcome_row(run_id: str, success: bool | None, reward: float | None) -> Row:
    label = _LABELS[success]
    return {
        "id": run_id,
        "success": success,
        "reward": reward,
        "label": label,
        "name": f"{label} {run_id[:8]}",
    }


def logged_outcome(run: Trajectory) -> str | None:
    return None if run.success is None else canonical_json([run.success, run.reward])


def run_row(run: Run, store: Queries) -> Row:
    """The outcome stays out of the record, because it can be corrected."""
    trajectory = run.trajectory
    outcome = outcome_row(run.id, trajectory.success, trajectory.reward)
    label = outcome.pop("label")
    record = trajectory.model_dump_json(exclude_defaults=True, exclude={"success", "reward"})
    properties = outcome | {
        "task": run.task_key,
        "record": record,
        "digest": digest(record),
        "origin": trajectory.origin,
        "logged": logged_outcome(trajectory),
        "run_id": trajectory.run_id,
        "alias": trajectory.run_id and store.alias("run", trajectory.run_id),
        "time": trajectory.time and trajectory.time.isoformat(),
        "stored": datetime.now(UTC).isoformat(timespec="seconds"),
        "tags": trajectory.tags or None,
        "ended": trajectory.ended,
        "length": len(trajectory.steps),
    }
    return {"task": run.task_key, "label": label, "properties": properties}


def run_of(node: Row, profile: Profile) -> Run:
    outcome = {"success": node.get("success"), "reward": node.get("reward")}
    trajectory = Trajectory.model_validate(json.loads(node["record"]) | outcome)
    if origin := node.get("origin"):
        trajectory = trajectory.with_origin(origin)
    return Run(node["id"], node["task"], trajectory, profile)


def load_runs(store: Queries, ids: Iterable[str], profile: Profile) -> dict[str, Run]:
    wanted = list(ids)
    return {node["id"]: run_of(node, profile) for node in (store.column("runs/load", ids=wanted) if wanted else ())}


class RunCache:
    """The runs that were used last, with what was worked out about them. It is safe in threads."""

    def __init__(self, store: Queries, size: int) -> None:
        self._store = store
        self._size = size
        self._runs: dict[str, Run] = {}
        self._as_of = ("", 0)
        self._lock = threading.Lock()

    def get(self, ids: Sequence[str], state: State) -> list[Run]:
        with self._lock:
            if self._as_of != (state.epoch, state.outcomes):
                self._runs, self._as_of = {}, (state.epoch, state.outcomes)
            found = {run: self._runs.pop(run) for run in ids if run in self._runs}
            found |= load_runs(self._store, (run for run in ids if run not in found), state.profile)
            self._runs = dict([*self._runs.items(), *found.items()][-self._size :])
        return [found[run] for run in ids if run in found]


def set_outcomes(transaction: Transaction, outcomes: Iterable[Row]) -> None:
    transaction.queue("outline", transaction.column("runs/set_outcomes", outcomes=list(outcomes)))
    transaction.announce("outcomes")


def graph_row(run: Run) -> Row:
    graph = ActionDecisionGraph.of(run)
    return {
        "run": run.id,
        "nodes": [_node_row(node) for node in graph.nodes],
        "edges": [[e.source, e.target, e.label, e.observation, e.valid, e.steps] for e in graph.edges],
    }


def _node_row(node: Node) -> list[object]:
    action = node.action
    arguments = canonical_json(action.arguments) if action.arguments else None
    optional = (action.target or None, action.destination or None, action.tool or None)
    return [node.label, node.text, action.type, *optional, arguments]


def graph_of(row: Row) -> ActionDecisionGraph:
    nodes = (
        Node(
            text=text,
            action=Action(
                type=kind,
                target=target or "",
                destination=destination or "",
                tool=tool or "",
                arguments=json.loads(arguments) if arguments else {},
            ),
        )
        for _, text, kind, target, destination, tool, arguments in row["nodes"]
    )
    edges = (
        Edge(source=source, target=target, label=label, observation=observation, valid=valid, steps=steps)
        for source, target, label, observation, valid, steps in row["edges"]
    )
    return ActionDecisionGraph(nodes=tuple(nodes), edges=tuple(edges))


def find(store: Queries, kind: str, name: str) -> list[str]:
    """The ids that a name stands for: a log's own id, a stored id, or the start of one."""
    ids = store.column("namespace/aliased", alias=store.alias(kind, name))
    if not ids and _SHORTEST_PREFIX <= len(name) < 100 and name.isascii() and name.isalnum():
        ids = store.column("namespace/starting", prefix=f"{kind}/{name}")
    return sorted(ids)


def find_all(store: Queries, kind: str, name: str) -> list[str]:
    if ids := find(store, kind, name):
        return ids
    raise NotFoundError(f"This namespace has no {kind} {quoted(name)}: check the id and the namespace.")


def find_run(store: Queries, name: str, task: str | None = None) -> str:
    """The one run that a name stands for. Logs reuse their ids from task to task, so `task` narrows it down."""
    ids = find_all(store, "run", name)
    if task is not None:
        tasks = find_all(store, "task", str(task))
        ids = [run for run, node in store.get("run", ids).items() if node["task"] in tasks]
        if not ids:
            raise NotFoundError(f"Task {quoted(str(task))} has no run {quoted(name)}: check both ids.")
    if len(ids) > 1:
        raise InputError(f"Several runs are called {quoted(name)}: name the task, or use one of {', '.join(ids[:5])}.")
    return ids[0]
