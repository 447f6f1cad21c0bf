"""The stages that find what a task's successes share, and then what similar tasks' successes share."""

from collections.abc import Iterator
from functools import partial

from emg_neo4j.graph.profile import Profile
from emg_neo4j.learning.learner import Batch, Learner
from emg_neo4j.learning.links import neighbours_changed
from emg_neo4j.store.database import Row
from emg_neo4j.store.namespace import Transaction
from emg_neo4j.store.runs import run_of
from emg_neo4j.workflows import Outline, outline_of, workflow_of

_OUTLINED = 32  # successes of one task: more would not change what most of them share


def outline_tasks(learner: Learner) -> None:
    def jobs() -> Iterator[tuple[Batch, list[Row]]]:
        for batch in learner.batches("outline", "Outlining successes", 100):
            yield batch, learner.space.run("learn/successes", ids=batch.ids, limit=_OUTLINED)

    for batch, rows in learner.compute("outline", partial(_outlines, learner.state.profile), jobs()):
        learner.write(partial(_set_outlines, rows), batch)
        learner.counts["tasks"] += len(rows)


def _outlines(profile: Profile, tasks: list[Row]) -> list[Row]:
    rows = []
    for task in tasks:
        successes = [run_of(node, profile) for node in task["successes"]]
        shortest = min(successes, key=lambda run: (len(run.steps), run.id), default=None)
        outline = list(outline_of(successes)) if successes else []
        rows.append({"id": task["id"], "outline": outline, "exemplar": shortest and shortest.id})
    return rows


def _set_outlines(rows: list[Row], transaction: Transaction) -> None:
    tasks = transaction.run("learn/task_texts", ids=[row["id"] for row in rows])
    transaction.queue("embed", (task["id"] for task in tasks if task["teaches"] != task["embedded"]))
    changed = transaction.column("learn/set_outlines", tasks=rows)
    neighbours_changed(transaction.run("learn/linked_from", ids=changed), transaction)
    transaction.queue("share", changed)
    transaction.queue("study", (row["id"] for row in rows))


def share_workflows(learner: Learner) -> None:
    def jobs() -> Iterator[tuple[Batch, list[Row]]]:
        for batch in learner.batches("share", "Finding workflows", 500):
            yield batch, learner.space.run("learn/neighbourhoods", ids=batch.ids)

    for batch, rows in learner.compute("share", _workflows, jobs()):
        learner.write(partial(_set_workflows, rows), batch)
        learner.counts["workflows"] += sum(row["workflow"] is not None for row in rows)


def _workflows(tasks: list[Row]) -> list[Row]:
    """Those that changed. In a large store, most new neighbours change nothing."""
    rows = []
    for task in tasks:
        similar = [Outline(other["text"], tuple(other["outline"]), other["score"]) for other in task["similar"]]
        workflow = workflow_of(Outline(task["text"], tuple(task["outline"])), similar)
        if (workflow and workflow.id) != task["workflow"]:
            properties = workflow and workflow.model_dump() | {"name": " → ".join(workflow.tools)}
            rows.append({"id": task["id"], "workflow": properties})
    return rows


def _set_workflows(rows: list[Row], transaction: Transaction) -> None:
    transaction.run("learn/share", tasks=rows)
