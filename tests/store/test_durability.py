import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
from neo4j import GraphDatabase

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


def test_a_server_killed_in_ingest_learn_and_feedback_comes_back_with_all_of_it(
    open_memory, driver, tmp_path, monkeypatch
):
    # A new JVM takes seconds to start and to plan its queries, so one kill hits three clients, each in mid-write.
    monkeypatch.setenv("EMG_HOME", str(tmp_path))
    server, run, runs = LocalServer(), Transaction.run, shop.history(6)
    fatal = set()
    kill = threading.Barrier(3, action=lambda: psutil.Process(server.status().pid).kill(), timeout=300)

    def killing(self, name, **parameters):
        rows = run(self, name, **parameters)
        if name in fatal:
            fatal.remove(name)
            kill.wait()
        return rows

    monkeypatch.setattr(Transaction, "run", killing)
    with ExitStack() as stack:
        stack.callback(server.stop)
        ingesting, learning, rewarding = (stack.enter_context(Memory(name, embedder=bag_of_words)) for name in "abc")
        for memory, acknowledged in ((ingesting, runs[:4]), (learning, runs), (rewarding, runs)):
            memory.ingest(acknowledged)
        rewarding.learn()
        guidance = rewarding.recall(shop.task_text(7))
        fatal |= {"runs/add", "learn/add_corrections", "feedback/add"}
        with ThreadPoolExecutor(3) as pool:
            jobs = [
                pool.submit(ingesting.ingest, runs[4:]),
                pool.submit(learning.learn),
                pool.submit(rewarding.feedback, guidance.id, reward=1, baseline=0),
            ]
        assert [job.exception() for job in jobs] == [None] * 3
        assert not fatal
        address = server.start()
        hit = stack.enter_context(GraphDatabase.driver(address.uri, auth=(address.username, address.password)))

        peaceful = open_memory(embedder=bag_of_words)
        peaceful.ingest(runs)
        assert differences(snapshot(hit, "a"), snapshot(driver, peaceful.namespace)) == []
        peaceful.learn()
        assert differences(snapshot(hit, "b"), snapshot(driver, peaceful.namespace)) == []
        peaceful.feedback(peaceful.recall(shop.task_text(7)).id, reward=1, baseline=0)
        # Each report has a guidance id of its own.
        only_here = snapshot(hit, "c") - snapshot(driver, peaceful.namespace)
        only_there = snapshot(driver, peaceful.namespace) - snapshot(hit, "c")
        assert [labels for labels, *_ in [*only_here, *only_there]] == [("Emg", "Feedback")] * 2
