"""Keeping running episodes' lessons current, so that `check` itself never waits for the store."""

import logging
import threading
import weakref

from emg_neo4j.errors import EmgError
from emg_neo4j.guidance.shelf import Shelf

_SECONDS = 1.0


class Poller:
    """One background thread, which runs only while some episode is alive."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._episodes: weakref.WeakSet[object] = weakref.WeakSet()
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._stopping = threading.Event()

    def serve(self, episode: object) -> None:
        with self._lock:
            self._episodes.add(episode)
            if not (self._thread and self._thread.is_alive()):
                self._stopping = threading.Event()
                self._thread = threading.Thread(target=self._run, args=[self._stopping], daemon=True)
                self._thread.start()

    def stop(self) -> None:
        with self._lock:
            thread, self._thread = self._thread, None
            self._stopping.set()
        if thread:
            thread.join()

    def _run(self, stopping: threading.Event) -> None:
        reachable = True
        while not stopping.wait(_SECONDS):
            with self._lock:
                if not self._episodes:
                    self._thread = None
                    return
            try:
                self._shelf.refresh()
                reachable = True
            except EmgError as error:
                if reachable:
                    logging.getLogger(__name__).warning("Episodes go on with the lessons they have. %s", error)
                reachable = False
