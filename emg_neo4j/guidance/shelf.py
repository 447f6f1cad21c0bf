"""The part of a namespace that a client keeps in memory, and keeping it current."""

import math
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

from emg_neo4j.guidance.overrides import Override
from emg_neo4j.lessons import Lesson, Rulebook
from emg_neo4j.similarity.index import TaskIndex
from emg_neo4j.store.database import Row
from emg_neo4j.store.namespace import Namespace, Queries, State, state_of
from emg_neo4j.store.runs import RunCache

_CACHED_TASKS = 2000
_CACHED_RUNS = 600


@dataclass(frozen=True)
class Catalogue:
    """The lessons and strategies as people have left them. It never changes, so threads may share it."""

    approved_only: bool = False
    learned: Mapping[str, Lesson] = field(default_factory=dict)
    strategies: Mapping[str, Row] = field(default_factory=dict)
    overrides: Mapping[str, Override] = field(default_factory=dict)

    def allows(self, item: str) -> bool:
        override = self.overrides.get(item)
        if override and override.status == "disabled":
            return False
        return not self.approved_only or (override is not None and override.status is not None)

    def is_pinned(self, item: str) -> bool:
        return item in self.overrides and self.overrides[item].status == "pinned"

    def is_overruled(self, item: str) -> bool:
        override = self.overrides.get(item)
        return override is not None and (override.status == "disabled" or override.text is not None)

    def wording(self, item: str) -> str | None:
        """A person's own words for an item."""
        return self.overrides[item].text if item in self.overrides else None

    @cached_property
    def lessons(self) -> dict[str, Lesson]:
        """Those that may be served."""
        lessons = {each.id: lesson for each in self.overrides.values() if (lesson := each.own_lesson())}
        for lesson in self.learned.values():
            text = self.wording(lesson.id)
            lessons[lesson.id] = lesson.model_copy(update={"text": text}) if text else lesson
        return {item: lesson for item, lesson in lessons.items() if self.allows(item)}

    @cached_property
    def by_topic(self) -> dict[str, list[Lesson]]:
        topics = defaultdict(list)
        for lesson in self.lessons.values():
            topics[lesson.topic].append(lesson)
        return dict(topics)

    @cached_property
    def rulebook(self) -> Rulebook:
        return Rulebook(self.lessons.values())


class Shelf:
    """Each part is fetched again only when the namespace's counter for it has moved. It is safe in threads."""

    def __init__(self, space: Namespace, approved_only: bool) -> None:
        self.space = space
        self.index = TaskIndex(space)
        self.runs = RunCache(space, _CACHED_RUNS)
        self.state: State | None = None
        self.catalogue = Catalogue(approved_only)
        self.weights: dict[str, float] = {}
        self._tasks: dict[str, Row] = {}
        self._as_of = 0.0  # when the latest refresh began
        self._lock = threading.Lock()

    def refresh(self) -> State:
        began = time.perf_counter()
        state = self.space.state()
        self.adopt(state, self.space)
        self._as_of = began
        return state

    @contextmanager
    def refreshing(self) -> Iterator[None]:
        """Refresh while the block runs, so that the wait for the store is hidden behind it."""
        errors: list[Exception] = []

        def refresh() -> None:
            try:
                self.refresh()
            except Exception as error:
                errors.append(error)

        # Not an executor, which takes no work once the main thread has ended.
        thread = threading.Thread(target=refresh, daemon=True)
        thread.start()
        try:
            yield
        finally:
            thread.join()
        if errors:
            raise errors[0]

    def tasks(self, ids: Sequence[str], asked: float = math.inf) -> tuple[State, dict[str, Row]]:
        """The namespace's state, and what these tasks have taught, as of now or of a refresh since `asked`."""
        with self._lock:
            seen, cached, is_current = self.state or State(), self._tasks, self._as_of > asked
        known = {task: cached[task] for task in ids if task in cached}
        missing = [task for task in ids if task not in known]
        if is_current and not missing:
            return seen, known
        rows = self.space.run("recall/tasks", ids=ids, missing=missing, learned=seen.learned, epoch=seen.epoch)
        state = state_of(rows[0]["state"]) if rows else self.space.blank_state()
        fetched = {task["id"]: task for row in rows for task in row["tasks"]}
        self.adopt(state, self.space)
        if _learned(state) != _learned(seen):
            return state, fetched
        cached.update(fetched)
        return state, known | fetched

    def adopt(self, state: State, source: Queries) -> None:
        """Catch up with a state, from where it was read: another member of a cluster may not have reached it."""
        with self._lock:
            old = self.state
            if old is None or old.epoch != state.epoch:
                old = State(advice=-1)
                self.weights = {}
            elif state.revision < old.revision:
                return  # another thread has already seen a later one
            if state.advice != old.advice:
                self.catalogue = self._fetch_catalogue(source)
            for nodes in source.changes("weights", ["value"], old.weights, state.weights):
                self.weights.update(nodes)
            if _learned(state) != _learned(old) or len(self._tasks) > _CACHED_TASKS:
                self._tasks = {}
            self.state = state

    def _fetch_catalogue(self, source: Queries) -> Catalogue:
        nodes = {row["kind"]: row["nodes"] for row in source.run("recall/shelf")}
        return Catalogue(
            self.catalogue.approved_only,
            {node["id"]: Lesson.model_validate(node) for node in nodes["lesson"]},
            {node["id"]: node for node in nodes["strategy"]},
            {node["id"]: Override.model_validate(node) for node in nodes["override"]},
        )


def _learned(state: State) -> tuple[str, int]:
    return state.epoch, state.learned
