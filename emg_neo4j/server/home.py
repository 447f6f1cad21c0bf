"""The files through which all of a user's processes share one server."""

from pathlib import Path

import psutil
from filelock import BaseFileLock, FileLock
from pydantic import ValidationError

from emg_neo4j.files import replacing
from emg_neo4j.server import processes
from emg_neo4j.trajectory import Frozen

HOST = "127.0.0.1"


class Launch(Frozen):
    """The latest start of the server. It outlives the server, so that the next start can use its ports."""

    pid: int
    bolt_port: int
    http_port: int
    idle_seconds: float | None  # None: no idle stop
    watcher_pid: int | None = None

    @property
    def uri(self) -> str:
        return f"bolt://{HOST}:{self.bolt_port}"

    @property
    def http(self) -> str:
        return f"http://{HOST}:{self.http_port}"


class Home:
    """The server's part of EMG_HOME: one folder that only the user can enter, and Neo4j's own home."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.folder = root / "neo4j"
        self.conf = self.folder / "conf"
        self.data = self.folder / "data"
        self.leases = self.folder / "leases"
        self.log = self.folder / "server.log"
        self.password = self.folder / "password"
        self.release = self.folder / "release"
        self.launch = self.folder / "launch.json"
        # Pids are reused, so a process counts as this home's only if it has one of these arguments.
        self.server_argument = f"--home-dir={self.folder}"
        self.watcher_argument = f"--watch={root}"

    def create(self) -> None:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.mkdir(mode=0o700, exist_ok=True)
        self.folder.chmod(0o700)
        self.conf.mkdir(exist_ok=True)
        self.leases.mkdir(exist_ok=True)

    def lock(self) -> BaseFileLock:
        """Held to start or stop the server and to take a lease, so that none of these overlap."""
        return FileLock(self.folder / "lock")

    def last_launch(self) -> Launch | None:
        try:
            return Launch.model_validate_json(self.launch.read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    def record(self, launch: Launch) -> None:
        write_private(self.launch, launch.model_dump_json())

    def server(self, launch: Launch) -> psutil.Process | None:
        """The process that the launch started, if it still runs."""
        return processes.find(launch.pid, self.server_argument)

    def stop_server(self) -> None:
        """Search every process, since a client can be killed after it starts one and before it records it."""
        for pid in psutil.pids():
            if process := processes.find(pid, self.server_argument, self.watcher_argument):
                processes.end(process)


def write_private(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text)
