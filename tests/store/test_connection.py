import socket
from urllib.parse import urlsplit

import pytest
from neo4j import GraphDatabase

from emg_neo4j import Memory
from emg_neo4j.errors import InputError, StoreError
from emg_neo4j.store import schema
from tests import shop
from tests.snapshot import snapshot


def test_an_unreachable_server_is_an_error_and_no_switch_to_another(monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("NEO4J_URI", f"bolt://127.0.0.1:{unused.getsockname()[1]}")
        with Memory() as memory, pytest.raises(StoreError, match="cannot be reached: start it, or check NEO4J_URI"):
            memory.stats()


def test_a_wrong_password_says_what_to_check(open_memory):
    with pytest.raises(StoreError, match="NEO4J_PASSWORD"):
        open_memory(auth=("nobody", "wrong")).stats()


def test_an_unknown_database_says_what_to_check(open_memory):
    with pytest.raises(StoreError, match="NEO4J_DATABASE"):
        open_memory(database="absent").stats()


@pytest.mark.parametrize("uri", ["{}", "http://{}", "bolt://me:hunter2@{}", "bolt://{}x", "bolt://[{}"])
def test_a_bad_address_is_explained_without_its_password(open_memory, neo4j, uri):
    with pytest.raises(StoreError, match=r"not an address.*NEO4J_URI") as raised:
        open_memory(uri=uri.format(urlsplit(neo4j.uri).netloc)).stats()
    assert "hunter2" not in str(raised.value)


def test_a_users_driver_is_used_quietly_and_left_open(neo4j, memory, caplog):
    with GraphDatabase.driver(neo4j.uri, auth=(neo4j.username, neo4j.password)) as own:
        with Memory(memory.namespace, driver=own) as borrowing:
            borrowing.ingest(shop.history(1))
            borrowing.learn()
            borrowing.recall(shop.task_text(0))
        assert own.execute_query("RETURN 1").records[0][0] == 1
    assert memory.stats().runs == 1
    assert not [record for record in caplog.records if record.name.startswith("neo4j")]


def test_a_store_from_a_newer_version_is_refused_untouched(open_memory, driver, monkeypatch):
    running = open_memory()
    running.ingest(shop.history(1))
    before = snapshot(driver, running.namespace)
    monkeypatch.setattr(schema, "MIGRATIONS", ())  # as an older release sees it
    for memory in (running, open_memory(running.namespace)):
        with pytest.raises(StoreError, match="newer emg-neo4j"):
            memory.ingest(shop.history(2))
    assert snapshot(driver, running.namespace) == before


def test_migrations_are_safe_to_run_again(open_memory, memory, driver):
    memory.ingest(shop.history(1))
    driver.execute_query("MATCH (s:Emg {key: 'schema'}) SET s.version = 0")
    assert open_memory(memory.namespace).stats().runs == 1
    assert driver.execute_query("MATCH (s:Emg {key: 'schema'}) RETURN s.version").records[0][0] == len(
        schema.MIGRATIONS
    )


@pytest.mark.parametrize("name", ["", "x" * 201, "line\nbreak"])
def test_a_bad_namespace_is_refused(name):
    with pytest.raises(InputError, match="namespace"):
        Memory(name)
