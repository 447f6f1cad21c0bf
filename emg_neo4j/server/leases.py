"""Who is using the server. A lease is a locked file, and the system unlocks it when its holder dies."""

import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from emg_neo4j.server.address import Address


class Lease:
    """While this is open, the server does not stop for being idle."""

    def __init__(self, folder: Path, address: Address) -> None:
        self.address = address
        self._path = folder / uuid.uuid4().hex
        self._lock = FileLock(self._path, thread_local=False)
        self._lock.acquire()

    def close(self) -> None:
        self._lock.release()
        _remove(self._path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def seconds_idle(folder: Path) -> float:
    """The time since the last lease ended, which is when its file left the folder. Clears lapsed leases."""
    held = False
    for path in folder.iterdir():
        try:
            with FileLock(path, blocking=False):
                pass
        except Timeout:
            held = True
        else:
            _remove(path)
    return 0 if held else time.time() - folder.stat().st_mtime


def _remove(path: Path) -> None:
    with suppress(OSError):  # already gone or, on Windows, open in the watcher, which removes it next
        path.unlink()
