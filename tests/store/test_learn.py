import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from emg_neo4j import Profile, Trajectory, diff
from emg_neo4j.errors import InputError
from emg_neo4j.graph.runs import Run
from emg_neo4j.learning import lessons
from emg_neo4j.learning.pipeline import LearnReport
from tests import shop
from tests.snapshot import differences, snapshot


def ask(driver, memory, query):
    return [tuple(row) for row in driver.execute_query(query, namespace=memory.namespace).records]


def walk(*places, success, task="find the key", **fields):
    steps = [{"action": f"go to {place}", "result": f"You are in the {place}."} for place in places]
    return Trajectory(task=task, steps=steps, success=success, **fields)


def test_a_correction_is_stored_as_nodes_that_match_its_plan(memory, driver):
    failed, successful = shop.run(1, "cancel_order", False), shop.run(1, "return_order", True)
    memory.ingest([failed, successful])
    memory.learn()
    ((cost, edits, kept, kept_edges),) = ask(
        driver,
        memory,
        """
        MATCH (:Run:Failed)<-[:FIXES]-(c:Correction {namespace: $namespace})-[:LEARNS_FROM]->(:Run:Successful)
        MATCH (c)-[:KEEPS]->(common:CommonSubgraph)
        RETURN c.cost, [(c)-[:HAS_EDIT]->(e:Edit) | [e.kind, e.rank, [(e)-[:TARGETS]->(a:Action) | a.tool]]],
               COLLECT { MATCH (common)-[:CONTAINS]->(a:Action) RETURN DISTINCT a.tool ORDER BY a.tool },
               size(common.sources)
        """,
    )
    assert cost == diff(failed, successful).plan.cost == 1
    assert [(kind, rank, sorted(tools)) for kind, rank, tools in edits] == [
        ("relabel_node", 1, ["cancel_order", "return_order"])
    ]
    assert (kept, kept_edges) == (["get_order", "get_user", None], 2)


def test_learning_twice_changes_nothing(memory, driver):
    memory.ingest(shop.history(6))
    memory.learn()
    before = snapshot(driver, memory.namespace)
    assert memory.learn() == LearnReport()
    assert snapshot(driver, memory.namespace) == before


def test_only_the_task_that_changed_is_learned(memory):
    memory.ingest(shop.history(9))
    memory.learn()
    memory.ingest([shop.run(1, "cancel_order", False, run_id="one more")])
    assert memory.learn().tasks == 1


def test_a_closer_success_replaces_the_correction(memory, driver):
    query = "MATCH (c:Correction {namespace: $namespace})-[:LEARNS_FROM]->(r) RETURN r.run_id, c.cost"
    memory.ingest([walk("hall", "attic", success=False), walk("yard", "shed", "barn", "cellar", success=True)])
    memory.learn()
    memory.ingest([walk("hall", "cellar", success=True, run_id="near")])
    memory.learn()
    assert ask(driver, memory, query) == [("near", 1)]
    assert ask(driver, memory, "MATCH (e:Edit {namespace: $namespace}) RETURN count(e)") == [(1,)]


def test_a_task_with_only_failures_borrows_a_similar_success_until_it_has_its_own(memory, driver):
    query = "MATCH (c:Correction {namespace: $namespace}) RETURN c.speculative"
    memory.ingest([shop.run(1, "cancel_order", False), shop.run(11, "return_order", True)])
    memory.learn()
    assert ask(driver, memory, query) == [(True,)]
    memory.ingest([shop.run(1, "return_order", True)])
    memory.learn()
    assert ask(driver, memory, query) == [(False,)]


def test_a_failure_with_nothing_to_compare_with_is_reported(memory):
    memory.ingest([walk("hall", success=False)])
    assert memory.learn().skipped == {"no success of this or a similar task to compare with": 1}


@pytest.mark.parametrize(("seed", "low_cutoff"), [(1, "0"), (2, "g")])
def test_the_graph_does_not_depend_on_the_order_of_arrival(open_memory, driver, monkeypatch, seed, low_cutoff):
    # Samples this small fill up, as a large store's do. No cutoff is below "0", and every full one is below "g".
    monkeypatch.setattr(lessons, "_LOW", low_cutoff)
    monkeypatch.setattr(lessons, "TOPIC_SAMPLE", 4)
    monkeypatch.setattr(lessons, "LESSON_SAMPLE", 3)
    runs = shop.history(12) + [shop.run(number, "cancel_order", False) for number in (20, 21)]
    at_once, bit_by_bit = open_memory(), open_memory()
    at_once.ingest(runs)
    at_once.learn()
    random.Random(seed).shuffle(runs)
    for start in range(0, len(runs), 5):
        # Each part is learned by a client that has not seen the others.
        client = open_memory(bit_by_bit.namespace) if start % 2 else bit_by_bit
        client.ingest(runs[start : start + 5])
        client.learn()
    assert differences(snapshot(driver, at_once.namespace), snapshot(driver, bit_by_bit.namespace)) == []


def test_a_common_topics_sample_is_filled_again_when_a_run_leaves_it(open_memory, driver, monkeypatch):
    monkeypatch.setattr(lessons, "_LOW", "g")
    monkeypatch.setattr(lessons, "TOPIC_SAMPLE", 4)
    runs = sorted(shop.history(8), key=lambda run: Run.of(run).id)
    forgetful, fresh = open_memory(), open_memory()
    for memory, known in ((forgetful, runs), (fresh, runs[1:])):
        memory.ingest(known)
        memory.learn()
    forgetful.forget(run=Run.of(runs[0]).id)
    query = "MATCH (t:Topic {namespace: $name}) RETURN t.name, t.successful_cutoff, t.failed_cutoff ORDER BY t.name"
    ours, theirs = (driver.execute_query(query, name=each.namespace).records for each in (forgetful, fresh))
    assert ours == theirs
    assert any(cutoff != "~" for _, cutoff, _ in ours)


def test_rebuilding_gives_the_same_graph(memory, driver):
    memory.ingest(shop.history(6))
    memory.learn()
    before = snapshot(driver, memory.namespace)
    with ThreadPoolExecutor(2) as executor:
        memory.rebuild(executor=executor)
    assert differences(snapshot(driver, memory.namespace), before) == []


def test_a_dask_cluster_gives_the_same_graph(open_memory, driver):
    from distributed import Client, LocalCluster

    here, there = open_memory(), open_memory()
    for memory in (here, there):
        memory.ingest(shop.history(6))
    here.learn()
    settings = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster, Client(cluster) as client:
        there.learn(executor=client.get_executor())
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0
    assert differences(snapshot(driver, here.namespace), snapshot(driver, there.namespace)) == []


def test_a_profile_is_kept_with_the_namespace_and_changed_by_rebuilding(open_memory, driver):
    query = "MATCH (a:Action {namespace: $namespace}) WHERE a.index > 0 RETURN DISTINCT a.type"
    first = open_memory(profile=Profile(renamed_tools={"go to": "walk"}))
    first.ingest([walk("hall", success=True)])
    open_memory(first.namespace).ingest([walk("yard", success=True)])
    assert ask(driver, first, query) == [("walk",)]
    second = open_memory(first.namespace, profile=Profile(renamed_tools={"go to": "visit"}))
    with pytest.raises(InputError, match="emg rebuild --profile"):
        second.ingest([walk("shed", success=True)])
    second.rebuild()
    assert ask(driver, first, query) == [("visit",)]


def test_another_embedder_is_refused_until_the_namespace_is_rebuilt(open_memory):
    def letters(texts):
        return [[text.count(letter) for letter in "abcdefghijklmnopqrstuvwxyz"] for text in texts]

    memory = open_memory()
    memory.ingest(shop.history(3))
    memory.learn()
    other = open_memory(memory.namespace, embedder=letters)
    with pytest.raises(InputError, match=r"MiniLM.*rebuild"):
        other.recall(shop.task_text(1))
    other.rebuild()
    assert other.recall(shop.task_text(1)).similar[0].score == pytest.approx(1)
    with pytest.raises(InputError, match="letters"):
        memory.recall(shop.task_text(1))


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
def test_of_equally_similar_tasks_the_one_with_the_lowest_id_lends_its_success(memory, driver, order):
    memory.ingest([walk("attic", success=False, task_id=0)])
    for name in order:
        memory.ingest([walk("cellar", success=True, task_id=name)])
        memory.learn()
    lowest = "MATCH (:Successful {namespace: $namespace})-[:ATTEMPTS]->(t) RETURN min(t.id)"
    lender = "MATCH (:Correction {namespace: $namespace})-[:LEARNS_FROM]->()-[:ATTEMPTS]->(t) RETURN t.id"
    assert ask(driver, memory, lender) == ask(driver, memory, lowest)


def test_work_is_said_to_be_left_wherever_a_learn_was_stopped(memory):
    stopped = []

    def stop_at_each_new_stage(stage, done, total):
        if stage not in stopped:
            stopped.append(stage)
            raise KeyboardInterrupt

    memory.ingest(shop.history(6))
    assert memory.stats().unlearned == 6
    while memory.stats().unlearned:
        with suppress(KeyboardInterrupt):
            memory.learn(progress=stop_at_each_new_stage)
    assert len(stopped) > 5
    assert memory.stats().lessons
    assert not any(memory.learn().model_dump().values())
