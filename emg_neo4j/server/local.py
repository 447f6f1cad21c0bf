"""Start, share and stop the local server."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from emg_neo4j.errors import StoreError
from emg_neo4j.server import launcher, settings
from emg_neo4j.server.address import Address
from emg_neo4j.server.home import Home, Launch
from emg_neo4j.server.leases import Lease
from emg_neo4j.server.watcher import ensure_watcher
from emg_neo4j.trajectory import Frozen

IDLE_SECONDS = 30 * 60


class Status(Frozen):
    """Whether the local server runs, and where."""

    running: bool
    pid: int | None = None
    uri: str | None = None
    http: str | None = None
    home: Path
    log: Path


class LocalServer:
    """The one server of a home folder, shared by all of the user's processes.

    `idle_seconds` applies when this object is the one that starts the server.
    """

    def __init__(self, home: str | Path | None = None, *, idle_seconds: float = IDLE_SECONDS) -> None:
        home = home or os.environ.get("EMG_HOME") or platformdirs.user_data_dir("emg-neo4j", appauthor=False)
        self.home = Path(home).expanduser().resolve()
        self._home = Home(self.home)
        self._idle_seconds = idle_seconds

    def attach(self) -> Lease:
        """Start the server if need be, and keep it from stopping until the lease is closed."""
        with self._locked():
            return Lease(self._home.leases, self._address(self._running()))

    def start(self) -> Address:
        """Start the server if need be, and keep it running until `stop`."""
        with self._locked():
            launch = self._running()
            self._home.record(launch.model_copy(update={"idle_seconds": None}))
            return self._address(launch)

    def stop(self) -> None:
        """Stop the server if it runs, whoever is using it."""
        if self._home.folder.exists():
            with self._locked():
                self._home.stop_server()

    def status(self) -> Status:
        """Starts nothing and writes nothing."""
        with self._explained():
            launch = self._home.last_launch()
        log = self._home.log
        if launch and self._home.server(launch):
            return Status(running=True, pid=launch.pid, uri=launch.uri, http=launch.http, home=self.home, log=log)
        return Status(running=False, home=self.home, log=log)

    def _running(self) -> Launch:
        release = settings.release_for(self._home)
        self._home.leases.touch()  # the idle time counts from now, not from the last server's last client
        launch = self._home.last_launch()
        if not (launch and launcher.comes_up(self._home, launch)):
            launch = launcher.launch(self._home, release, self._idle_seconds)
        # The watcher comes before the wait, so that a start which the user interrupts is still stopped.
        ensure_watcher(self._home, launch)
        if not launcher.comes_up(self._home, launch):
            raise launcher.failure(self._home)
        return launch

    def _address(self, launch: Launch) -> Address:
        password = self._home.password.read_text(encoding="utf-8").strip()
        return Address(uri=launch.uri, username="neo4j", password=password, http=launch.http)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with self._explained():
            self._home.create()
            with self._home.lock():
                yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(
                f"The local Neo4j cannot use {error.filename or self.home} ({error.strerror or error}): "
                "put that right, or set EMG_HOME to another folder."
            ) from error
