"""What the benchmarks share."""

import os
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import SequenceMatcher

from emg_neo4j import Memory, Trajectory
from emg_neo4j.server import LocalServer


@contextmanager
def memory_of(runs: list[Trajectory]) -> Iterator[Memory]:
    """A memory that has learned these runs, in a namespace that is removed afterwards."""
    with Memory(namespace=f"bench-{uuid.uuid4().hex[:8]}") as memory:
        try:
            memory.ingest(runs)
            memory.learn()
            yield memory
        finally:
            memory.drop()


def nearest_run(task: str, runs: list[Trajectory]) -> Trajectory:
    """The successful run whose task has the most words in common with this one, in order."""
    matcher = SequenceMatcher(b=task.split(), autojunk=False)

    def likeness(run: Trajectory) -> float:
        matcher.set_seq1(run.task.split())
        return matcher.ratio()

    return max((run for run in runs if run.success), key=likeness)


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
