"""Fetching, from a mirror on loopback."""

import hashlib
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from emg_neo4j.errors import StoreError
from emg_neo4j.server.jars import Pin, fetch

JARS = {"one/core.jar": b"first", "two/core.jar": b"second"}
PINS = [Pin(hashlib.sha256(content).hexdigest(), path) for path, content in JARS.items()]


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    folder = tmp_path / "mirror"
    for path, content in JARS.items():
        (folder / path).parent.mkdir(parents=True)
        (folder / path).write_bytes(content)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("EMG_MAVEN_MIRROR", f"http://me:hush@127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield folder
        server.shutdown()


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


def contents(folder):
    return sorted(jar.read_bytes() for jar in folder.glob("*.jar"))


def test_jars_come_from_the_mirror_with_progress_on_stderr(mirror, cache, capsys):
    fetch(PINS, cache)
    assert contents(cache) == [b"first", b"second"]
    output = capsys.readouterr()
    assert output.out == ""
    assert "Fetching Neo4j" in output.err


def test_only_a_jar_that_was_cut_short_is_fetched_again(mirror, cache):
    fetch(PINS, cache)
    PINS[0].place_in(cache).write_bytes(b"fir")
    (mirror / "two/core.jar").unlink()
    fetch(PINS, cache)
    assert contents(cache) == [b"first", b"second"]


def test_a_jar_with_the_wrong_checksum_is_not_kept(mirror, cache):
    (mirror / "two/core.jar").write_bytes(b"altered")
    with pytest.raises(StoreError, match=r"core\.jar arrived with the wrong checksum"):
        fetch(PINS, cache)
    assert b"altered" not in contents(cache)


def test_a_missing_jar_gets_one_sentence_without_the_mirrors_login(mirror, cache):
    (mirror / "one/core.jar").unlink()
    with pytest.raises(StoreError, match=r"^Could not download .*HTTP 404.*EMG_MAVEN_MIRROR.*\.$") as error:
        fetch(PINS, cache)
    assert "hush" not in str(error.value)


def test_an_unreachable_mirror_gets_one_sentence(mirror, cache, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("EMG_MAVEN_MIRROR", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(StoreError, match=r"^Could not download .*check the network.*\.$"):
            fetch(PINS, cache)
