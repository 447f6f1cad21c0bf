"""A real server in a home of its own. A start takes seconds, so the tests share as few as they can."""

import os
import signal
import socket
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qs, urlsplit

import httpx
import psutil
import pytest
from neo4j import GraphDatabase
from neo4j.exceptions import AuthError

from emg_neo4j.server import LocalServer, browser_url

IDLE = 0.4
CLIENT = f"""
import sys
from emg_neo4j.server import LocalServer
server = LocalServer(sys.argv[1], idle_seconds={IDLE})
lease = server.attach()
print(server.status().pid, flush=True)
sys.stdin.read()
"""


def client_of(server):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([sys.executable, "-c", CLIENT, server.home], start_new_session=True, **pipes)


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def ask(address, query, password=None):
    with GraphDatabase.driver(address.uri, auth=(address.username, password or address.password)) as driver:
        return [record[0] for record in driver.execute_query(query).records]


def processes_of(server):
    everyone = psutil.process_iter(["cmdline"])
    return [process for process in everyone if str(server.home) in " ".join(process.info["cmdline"] or [])]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = LocalServer(tmp_path_factory.mktemp("server") / "a home, café", idle_seconds=IDLE)
    yield server
    server.stop()


@pytest.fixture
def address(server):
    return server.start()


def test_after_an_interrupted_first_start_two_clients_at_once_get_one_server_that_outlives_them(server):
    with client_of(server) as interrupted:
        wait_until(lambda: (server.home / "neo4j" / "arguments").exists() or interrupted.poll() is not None)
        for process in [*psutil.Process(interrupted.pid).children(), interrupted]:
            process.kill()

    clients = [client_of(server), client_of(server)]
    pids = {int(client.stdout.readline()) for client in clients}
    address = server.start()
    for client in clients:
        if os.name == "posix":
            os.killpg(client.pid, signal.SIGINT)  # what Ctrl-C does
        client.communicate(timeout=30)  # would hang if the server held the client's pipes

    assert ask(address, "RETURN 1") == [1]
    assert pids == {server.status().pid}


def test_a_server_started_by_hand_does_not_stop_when_idle(server, address):
    server.attach().close()
    time.sleep(3 * IDLE)
    assert server.status().running
    assert server.status().uri == address.uri


def test_it_listens_on_loopback_only_and_talks_to_no_one(server, address):
    sockets = psutil.Process(server.status().pid).net_connections("inet")
    assert {(each.laddr.ip, each.type) for each in sockets} == {("127.0.0.1", socket.SOCK_STREAM)}
    listening = {each.laddr.port for each in sockets if each.status == psutil.CONN_LISTEN}
    assert listening == {urlsplit(address.uri).port, urlsplit(address.http).port}
    reporting = "SHOW SETTINGS 'dbms.usage_report.enabled', 'client.allow_telemetry' YIELD value"
    assert ask(address, reporting) == ["false", "false"]


def test_the_password_is_needed_and_only_its_owner_can_learn_it(server, address):
    with pytest.raises(AuthError):
        ask(address, "RETURN 1", password="neo4j")
    files = [path for path in server.home.rglob("*") if path.is_file() and "lock" not in path.name]
    [holder] = [path for path in files if address.password.encode() in path.read_bytes()]
    if os.name == "posix":
        assert [stat.S_IMODE(path.stat().st_mode) for path in (holder, server.home)] == [0o600, 0o700]
    shown = [repr(address), str(address), server.status().model_dump_json()]
    shown += [str((process.cmdline(), process.environ())) for process in processes_of(server)]
    assert address.password not in "".join(shown)


def test_browser_is_served_and_may_reach_only_this_server(address):
    page = httpx.get(browser_url(address.http, address.uri, "RETURN 1"), trust_env=False)
    assert "<title>Neo4j Browser</title>" in page.text
    policy = page.headers["content-security-policy"]
    assert policy.startswith("default-src 'self';")
    assert {urlsplit(word).hostname for word in policy.split() if "://" in word} == {"127.0.0.1"}


def test_a_query_keeps_its_meaning_in_a_browser_url(address):
    url = browser_url(address.http, address.uri, "RETURN '#W12 & 100% + é'")
    [query] = parse_qs(urlsplit(url).query)["arg"]
    assert not {"&", "#"} & set(query)
    assert ask(address, query) == ["#W12 & 100% + é"]


def test_a_killed_server_comes_back_whole_and_stops_once_its_last_client_is_gone(server, address):
    ask(address, "CREATE (:Note {text: 'kept'})")
    psutil.Process(server.status().pid).kill()

    lease = server.attach()
    assert lease.address == address
    assert ask(address, "MATCH (note:Note) RETURN note.text") == ["kept"]

    with client_of(server) as client:
        pid = int(client.stdout.readline())
        with ThreadPoolExecutor() as pool:
            pool.submit(lease.close).result()
        time.sleep(3 * IDLE)
        assert server.status().pid == pid
        client.kill()
    wait_until(lambda: not processes_of(server))
    assert not server.status().running
