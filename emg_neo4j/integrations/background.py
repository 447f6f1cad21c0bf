"""Learning from new runs without keeping the agent that recorded them waiting."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from emg_neo4j.errors import EmgError

if TYPE_CHECKING:
    from emg_neo4j.memory import Memory

P = ParamSpec("P")
T = TypeVar("T")

log = logging.getLogger(__name__)


class BackgroundLearning:
    """At most one `learn` at a time. Runs that arrive meanwhile are learned from together, by the next."""

    def __init__(self, memory: "Memory") -> None:
        self._memory = memory
        self._lock = threading.Lock()
        self._wanted = False
        self._thread: threading.Thread | None = None

    def request(self) -> None:
        with self._lock:
            self._wanted = True
            if self._thread is None:
                # Not a daemon: a script that ends right after its run still learns from it.
                self._thread = threading.Thread(target=self._learn, name="emg-learn", daemon=False)
                self._thread.start()

    def wait(self) -> None:
        if thread := self._thread:
            thread.join()

    def _learn(self) -> None:
        while self._take_request():
            try:
                self._memory.learn(executor=_ThisThread())
            except Exception as error:
                crashed = not isinstance(error, EmgError)
                log.warning("The stored runs wait for the next `learn`. %s", error, exc_info=crashed)

    def _take_request(self) -> bool:
        with self._lock:
            wanted, self._wanted = self._wanted, False
            if not wanted:
                self._thread = None
            return wanted


class _ThisThread(Executor):
    """A pool would take the agent's cores, and refuses work once the main thread has ended."""

    def submit(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        done: Future[T] = Future()
        done.set_result(work(*args, **kwargs))
        return done
