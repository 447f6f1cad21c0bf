"""The connection: to the user's server, or else to the local one."""

import os
import re
import ssl
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar
from urllib.parse import urlsplit

import neo4j
from neo4j.exceptions import (
    AuthError,
    ConfigurationError,
    DriverError,
    Neo4jError,
    ServiceUnavailable,
    SessionExpired,
)

from emg_neo4j.errors import StoreError
from emg_neo4j.server import Lease, LocalServer
from emg_neo4j.store import schema
from emg_neo4j.store.queries import query
from emg_neo4j.text import excerpt

T = TypeVar("T")
Row = dict[str, Any]

_OLDEST_SERVER = (5, 26)
_LOST = (ServiceUnavailable, SessionExpired)
_STOPPING = "Neo.TransientError.General.DatabaseUnavailable"


class Database:
    """Managed transactions that see each other's writes. It connects on first use, and is safe in threads."""

    def __init__(
        self,
        uri: str | None = None,
        auth: Any = None,
        database: str | None = None,
        driver: neo4j.Driver | None = None,
    ) -> None:
        self._uri = None if driver else uri or os.environ.get("NEO4J_URI")
        self._is_local = not (driver or self._uri)
        self._name = database or (None if self._is_local else os.environ.get("NEO4J_DATABASE") or None)
        if auth is None and (password := os.environ.get("NEO4J_PASSWORD")):
            auth = (os.environ.get("NEO4J_USERNAME") or "neo4j", password)
        self._auth = auth
        self._users_driver = driver
        self._driver: neo4j.Driver | None = None
        self._lease: Lease | None = None
        self._connecting = threading.Lock()

    def read(self, name: str, parameters: Row) -> list[Row]:
        return self._attempt(lambda driver: self._run(driver, name, parameters, write=False))

    def write(self, work: Callable[[neo4j.ManagedTransaction], T]) -> T:
        """Run `work` in one transaction. It may be called again, so it must change nothing else."""

        def attempt(driver: neo4j.Driver) -> T:
            with self._session(driver) as session:
                return session.execute_write(work)

        return self._attempt(attempt)

    @contextmanager
    def holding(self, name: str, parameters: Row) -> Iterator[None]:
        """Keep the locks that a query takes until the block ends. What it wrote is rolled back."""

        def begin(driver: neo4j.Driver) -> neo4j.Session:
            session = self._session(driver)
            try:
                session.begin_transaction(timeout=0).run(query(name), parameters).consume()
            except BaseException:
                session.cancel()
                raise
            return session

        session = self._attempt(begin)
        try:
            # A rollback leaves no bookmark. Without one from the leader, a lagging member of a cluster could
            # answer this client's reads as of before the last holder's writes.
            self.write(lambda transaction: transaction.run(query("schema/version")).consume())
            yield
        finally:
            with suppress(DriverError, Neo4jError):
                session.close()

    def close(self) -> None:
        with self._connecting:
            self._disconnect()

    def _session(self, driver: neo4j.Driver) -> neo4j.Session:
        # A young store lacks some labels and properties, of which the driver would warn at every query.
        bookmarks = driver.execute_query_bookmark_manager
        return driver.session(database=self._name, bookmark_manager=bookmarks, notifications_min_severity="OFF")

    def _run(self, driver: neo4j.Driver, name: str, parameters: Row, *, write: bool) -> list[Row]:
        if self._is_local and not write:
            # With no cluster to catch up or to retry on, a read needs neither a bookmark nor a trip to commit.
            with driver.session(default_access_mode=neo4j.READ_ACCESS) as session:
                return rows_of(session.run(query(name), parameters))
        if driver is not self._users_driver:
            # This saves a round trip, but cannot turn the notifications of a user's driver off.
            routing = neo4j.RoutingControl.WRITE if write else neo4j.RoutingControl.READ
            return driver.execute_query(query(name), parameters, routing, self._name, result_transformer_=rows_of)
        with self._session(driver) as session:
            execute = session.execute_write if write else session.execute_read
            return execute(lambda transaction: rows_of(transaction.run(query(name), parameters)))

    def _attempt(self, work: Callable[[neo4j.Driver], T]) -> T:
        with self._explained():
            driver = self._connected()
            try:
                return work(driver)
            except (*_LOST, Neo4jError) as error:
                if not self._is_local or (isinstance(error, Neo4jError) and error.code != _STOPPING):
                    raise
            # The local server has gone, and connecting starts it again. Every write is safe to repeat.
            return work(self._connected(instead_of=driver))

    def _connected(self, instead_of: neo4j.Driver | None = None) -> neo4j.Driver:
        with self._connecting:
            if self._driver is None or self._driver is instead_of:
                self._disconnect()
                try:
                    self._driver = self._users_driver or self._open()
                    self._check(self._driver)
                except BaseException:
                    self._disconnect()
                    raise
            return self._driver

    def _open(self) -> neo4j.Driver:
        uri, auth = self._uri, self._auth
        if uri is None:
            self._lease = LocalServer().attach()
            address = self._lease.address
            uri, auth = address.uri, (address.username, address.password)
        if not _is_bolt_address(uri):
            raise ConfigurationError("not a Bolt address")
        return neo4j.GraphDatabase.driver(
            uri,
            auth=auth,
            connection_timeout=10,
            # Long enough for a cluster to elect a leader. Waiting does not bring the local server back.
            max_transaction_retry_time=0 if self._is_local else 15,
            notifications_min_severity="OFF",
            telemetry_disabled=True,
        )

    def _check(self, driver: neo4j.Driver) -> None:
        agent = driver.get_server_info().agent
        version = re.search(r"(\d+)\.(\d+)", agent)
        if version and (int(version[1]), int(version[2])) < _OLDEST_SERVER:
            raise StoreError(f"The server is {agent}: upgrade it to Neo4j 5.26 or later.")
        schema.prepare(partial(self._run, driver))

    def _disconnect(self) -> None:
        if self._driver and self._driver is not self._users_driver:
            self._driver.close()
        if self._lease:
            self._lease.close()
        self._driver = self._lease = None

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (DriverError, Neo4jError) as error:
            raise StoreError(self._advice(error)) from error

    def _advice(self, error: DriverError | Neo4jError) -> str:
        # An address can hold a password.
        server = f"Neo4j at {self._uri.rpartition('@')[2]}" if self._uri else "Neo4j"
        if isinstance(error, AuthError):
            return f"{server} refused the user name or password: check NEO4J_USERNAME and NEO4J_PASSWORD."
        if isinstance(error, ConfigurationError):
            return (
                f"{server} is not an address and login that can be used: set NEO4J_URI to one like "
                "neo4j://host:7687, and give any `auth` as (user, password)."
            )
        if isinstance(error, _LOST) and self._is_local:
            return "The local Neo4j keeps stopping: `emg server status` names its log."
        if isinstance(first := _first_cause(error), ssl.SSLCertVerificationError):
            return (
                f"{server} has a certificate that is not trusted ({first.verify_message.rstrip('.')}): use the host "
                "name that it was issued for, and set SSL_CERT_FILE if an authority of your own issued it."
            )
        if isinstance(first, ssl.SSLError):
            return f"{server} did not agree to an encrypted connection: turn TLS on there, or check NEO4J_URI."
        if isinstance(error, _LOST):
            return f"{server} cannot be reached: start it, or check NEO4J_URI."
        if isinstance(error, Neo4jError) and error.code == "Neo.ClientError.Database.DatabaseNotFound":
            return f"{server} has no database called {self._name!r}: check NEO4J_DATABASE."
        cause = error.message if isinstance(error, Neo4jError) else error
        return f"{server} refused a request: {excerpt(str(cause), 300)}"


def _is_bolt_address(uri: str) -> bool:
    """The driver also takes HTTP addresses, and does not check the port."""
    try:
        parts = urlsplit(uri)
        return parts.scheme.startswith(("bolt", "neo4j")) and parts.port != 0
    except ValueError:
        return False


def _first_cause(error: BaseException) -> BaseException:
    cause = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__
    return _first_cause(cause) if cause else error


def rows_of(result: neo4j.Result) -> list[Row]:
    # Result.data() walks every nested value looking for nodes, and no query here returns one.
    keys = result.keys()
    return [dict(zip(keys, tuple.__iter__(record), strict=True)) for record in result]
