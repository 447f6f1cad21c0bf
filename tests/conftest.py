"""One real Neo4j for the whole suite, chosen by EMG_TEST_SERVER, and repeatable property tests."""

import os
import secrets
from contextlib import contextmanager

import pytest
from hypothesis import HealthCheck, settings
from neo4j import GraphDatabase

from emg_neo4j import Memory
from emg_neo4j.graph.runs import Run
from emg_neo4j.server import Address, LocalServer
from emg_neo4j.server import settings as server_settings
from emg_neo4j.server.settings import DEFAULT_RELEASE, silence
from emg_neo4j.trajectory import Trajectory

settings.register_profile(
    "repeatable", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")


@pytest.fixture(scope="session", autouse=True)
def users_variables(tmp_path_factory):
    """Hide the user's home and server from every test and its subprocesses. Yields what was hidden."""
    hidden = {name: value for name, value in os.environ.items() if name.startswith("NEO4J_")}
    home = tmp_path_factory.mktemp("emg-home")
    with pytest.MonkeyPatch.context() as patch:
        for name in hidden:
            patch.delenv(name)
        patch.setenv("EMG_HOME", str(home))
        # These servers are gone before optimizing their code could pay.
        options = server_settings.jvm_options
        patch.setattr(server_settings, "jvm_options", lambda: [*options(), "-XX:TieredStopAtLevel=1"])
        yield hidden
        LocalServer(home).stop()


@pytest.fixture(scope="session")
def neo4j(users_variables):
    """The Address of a running server. By default it is the local server of the suite's own EMG_HOME."""
    match os.environ.get("EMG_TEST_SERVER") or "local":
        case "local":
            with LocalServer().attach() as lease:
                yield lease.address
        case "container":
            with _container() as address:
                yield address
        case "env" if users_variables.keys() >= {"NEO4J_URI", "NEO4J_PASSWORD"}:
            yield Address(
                uri=users_variables["NEO4J_URI"],
                username=users_variables.get("NEO4J_USERNAME", "neo4j"),
                password=users_variables["NEO4J_PASSWORD"],
            )
        case _:
            pytest.fail("Set EMG_TEST_SERVER to local, container, or env with NEO4J_URI and NEO4J_PASSWORD.")


@pytest.fixture(scope="session")
def driver(neo4j):
    """For looking at the store behind the product's back."""
    auth = (neo4j.username, neo4j.password)
    with GraphDatabase.driver(neo4j.uri, auth=auth, notifications_min_severity="OFF") as opened:
        yield opened


@pytest.fixture(scope="session")
def server_variables(neo4j):
    """The environment with which a subprocess reaches the suite's server."""
    return {"NEO4J_URI": neo4j.uri, "NEO4J_USERNAME": neo4j.username, "NEO4J_PASSWORD": neo4j.password}


@pytest.fixture
def open_memory(neo4j):
    """Opens a Memory on the suite's server: in a new namespace, unless it is given one."""
    opened = []

    def open_one(namespace=None, **options):
        options = {"uri": neo4j.uri, "auth": (neo4j.username, neo4j.password)} | options
        opened.append(Memory(namespace or f"test-{secrets.token_hex(6)}", **options))
        return opened[-1]

    yield open_one
    for memory in opened:
        memory.close()


@pytest.fixture
def memory(open_memory):
    return open_memory()


@contextmanager
def _container():
    from testcontainers.community.neo4j import Neo4jContainer

    release = os.environ.get("EMG_NEO4J_VERSION") or DEFAULT_RELEASE
    container = Neo4jContainer(f"neo4j:{release}-community", password=secrets.token_hex(16))
    container.with_bind_ports(container.port, ("127.0.0.1", None))
    for name, value in silence(release).items():
        container.with_env("NEO4J_" + name.replace("_", "__").replace(".", "_"), value)
    with container:
        yield Address(uri=container.get_connection_url(), username="neo4j", password=container.password)


@pytest.fixture
def run_of():
    """Makes a run from steps that are each an action, or an action and its result."""

    def make(task, *steps, success=True, opening=None):
        pairs = [step if isinstance(step, tuple) else (step, "Done.") for step in steps]
        records = [{"action": action, "result": result} for action, result in pairs]
        records[0]["observation"] = opening
        return Run.of(Trajectory(task=task, steps=records, success=success))

    return make
