import pytest

from emg_neo4j import Trajectory
from emg_neo4j.errors import InputError, NotFoundError
from tests import shop
from tests.snapshot import differences, snapshot

KEY = "sk-" + "proj-" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8s9T0u1V2w3X4"


def learned(memory, runs):
    memory.ingest(runs)
    memory.learn()
    return memory


def test_secrets_are_neither_stored_nor_embedded(open_memory, driver):
    embedded = []

    def embedder(texts):
        embedded.extend(texts)
        return [[1, len(text)] for text in texts]

    steps = [shop.call("connect", f"Error: bad key {KEY}", url="postgres://app:hunter2@db/shop", order="#W7001")]
    run = Trajectory(task=f"deploy with {KEY} for EMP-1234", steps=steps, success=False, metadata={"api_key": KEY})
    memory = learned(open_memory(embedder=embedder, redact=[r"EMP-\d+"]), [run])
    memory.recall(f"deploy again with {KEY}")
    everything = repr(snapshot(driver, memory.namespace)) + repr(embedded)
    assert not any(secret in everything for secret in (KEY, "hunter2", "EMP-1234"))
    assert "#W7001" in everything
    assert open_memory(memory.namespace).ingest([run]).stored == 0


@pytest.mark.parametrize("what", [{"task": "task-41"}, {"metadata": {"customer.id": "41"}}], ids=["task", "metadata"])
def test_forgetting_leaves_the_graph_as_if_the_runs_had_never_come(open_memory, driver, what):
    others = [*shop.history(6), shop.run(31, "cancel_order", False)]
    theirs = shop.history(1, start=41, metadata={"customer": {"id": 41}})
    memory, never = learned(open_memory(), others + theirs), learned(open_memory(), others)
    assert len(memory.forget(**what).runs) == 2
    left = snapshot(driver, memory.namespace)
    hashes = {node: 1 for node in left if "Forgotten" in node[0]}
    left.subtract(hashes)
    assert len(hashes) == 2
    assert differences(+left, snapshot(driver, never.namespace)) == []
    assert memory.recall(shop.task_text(41)).similar == never.recall(shop.task_text(41)).similar


def test_forgetting_a_success_takes_the_correction_that_learned_from_it(memory):
    learned(memory, [shop.run(1, "cancel_order", False), shop.run(1, "return_order", True, run_id="good")])
    memory.forget(run="good")
    assert memory.stats().corrections == 0
    assert "return_order" not in memory.recall(shop.task_text(1)).text


def test_a_dry_run_only_lists(memory, driver):
    learned(memory, shop.history(3))
    before = snapshot(driver, memory.namespace)
    assert len(memory.forget(everything=True, dry_run=True).runs) == 5
    assert snapshot(driver, memory.namespace) == before


@pytest.mark.parametrize("what", [{"task": "task-0"}, {"everything": True}], ids=["task", "namespace"])
def test_the_same_logs_do_not_bring_a_forgotten_run_back_unless_asked(memory, driver, what):
    runs = shop.history(1)
    learned(memory, runs).forget(**what)
    assert [labels for labels, *_ in snapshot(driver, memory.namespace)] == [("Emg", "Forgotten")]
    assert not memory.recall(runs[0].task)
    assert memory.ingest(runs).skipped == {"forgotten": 1}
    assert memory.ingest(runs, restore=True).stored == 1
    memory.learn()
    assert memory.recall(runs[0].task)


def test_forgetting_must_be_told_what_and_must_find_it(memory):
    learned(memory, shop.history(1))
    for unclear in ({}, {"metadata": {}}, {"task": "task-0", "everything": True}):
        with pytest.raises(InputError, match="Say what to forget"):
            memory.forget(**unclear)
    with pytest.raises(NotFoundError):
        memory.forget(run="")
    assert memory.forget(metadata={"customer": "None"}).runs == ()
    assert memory.stats().runs == 1
