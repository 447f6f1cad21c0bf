import zlib

import numpy as np

from emg_neo4j import Trajectory
from tests import shop
from tests.snapshot import snapshot


def around_one_point(texts):
    """Every text is close to every other, so a crowd would push a few tasks out of any shared top k."""
    return [np.random.default_rng(zlib.crc32(text.encode())).normal(1, 0.5, 32) for text in texts]


def tasks(name, count):
    return [Trajectory(task=f"{name} job {n}", success=True, steps=[{"action": "wait"}]) for n in range(count)]


def test_a_small_namespace_beside_a_large_one_gets_its_own_true_top_k(open_memory):
    small, large = (open_memory(embedder=around_one_point) for _ in range(2))
    for memory, runs in ((small, tasks("small", 10)), (large, tasks("large", 500))):
        memory.ingest(runs)
        memory.learn()
    texts = [run.task for run in tasks("small", 10)]
    query, *vectors = (vector / np.linalg.norm(vector) for vector in around_one_point(["large job 7", *texts]))
    expected = [texts[index] for index in np.argsort(-np.array(vectors) @ query)]
    found = [small.show(match.task).properties["text"] for match in small.recall("large job 7").similar]
    assert len(found) >= 5
    assert found == expected[: len(found)]


def test_one_namespace_is_untouched_by_all_that_another_does(open_memory, driver):
    # One name is the start of the other.
    busy = open_memory()
    quiet = open_memory(busy.namespace + "/run")
    for memory in (quiet, busy):
        memory.ingest(shop.history(3))
        memory.learn()
    before = snapshot(driver, quiet.namespace)
    busy.rebuild()
    busy.forget(task="task-1")
    busy.drop()
    assert snapshot(driver, quiet.namespace) == before
    assert not snapshot(driver, busy.namespace)


def test_a_users_own_data_is_never_read_or_changed(memory, driver):
    theirs = "MATCH path = (:Run {owner: $namespace})-->() RETURN [n IN nodes(path) | [labels(n), properties(n)]]"
    driver.execute_query(
        """
        CREATE (:Run:Failed {owner: $namespace, namespace: $namespace, id: 'x', key: 'x', record: '{'})
               -[:ATTEMPTS]->(:Task:Lesson:Action {namespace: $namespace, id: 'x', key: 'x', text: $text})
        """,
        namespace=memory.namespace,
        text=shop.task_text(1) + " SECRET",
    )
    before = driver.execute_query(theirs, namespace=memory.namespace).records
    memory.ingest(shop.history(3))
    memory.rebuild()
    assert (memory.stats().runs, memory.stats().tasks) == (5, 3)
    assert "SECRET" not in memory.recall(shop.task_text(1)).text
    memory.drop()
    assert driver.execute_query(theirs, namespace=memory.namespace).records == before
