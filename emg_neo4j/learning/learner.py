"""What every stage of learning works with: the queues, the workers, and writes that only one client may make."""

import os
import secrets
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TypeVar

from emg_neo4j.errors import StoreError
from emg_neo4j.progress import Progress
from emg_neo4j.similarity.embedding import Embedding
from emg_neo4j.similarity.index import TaskIndex
from emg_neo4j.store.database import Row
from emg_neo4j.store.namespace import Namespace, Transaction
from emg_neo4j.workers import executor_for

T = TypeVar("T")
Job = TypeVar("Job")


class DisplacedError(StoreError):
    """The server restarted, this client's hold on the namespace lapsed, and another began to learn."""


@dataclass(frozen=True)
class Batch:
    """Some of a stage's queue."""

    stage: str
    items: list[Row]

    @property
    def ids(self) -> list[str]:
        return [item["id"] for item in self.items]


class Learner:
    """Made by the one client that holds the namespace exclusively."""

    def __init__(
        self,
        space: Namespace,
        embedding: Embedding,
        index: TaskIndex,
        executor: Executor | None,
        progress: Progress,
    ) -> None:
        self.space = space
        self.embedding = embedding
        self.index = index
        self.progress = progress
        self.counts: Counter[str] = Counter()
        self.skipped: Counter[str] = Counter()
        self.state = space.state()
        self._executor = executor
        self._token = ""

    def write(self, work: Callable[[Transaction], T], done: Batch | None = None) -> T:
        """Write, and take the batch that this finishes off its queue."""
        token = self._token or secrets.token_hex(8)

        def fenced(transaction: Transaction) -> T:
            if self._token and transaction.state.learner != token:
                raise DisplacedError("Another client took over learning in this namespace: learn again.")
            result = work(transaction)
            if done:
                transaction.run("todo/done", stage=done.stage, items=done.items)
            transaction.update(learner=token, learned=transaction.state.revision)
            self.state = transaction.state
            return result

        result = self.space.write(fenced)
        self._token = token
        return result

    def batches(self, stage: str, title: str, size: int) -> Iterator[Batch]:
        """A stage's queue, a batch at a time."""
        total = done = 0
        for page in self.space.pages(f"todo/{stage}", size):
            total = total or (self.space.count(f"todo/{stage}/") if len(page) == size else len(page))
            self.progress(title, done, max(total, done + len(page)))
            yield Batch(stage, [{"id": todo["id"], "queued": todo["queued"]} for todo in page])
            done += len(page)
        if done:
            self.progress(title, done, done)

    def compute(
        self, stage: str, work: Callable[[Job], T], jobs: Iterable[tuple[Batch, Job]]
    ) -> Iterator[tuple[Batch, T]]:
        """`work` on each job, in order. It runs elsewhere, a few jobs ahead, while this thread reads and writes."""
        running: deque[tuple[Batch, Future[T]]] = deque()
        with ExitStack() as stack:
            executor = self._executor
            for batch, job in jobs:
                executor = executor or stack.enter_context(executor_for(self.space.count(f"todo/{stage}/")))
                running.append((batch, executor.submit(work, job)))
                if len(running) > (os.cpu_count() or 1):
                    batch, future = running.popleft()
                    yield batch, future.result()
            for batch, future in running:
                yield batch, future.result()
