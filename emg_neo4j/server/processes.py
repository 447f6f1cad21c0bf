"""Start, recognise and end processes that outlive the client that started them."""

import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

_GRACE_SECONDS = 60


def detach(command: Sequence[str], environment: Mapping[str, str], log: Path) -> int:
    """Start a process that shares no pipe and no Ctrl-C with this one, and return its pid."""
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    with log.open("ab") as output:
        child = subprocess.Popen(
            command,
            env=environment,
            cwd=log.parent,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            creationflags=flags,
        )
    threading.Thread(target=child.wait, daemon=True).start()  # leaves no zombie in a long-lived client
    # For an instant a new process has no arguments, and `find` would take it for gone.
    with suppress(psutil.Error):
        while child.returncode is None and not psutil.Process(child.pid).cmdline():
            time.sleep(0.001)
    return child.pid


def find(pid: int, *arguments: str) -> psutil.Process | None:
    """The live process with this pid, if it was started with one of these arguments."""
    with suppress(psutil.Error, OSError):
        process = psutil.Process(pid)
        if not set(arguments).isdisjoint(process.cmdline()):
            return process
    return None


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def end(process: psutil.Process) -> None:
    """Ask the process to stop, and kill it if it does not."""
    with suppress(psutil.NoSuchProcess):
        for send in (process.terminate, process.kill):
            send()
            # Not `process.wait`, which goes on waiting for a zombie that its parent has not reaped.
            deadline = time.monotonic() + _GRACE_SECONDS
            while time.monotonic() < deadline:
                if not is_alive(process):
                    return
                time.sleep(0.02)
