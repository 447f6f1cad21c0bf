"""Calls to a memory that may be down. An agent waits for it once in each outage, not at every step."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from emg_neo4j.errors import EmgError, ModelError, StoreError

T = TypeVar("T")

log = logging.getLogger(__name__)

_THREADS = 32


class Breaker:
    """After a failure calls are skipped, until `probe`, which is tried in the background, succeeds."""

    def __init__(self, probe: Callable[[], object], timeout: float, first_timeout: float, retry_after: float) -> None:
        self._probe = probe
        self._timeout = timeout
        self._patience = first_timeout  # a first call may have to start the server and load the model
        self._retry_after = retry_after
        self._pool = ThreadPoolExecutor(_THREADS, "emg")
        self._lock = threading.Lock()
        self.is_down = False
        self._next_probe = 0.0

    def call(self, what: str, work: Callable[[], T]) -> T | None:
        """What `work` returns, or None if it cannot be had. It raises nothing: failures are logged."""
        try:
            if self.is_down:
                self._probe_if_due()
                return None
            result = self._pool.submit(work).result(self._patience)
        except (StoreError, ModelError, TimeoutError) as error:
            self._trip(str(error) or f"It did not answer within {self._patience:g} s.")
        except Exception as error:
            log.warning("The memory could not %s. %s", what, error, exc_info=not isinstance(error, EmgError))
        else:
            self._patience = self._timeout
            return result
        return None

    def close(self) -> None:
        self._pool.shutdown()

    def _trip(self, cause: str) -> None:
        with self._lock:
            if not self.is_down:
                log.warning("The memory is down, and the agent carries on without it. %s", cause)
                self.is_down, self._next_probe = True, 0.0

    def _probe_if_due(self) -> None:
        with self._lock:
            if time.monotonic() >= self._next_probe:
                self._next_probe = float("inf")
                self._pool.submit(self._try_probe)

    def _try_probe(self) -> None:
        try:
            self._probe()
        except Exception as error:
            log.debug("The memory is still down. %s", error)
            self._next_probe = time.monotonic() + self._retry_after
        else:
            log.warning("The memory is back.")
            self.is_down = False
