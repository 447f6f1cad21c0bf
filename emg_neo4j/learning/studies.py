"""The stage that corrects each task's failed runs, and notes what each run says for a lesson."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from emg_neo4j.learning.learner import Batch, Learner
from emg_neo4j.learning.links import set_vectors
from emg_neo4j.learning.study import Material, Study, study
from emg_neo4j.similarity.conversation import OPENING_TURNS, word_hashes
from emg_neo4j.similarity.embedding import quantized
from emg_neo4j.similarity.template import without_template
from emg_neo4j.store.database import Row
from emg_neo4j.store.namespace import Transaction
from emg_neo4j.text import digest

BORROWABLE = 0.6  # how similar a task must be for its success to correct this one's failures

_TASKS = 50
_RUNS = 200  # in one job, unless one task has more


def study_tasks(learner: Learner, exact: bool) -> None:
    work = partial(study, profile=learner.state.profile, exact=exact)
    for batch, studies in learner.compute("study", work, _jobs(learner)):
        changed = [run for each in studies for run in each.changed]
        learner.write(partial(_write, learner, studies, changed, _heard(learner, studies)), batch)
        corrections = [run["correction"]["properties"] for run in changed if run["correction"]]
        learner.counts["corrections"] += len(corrections)
        learner.counts["speculative"] += sum(correction["speculative"] for correction in corrections)
        for each in studies:
            learner.skipped += each.skipped


def _jobs(learner: Learner) -> Iterator[tuple[Batch, list[Material]]]:
    space = learner.space
    for page in learner.batches("study", "Aligning runs", _TASKS):
        tasks = {task["id"]: task for task in space.run("learn/neighbourhoods", ids=page.ids)}
        for task in space.run("runs/of_tasks", ids=page.ids):
            tasks[task["id"]]["runs"] = task["runs"]
        items: list[Row] = []
        size = 0
        for item in page.items:
            items.append(item)
            size += len(tasks.get(item["id"], {}).get("runs", ()))
            if size >= _RUNS or item is page.items[-1]:
                batch = Batch(page.stage, items)
                yield batch, _materials(learner, [tasks[task] for task in batch.ids if task in tasks])
                items, size = [], 0


def _materials(learner: Learner, tasks: list[Row]) -> list[Material]:
    """Pull the runs of some tasks, and the graphs of those that can be aligned."""
    needs = []
    for task in tasks:
        outcomes = {run["id"]: run["success"] for run in task["runs"] if run["success"] is not None}
        similar = [other["exemplar"] for other in task["similar"][:1] if other["score"] >= BORROWABLE]
        borrowed = similar if set(outcomes.values()) == {False} else []
        needs.append((task, [*outcomes, *borrowed], borrowed, bool(borrowed) or len(set(outcomes.values())) == 2))
    wanted = sorted({run for _, ids, _, _ in needs for run in ids})
    aligned = sorted({run for _, ids, _, alignable in needs if alignable for run in ids})
    nodes = {node["id"]: node for node in learner.space.column("runs/load", ids=wanted)}
    graphs = {graph["run"]: graph for graph in learner.space.run("runs/graphs", ids=aligned)}
    return [
        Material(
            task=task,
            runs=[nodes[run] for run in ids if run not in borrowed],
            borrowed=nodes[borrowed[0]] if borrowed else None,
            graphs=[graphs[run] for run in ids if run in graphs],
        )
        for task, ids, borrowed, _ in needs
    ]


def _heard(learner: Learner, studies: list[Study]) -> list[Row]:
    """New vectors for the tasks whose conversations changed: the agent sees those, not the task's own text."""
    rows = []
    for each in studies:
        heard = digest(each.text, each.conversations) if each.conversations else None
        if heard == each.heard:
            continue
        row: Row = {"id": each.summary["id"], "heard": heard, "opening": None, "words": None}
        if heard:
            learner.embedding.check(learner.state)
            texts = [" ".join(turns[:OPENING_TURNS]) for turns in each.conversations]
            vectors = learner.embedding.of([without_template(text, learner.state.template) for text in texts])
            lengths = np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1)
            row["opening"] = quantized((vectors / lengths).sum(axis=0)).tobytes()
            said = [turn for turns in each.conversations for turn in turns[OPENING_TURNS:]]
            row["words"] = word_hashes([*texts, each.text, *said]).tobytes()
        rows.append(row)
    return rows


def _write(
    learner: Learner, studies: list[Study], changed: list[Row], heard: list[Row], transaction: Transaction
) -> None:
    topics = transaction.column("learn/clear_runs", ids=[run["id"] for run in changed])
    transaction.run("learn/add_corrections", corrections=[run["correction"] for run in changed if run["correction"]])
    topics += transaction.column("learn/add_evidence", runs=[run["evidence"] for run in changed if run["evidence"]])
    transaction.run("learn/set_summaries", tasks=[each.summary for each in studies])
    transaction.queue("topic", topics)
    transaction.queue("path", (each.summary["id"] for each in studies))
    if heard:
        set_vectors(learner, heard, transaction)
