"""What is refused before a server starts."""

import json
import subprocess
import sys

import pytest

from emg_neo4j.errors import StoreError
from emg_neo4j.server import LocalServer, browser_url, jars, settings


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("EMG_HOME", str(tmp_path))
    monkeypatch.delenv("EMG_NEO4J_VERSION", raising=False)
    (tmp_path / "neo4j").mkdir()
    return tmp_path / "neo4j"


def test_status_and_stop_create_nothing(tmp_path):
    server = LocalServer(tmp_path / "home")
    server.stop()
    assert (server.status().running, server.status().pid, server.status().uri) == (False, None, None)
    assert not list(tmp_path.iterdir())


def test_a_reused_pid_is_not_taken_for_the_server(folder):
    with subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE) as other:
        launch = {
            "pid": other.pid,
            "watcher_pid": other.pid,
            "bolt_port": 1,
            "http_port": 2,
            "idle_seconds": 1,
        }
        (folder / "launch.json").write_text(json.dumps(launch))
        assert not LocalServer().status().running
        LocalServer().stop()
        assert other.poll() is None


def test_a_damaged_record_means_no_server(folder):
    (folder / "launch.json").write_text('{"pid": ')
    assert not LocalServer().status().running


def test_a_home_is_not_opened_by_another_release(folder, monkeypatch):
    (folder / "release").write_text("5.26.30")
    monkeypatch.setenv("EMG_NEO4J_VERSION", "2026.08.1")
    with pytest.raises(StoreError, match=r"made by Neo4j 5\.26\.30.*EMG_HOME"):
        LocalServer().attach()


@pytest.mark.parametrize(
    ("variable", "value"),
    [("EMG_NEO4J_VERSION", "4.4"), ("EMG_NEO4J_HEAP", "lots"), ("EMG_NEO4J_PAGE_CACHE", "1")],
)
def test_a_bad_setting_is_named(folder, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    with pytest.raises(StoreError, match=variable):
        LocalServer().attach()


def test_a_jvm_that_cannot_start_gives_its_reason_and_its_log(folder, monkeypatch):
    monkeypatch.setenv("EMG_NEO4J_HEAP", "1m")
    with pytest.raises(StoreError, match=r"could not start \(.*heap.*\): see .*server\.log\.$"):
        LocalServer().attach()


def test_a_home_that_is_a_file_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StoreError, match="set EMG_HOME"):
        LocalServer(tmp_path / "file").attach()


@pytest.mark.parametrize("release", [release for release in jars.releases() if release.startswith("20")])
def test_a_release_that_broadcasts_is_told_not_to(release):
    lines = settings.configuration(release, 1, 2).splitlines()
    assert {"server.fleet_discovery.enabled=false", "dbms.fleet_manager.enabled=false"} <= set(lines)


def test_a_browser_url_holds_the_address_and_query_but_no_login():
    assert browser_url("http://db:7474/", "neo4j://me:pw@db:7687", "RETURN 1") == (
        "http://db:7474/browser/?dbms=neo4j%3A%2F%2Fdb%3A7687&cmd=edit&arg=RETURN%201"
    )
