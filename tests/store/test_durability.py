import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import psutil
import pytest

from emg_neo4j import Memory
from emg_neo4j.server import LocalServer
from emg_neo4j.store.namespace import Transaction
from tests import shop
from tests.snapshot import differences, snapshot
from tests.store.client import bag_of_words


@pytest.fixture
def start_client(server_variables):
    def start(memory, *arguments):
        command = [sys.executable, "-m", "tests.store.client", memory.namespace, *map(str, arguments)]
        root = Path(__file__).parents[2]
        return subprocess.Popen(command, cwd=root, env=os.environ | server_variables, stdout=subprocess.PIPE, text=True)

    return start


@pytest.fixture
def pair(open_memory):
    """A namespace to disturb, and one that is left in peace."""
    return open_memory(embedder=bag_of_words), open_memory(embedder=bag_of_words)


def assert_same_in_the_end(driver, memories, runs):
    for memory in memories:
        memory.ingest(runs)
        memory.learn()
    assert differences(*(snapshot(driver, memory.namespace) for memory in memories)) == []


def killed(client):
    output, _ = client.communicate()
    assert client.returncode not in (0, 1)
    return output.split()


def test_a_client_killed_in_ingest_leaves_whole_runs_and_all_that_it_acknowledged(pair, start_client, driver):
    memory, peaceful = pair
    # The 25th query creates the fourth run, and the next would create its graph.
    acknowledged = len(killed(start_client(memory, "ingest", 25)))
    peaceful.ingest(shop.history(6)[:acknowledged])
    assert acknowledged
    assert differences(snapshot(driver, memory.namespace), snapshot(driver, peaceful.namespace)) == []
    assert_same_in_the_end(driver, pair, shop.history(6))


def test_a_client_killed_again_and_again_in_learn_ends_with_the_same_graph(pair, start_client, driver):
    pair[0].ingest(shop.history(6))
    for queries in (11, 17, 13):
        killed(start_client(pair[0], "learn", queries))
    assert_same_in_the_end(driver, pair, shop.history(6))


def test_a_client_killed_in_feedback_leaves_none_of_it(pair, start_client, driver):
    memory = pair[0]
    assert_same_in_the_end(driver, pair, shop.history(6))
    guidance = memory.recall(shop.task_text(7))
    killed(start_client(memory, "feedback", 4, guidance.id))
    assert differences(*(snapshot(driver, each.namespace) for each in pair)) == []
    assert not memory.feedback(guidance.id, reward=1, baseline=0).replaced


def test_eight_processes_at_once_leave_no_duplicates_and_lose_nothing(pair, start_client, driver):
    memory, peaceful = pair
    clients = [start_client(memory, "share", number) for number in range(8)]
    assert [client.communicate() and client.returncode for client in clients] == [0] * 8
    peaceful.ingest(shop.history(18))
    peaceful.learn()
    assert differences(snapshot(driver, memory.namespace), snapshot(driver, peaceful.namespace)) == []


def test_a_server_killed_in_ingest_learn_and_feedback_comes_back_with_all_of_it(tmp_path, monkeypatch):
    from neo4j import GraphDatabase

    monkeypatch.setenv("EMG_HOME", str(tmp_path))
    server, run, runs = LocalServer(), Transaction.run, shop.history(6)
    fatal = []

    def killing(self, name, **parameters):
        rows = run(self, name, **parameters)
        if name in fatal:
            fatal.remove(name)
            psutil.Process(server.status().pid).kill()
        return rows

    monkeypatch.setattr(Transaction, "run", killing)
    try:
        with Memory("hit", embedder=bag_of_words) as memory, Memory("calm", embedder=bag_of_words) as peaceful:
            memory.ingest(runs[:4])
            fatal += ["runs/add", "learn/add_corrections", "feedback/add"]
            memory.ingest(runs[4:])
            memory.learn()
            guidance = memory.recall(shop.task_text(7))
            address = server.start()
            peaceful.ingest(runs)
            peaceful.learn()
            with GraphDatabase.driver(address.uri, auth=(address.username, address.password)) as driver:
                assert differences(snapshot(driver, "hit"), snapshot(driver, "calm")) == []
            memory.feedback(guidance.id, reward=1, baseline=0)
            peaceful.feedback(peaceful.recall(shop.task_text(7)).id, reward=1, baseline=0)
            assert not fatal
            assert Counter(memory.export()) == Counter(runs)
            assert memory.recall(shop.task_text(7)).items == peaceful.recall(shop.task_text(7)).items
    finally:
        server.stop()
