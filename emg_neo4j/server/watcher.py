"""A small process beside the server, which stops it when it has been idle for long enough."""

import os
import sys
import time
from pathlib import Path

from emg_neo4j.server import processes
from emg_neo4j.server.home import Home, Launch
from emg_neo4j.server.leases import seconds_idle


def ensure_watcher(home: Home, launch: Launch) -> None:
    """Start the launch's watcher, unless it has one or needs none. The caller holds the home's lock."""
    if launch.idle_seconds is None:
        return
    if launch.watcher_pid and processes.find(launch.watcher_pid, home.watcher_argument):
        return
    # The watcher runs in another folder, and must find this package wherever the client did.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    command = [sys.executable, "-c", f"from {__name__} import main; main()"]
    pid = processes.detach([*command, home.watcher_argument, str(launch.pid)], environment, home.log)
    home.record(launch.model_copy(update={"watcher_pid": pid}))


def watch(home: Home, pid: int) -> None:
    server = processes.find(pid, home.server_argument)
    while server and processes.is_alive(server):
        if not home.leases.exists():  # the home was deleted, so no client can find this server again
            processes.end(server)
            return
        with home.lock():
            launch = home.last_launch()
            if launch and launch.idle_seconds is None:
                return
            limit = (launch and launch.idle_seconds) or 0
            if seconds_idle(home.leases) > limit:
                processes.end(server)
                return
        time.sleep(min(max(limit / 4, 0.05), 2))


def main() -> None:
    watch(Home(Path(sys.argv[1].partition("=")[2])), int(sys.argv[2]))
