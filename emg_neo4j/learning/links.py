"""The stages that embed tasks and link the similar ones."""

from collections.abc import Sequence
from functools import partial

from emg_neo4j.learning.learner import Learner
from emg_neo4j.similarity.index import LINKS, SIMILAR, Links
from emg_neo4j.similarity.template import SAMPLE, template_of, without_template
from emg_neo4j.store.database import Row
from emg_neo4j.store.namespace import Transaction
from emg_neo4j.text import digest

_ALL = 2**62


def find_template(learner: Learner) -> None:
    for batch in learner.batches("template", "Finding the tasks' template", 2):
        sample = learner.space.run("learn/long_tasks", limit=SAMPLE, texts=True)
        learner.write(partial(_set_template, template_of([task["text"] for task in sample])), batch)


def _set_template(template: tuple[str, ...], transaction: Transaction) -> None:
    if template != transaction.state.template:
        transaction.update(template=template)
        transaction.queue("embed", transaction.column("learn/long_tasks", limit=_ALL, texts=False))


def embed_tasks(learner: Learner) -> None:
    """A task whose runs are all pending or retired has no vector, or it would crowd out those that teach."""
    for batch in learner.batches("embed", "Embedding tasks", 256):
        tasks = learner.space.run("learn/task_texts", ids=batch.ids)
        rows = []
        if teaching := [task for task in tasks if task["teaches"]]:
            learner.embedding.check(learner.state)
            texts = [without_template(task["text"], learner.state.template) for task in teaching]
            rows = [
                {"id": task["id"], "embedding": vector.tobytes(), "embedded": digest(text)}
                for task, text, vector in zip(teaching, texts, learner.embedding.of(texts), strict=True)
            ]
        learner.write(
            partial(_set_embeddings, learner, rows, [task["id"] for task in tasks if task["embedded"]]), batch
        )


def _set_embeddings(learner: Learner, rows: list[Row], moved: list[str], transaction: Transaction) -> None:
    if moved:
        # The links to these tasks may now be replaced by weaker ones, which only a full search finds.
        linked = transaction.run("learn/linked_from", ids=moved)
        transaction.run("learn/unlink", ids=moved)
        transaction.queue("link", (task["id"] for task in linked))
        neighbours_changed([*linked, *({"id": task, "borrows": True} for task in moved)], transaction)
        transaction.new_epoch()
    if rows:
        set_vectors(learner, rows, transaction)
        transaction.queue("link", (row["id"] for row in rows))


def set_vectors(learner: Learner, rows: list[Row], transaction: Transaction) -> None:
    transaction.run("learn/set_vectors", tasks=rows)
    transaction.announce("vectors")
    if not transaction.state.probe:
        transaction.update(embedder=learner.embedding.name, probe=learner.embedding.probe)


def link_tasks(learner: Learner) -> None:
    """Link tasks to their most similar, and offer them to the other tasks that they have come close to."""
    waiting = [todo["id"] for page in learner.space.pages("todo/link", 5000) for todo in page]
    for batch in learner.batches("link", "Linking similar tasks", 512) if waiting else ():
        links, offers = learner.index.link(learner.state, batch.ids, waiting)
        linked = learner.write(partial(_set_links, links, offers), batch)
        learner.index.set_cutoffs({task["id"]: task["cutoff"] for task in linked})


def _set_links(links: Links, offers: Links, transaction: Transaction) -> list[Row]:
    rows = [
        {"id": task, "similar": [list(match) for match in near], "replace": tasks is links}
        for tasks in (links, offers)
        for task, near in tasks.items()
    ]
    linked = transaction.run("learn/link", tasks=rows, links=LINKS, least=SIMILAR)
    neighbours_changed([task for task in linked if task["changed"]], transaction)
    return linked


def neighbours_changed(tasks: Sequence[Row], transaction: Transaction) -> None:
    """Queue what rests on similar tasks: the workflow, and the corrections of a task with no success."""
    transaction.queue("share", (task["id"] for task in tasks))
    transaction.queue("study", (task["id"] for task in tasks if task["borrows"]))


def drop_empty_tasks(learner: Learner) -> bool:
    """Delete the tasks whose runs were all forgotten, now that nothing derived rests on them."""
    dropped = False
    for batch in learner.batches("drop", "Dropping empty tasks", 500):
        dropped |= learner.write(partial(_drop, batch.ids), batch)
    return dropped


def _drop(ids: list[str], transaction: Transaction) -> bool:
    if empty := transaction.column("forget/empty_tasks", ids=ids):
        transaction.delete("task", empty)
        transaction.queue("template", ["all"])
    return bool(empty)
