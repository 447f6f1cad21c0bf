"""What the benchmarks of `suggest` share."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import SequenceMatcher

from emg_neo4j import Memory, Trajectory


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
