"""`neo4j+s://`, through a proxy that puts TLS in front of the suite's server, as a load balancer does."""

import ast
import logging
import select
import socket
import ssl
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

import pytest
import trustme

from emg_neo4j.errors import StoreError
from emg_neo4j.store.queries import query
from tests import shop


class Relay(BaseRequestHandler):
    def handle(self):
        with (
            suppress(OSError),
            self.server.context.wrap_socket(self.request, server_side=True) as client,
            socket.create_connection(self.server.target) as server,
        ):
            while True:
                source = select.select([client, server], [], [])[0][0]
                if not (data := source.recv(65536)):
                    return
                (server if source is client else client).sendall(data)


@pytest.fixture
def authority():
    return trustme.CA()


@pytest.fixture
def uri(neo4j, authority):
    with ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        proxy.daemon_threads = True
        proxy.target = urlsplit(neo4j.uri).hostname, urlsplit(neo4j.uri).port
        proxy.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert("127.0.0.1").configure_cert(proxy.context)
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        yield f"neo4j+s://127.0.0.1:{proxy.server_address[1]}"
        proxy.shutdown()


@pytest.fixture
def secure(open_memory, uri, authority, tmp_path, monkeypatch):
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    return open_memory(uri=uri)


def transactions(caplog):
    """What the driver logged of each transaction: its BEGIN message, with its first query and its bookmark."""
    seen, latest = [], {}
    for record in caplog.records:
        connection, _, message = record.getMessage().partition("  ")
        if message.startswith("C: BEGIN"):
            latest[connection] = dict(record.args[1])
            seen.append(latest[connection])
        elif message.startswith("C: RUN"):
            latest[connection].setdefault("query", message)
        elif message.startswith("S: SUCCESS {'bookmark'"):
            latest[connection]["left"] = ast.literal_eval(message.removeprefix("S: SUCCESS "))["bookmark"]
    return seen


def test_everything_works_over_tls(secure):
    secure.ingest(shop.history(3))
    assert secure.learn().corrections == 2
    guidance = secure.recall(shop.task_text(1))
    assert "return_order" in guidance.text
    assert secure.feedback(guidance.id, reward=1).reward == 1
    assert len(secure.forget(task="task-1").runs) == 2
    assert secure.stats().runs == 3


def test_reads_are_routed_as_reads_and_wait_for_the_last_write(secure, caplog):
    secure.ingest(shop.history(3))
    secure.learn()
    with caplog.at_level(logging.DEBUG, "neo4j.io"):
        secure.review.add("Be polite.")
        secure.recall(shop.task_text(1))
        secure.episode(shop.task_text(1)).suggest()
        secure.lessons(), secure.stats(), secure.export(), secure.comparisons(), secure.show("task-1")
    write, *reads = transactions(caplog)
    assert "mode" not in write
    assert {each["mode"] for each in reads} == {"r"}
    assert write["left"] in reads[0]["bookmarks"]
    assert all(each["bookmarks"] for each in reads)


def test_a_learner_reads_nothing_older_than_what_the_leader_had_when_its_turn_came(secure, caplog):
    secure.stats()
    with caplog.at_level(logging.DEBUG, "neo4j.io"):
        secure.learn()
    hold, asking, first_read, *_ = transactions(caplog)
    assert repr(query("namespace/hold")) in hold["query"]
    assert "mode" not in asking
    assert asking["left"] in first_read["bookmarks"]


@pytest.mark.parametrize("scheme", ["neo4j+s", "bolt+s"])
def test_a_certificate_that_is_not_trusted_is_named_as_the_cause(open_memory, uri, scheme):
    with pytest.raises(StoreError, match=r"certificate that is not trusted.*SSL_CERT_FILE"):
        open_memory(uri=uri.replace("neo4j+s", scheme)).stats()


def test_a_server_without_tls_is_named_as_the_cause(open_memory, neo4j):
    with pytest.raises(StoreError, match="encrypted connection"):
        open_memory(uri=f"neo4j+s://{urlsplit(neo4j.uri).netloc}").stats()
