"""The stage that maps each task's runs onto paths, and keeps the tallies of the moves up to date."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from emg_neo4j.graph.profile import Profile
from emg_neo4j.learning.learner import Batch, Learner
from emg_neo4j.learning.moves import move_row, path_row, tally_of
from emg_neo4j.store.database import Row
from emg_neo4j.store.namespace import Transaction
from emg_neo4j.store.runs import run_of
from emg_neo4j.strategies.method import Method
from emg_neo4j.strategies.paths import Path, path_of
from emg_neo4j.strategies.votes import SAMPLE, Tally, Vote, follows_of, votes_of

_TASKS = 200
_BORROWED = 2  # successes of similar tasks


@dataclass(frozen=True)
class _Job:
    tasks: list[Row]
    unmapped: list[Row]  # runs
    paths: dict[str, Row]  # of the other runs


@dataclass
class _Changes:
    paths: dict[str, Row] = field(default_factory=dict)  # that may be new
    took: list[tuple[str, str | None]] = field(default_factory=list)
    tasks: list[Row] = field(default_factory=list)
    votes: dict[str, tuple[list[Vote], list[Vote]]] = field(default_factory=lambda: defaultdict(_no_votes))
    left: set[str] = field(default_factory=set)  # paths that may now be orphans


def _no_votes() -> tuple[list[Vote], list[Vote]]:
    return [], []


def map_paths(learner: Learner, method: Method) -> None:
    work = partial(_changes, method, learner.state.profile)
    for batch, changes in learner.compute("path", work, _jobs(learner, method)):
        learner.write(partial(_write, changes), batch)


def _jobs(learner: Learner, method: Method) -> Iterator[tuple[Batch, _Job]]:
    space = learner.space
    for batch in learner.batches("path", "Mapping paths", _TASKS):
        tasks = space.run("strategies/tasks", ids=batch.ids, similarity=method.similarity, borrowed=_BORROWED)
        runs = [run for task in tasks for run in task["runs"] if run["success"] is not None]
        runs += [run for task in tasks for run in task["borrowed"]]
        known = sorted({run["took"] for run in runs if run["took"]})
        paths = space.get("path", known) if known else {}
        ids = sorted({run["id"] for run in runs if run["took"] not in paths})
        unmapped = space.column("strategies/runs", ids=ids, machine=method.machine_key) if ids else []
        yield batch, _Job(tasks, unmapped, paths)


def _changes(method: Method, profile: Profile, job: _Job) -> _Changes:
    paths = {path: Path(method.machines[node["machine"]], tuple(node["states"])) for path, node in job.paths.items()}
    mapped = {}
    for node in job.unmapped:
        run = run_of(node, profile)
        machine = method.machine_for(run)
        path = Path(machine, tuple(node["read"])) if node["read"] else path_of(run, machine)
        mapped[run.id] = paths.setdefault(path.id, path)

    def paths_of(runs: list[Row]) -> dict[str, Path]:
        return {run["id"]: mapped.get(run["id"]) or paths[run["took"]] for run in runs}

    changes = _Changes()
    for task in job.tasks:
        won, lost = (paths_of([run for run in task["runs"] if run["success"] is each]) for each in (True, False))
        _note(changes, task, won, lost, paths_of(task["borrowed"]) if lost and not won else {})
    return changes


def _note(changes: _Changes, task: Row, won: dict[str, Path], lost: dict[str, Path], borrowed: dict[str, Path]) -> None:
    own = won | lost
    for run in task["runs"]:
        path = own[run["id"]].id if run["id"] in own else None
        if path != run["took"]:
            changes.took.append((run["id"], path))
    paths = {path.id: path for path in (own | borrowed).values()}
    changes.paths |= {name: path_row(path) for name, path in paths.items() if name not in changes.paths}
    changes.left |= set(task["paths"]) - paths.keys()
    follows, votes = follows_of(won, lost, borrowed), votes_of(won, lost, borrowed)
    changes.left |= {path for path, _ in task["follows"]} - follows.keys()
    before = {Vote(*vote) for vote in task["votes"]}
    if (sorted(paths), follows, set(votes)) == (task["paths"], dict(task["follows"]), before):
        return
    rows = [(vote.move, vote.side, vote.instead, vote.run) for vote in votes]
    changes.tasks.append(
        {"id": task["id"], "paths": sorted(paths) or None, "follows": [*follows.items()], "votes": rows}
    )
    for vote in set(votes) ^ before:
        changes.votes[vote.move][vote in before].append(vote)


def _write(changes: _Changes, transaction: Transaction) -> None:
    if changes.paths and (new := transaction.column("strategies/add_paths", paths=list(changes.paths.values()))):
        transaction.run("strategies/support", ids=new)
    if changes.took:
        transaction.run("strategies/set_took", runs=changes.took)
    if changes.tasks:
        _set_votes(changes, transaction)
    if changes.left:
        transaction.run("strategies/drop_paths", ids=sorted(changes.left))
    # Even with the same votes, the lessons that strategies build on may have changed.
    transaction.queue("induce", ["all"])


def _set_votes(changes: _Changes, transaction: Transaction) -> None:
    stored = transaction.get("move", changes.votes)
    rows, empty, short = [], [], []
    for move, (added, removed) in changes.votes.items():
        tally = tally_of(stored[move]) if move in stored else Tally(*added[0][:3])
        short += [(move, side) for side in tally.change(added, removed) if tally.counts[side]]
        if tally.counts.total():
            rows.append(stored.get(move, {}) | move_row(tally))
        else:
            empty.append(move)
    transaction.put("move", rows)
    transaction.run("strategies/set_tasks", tasks=changes.tasks)
    if empty:
        transaction.delete("move", empty)
    if short:
        transaction.run("strategies/resample", sides=short, limit=SAMPLE)
