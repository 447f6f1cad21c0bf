"""What the store's benchmarks share."""

import os
import tempfile
import time
from contextlib import contextmanager

from emg_neo4j.server import LocalServer


@contextmanager
def scratch_server(home=None):
    """A local server in `home`, or else in a temporary one, which every Memory in this process then uses."""
    with tempfile.TemporaryDirectory() as temporary:
        os.environ.pop("NEO4J_URI", None)
        os.environ["EMG_HOME"] = home or temporary
        server = LocalServer()
        try:
            yield server.start()
        finally:
            server.stop()


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


class Stages(dict):
    """A progress callback that adds up the seconds spent in each stage."""

    def __init__(self):
        self._last = time.perf_counter()

    def __call__(self, stage, done, total):
        now = time.perf_counter()
        self[stage] = self.get(stage, 0) + now - self._last
        self._last = now
