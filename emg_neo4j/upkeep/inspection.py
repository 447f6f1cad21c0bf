"""Looking at what a namespace holds."""

from collections.abc import Iterator
from typing import Any

from pydantic import Field

from emg_neo4j.corrections import correct
from emg_neo4j.errors import InputError, LimitError, NotFoundError
from emg_neo4j.report import Comparison
from emg_neo4j.store.namespace import Namespace
from emg_neo4j.store.runs import find, load_runs, run_of
from emg_neo4j.text import quoted
from emg_neo4j.trajectory import Frozen

_SHOWN = ("run", "task", "correction", "lesson", "strategy", "workflow", "path", "override")
_BOOKKEEPING = frozenset(
    "key namespace scope alias feed revision embedding opening words heard cutoff long about "  # noqa: SIM905
    "record digest origin logged studied name".split()
)
_EVIDENCE = 50  # other runs of the task


class Stats(Frozen):
    namespace: str = Field(title="Namespace")
    tasks: int = Field(title="Tasks")
    runs: int = Field(title="Runs")
    successful: int = Field(title="Successful Runs")
    failed: int = Field(title="Failed Runs")
    pending: int = Field(title="Pending Runs")
    retired: int = Field(title="Retired Runs")
    steps: int = Field(title="Steps")
    corrections: int = Field(title="Corrections")
    workflows: int = Field(title="Workflows")
    lessons: int = Field(title="Lessons")
    paths: int = Field(title="Paths")
    strategies: int = Field(title="Strategies")
    feedback: int = Field(title="Feedback")
    overrides: int = Field(title="Overrides")
    forgotten: int = Field(title="Forgotten Runs")
    unlearned: int = Field(title="Left To Learn")
    embedder: str | None = Field(title="Embedder")


class Shown(Frozen):
    """One stored thing."""

    kind: str = Field(title="Kind")
    id: str = Field(title="Item")
    properties: dict[str, Any] = Field(title="Properties")
    links: dict[str, list[str]] = Field(title="Linked Ids, By Relationship")


def stats(space: Namespace) -> Stats:
    (counts,) = space.run("inspect/stats")
    return Stats(namespace=space.name, embedder=space.state().embedder or None, **counts)


def show(space: Namespace, name: str) -> Shown:
    found = {item: kind for kind in reversed(_SHOWN) for item in find(space, kind, name)}
    if not found:
        raise NotFoundError(f"Namespace {space.name!r} has nothing called {quoted(name)}: check the id.")
    if len(found) > 1:
        raise InputError(f"More than one thing is called {quoted(name)}: use one of {', '.join(sorted(found)[:5])}.")
    ((item, kind),) = found.items()
    node = space.get(kind, [item])[item]
    properties = {key: node[key] for key in sorted(node) if key not in _BOOKKEEPING}
    if kind == "run":
        properties["run"] = run_of(node, space.state().profile).trajectory.to_record()
    links = {row["link"]: row["ids"] for row in space.run("inspect/links", kind=kind, id=item)}
    return Shown(kind=kind, id=item, properties=properties, links=links)


def comparisons(space: Namespace, limit: int, only: str | None = None) -> Iterator[Comparison]:
    """Stored corrections with their two runs, those that are not speculative first."""
    profile = space.state().profile
    for row in space.run("inspect/corrections", limit=limit, only=only, others=_EVIDENCE):
        runs = load_runs(space, {row["failed"], row["successful"], *row["others"]}, profile)
        failed, successful = runs[row["failed"]], runs[row["successful"]]
        evidence = [runs[run] for run in row["others"]] if failed.task_key == successful.task_key else []
        # The same two runs always give the same plan, so it need not be read back edit by edit.
        try:
            yield Comparison(correct(failed, successful, evidence=evidence, exact=row["exact"]), failed, successful)
        except LimitError:
            continue
