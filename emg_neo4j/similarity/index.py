"""An exact search of one namespace's tasks, in memory.

A vector index shared by all namespaces is approximate, and starves a small namespace beside a large one.
"""

import threading
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numkong
import numpy as np
from numpy.typing import NDArray

from emg_neo4j.similarity.conversation import overlaps, word_hashes
from emg_neo4j.similarity.embedding import Vectors
from emg_neo4j.store.namespace import Namespace, State
from emg_neo4j.text import digest

LINKS = 5  # SIMILAR_TO relationships from each task
SIMILAR = 0.5  # the least score of a similar task
RELATED = 0.35  # the least score of a task that is not unrelated

_RERANKED = 32
_WORD_WEIGHT = 0.5
_DIGITS = 4
_BLOCK = 8  # tasks scored at once; the scores of more would not stay in the processor's cache


class Near(NamedTuple):
    task: str
    score: float


Links = dict[str, list[Near]]


class _Table:
    """A vector for each of some tasks."""

    def __init__(self) -> None:
        self.ids: list[str] = []
        self.rows: dict[str, int] = {}
        self._buffer = bytearray()
        self._scales = np.zeros(0, np.float32)
        self._width = 0

    def put(self, task: str, vector: bytes) -> None:
        self._width = len(vector)
        row = self.rows.setdefault(task, len(self.ids))
        if row == len(self.ids):
            self.ids.append(task)
        self._buffer[row * self._width : (row + 1) * self._width] = vector

    def rescale(self, tasks: Iterable[str]) -> None:
        """Work out the lengths of vectors that were put."""
        if rows := [self.rows[task] for task in tasks if task in self.rows]:
            self._scales = np.pad(self._scales, (0, len(self.ids) - len(self._scales)))
            self._scales[rows] = _inverse_lengths(self.vectors(rows))

    def vectors(self, rows: list[int] | slice) -> Vectors:
        return np.frombuffer(self._buffer, np.int8).reshape(-1, self._width)[rows]

    def scores(self, queries: Vectors) -> NDArray[np.float32]:
        """Cosines: a row for each query. The score of two tasks is the same from either side."""
        vectors = self.vectors(slice(None))
        if len(queries) == 1:  # packing pays only for several
            products = np.asarray(numkong.cdist(vectors, queries, "dot"))
        else:
            products = np.asarray(numkong.dots_packed(vectors, numkong.dots_pack(queries)))
        scores = np.outer(_inverse_lengths(queries), self._scales)
        np.multiply(scores, products.T, out=scores, dtype=np.float32)
        return np.round(scores, _DIGITS, out=scores)

    def best(self, scores: NDArray[np.float32], count: int, least: float) -> list[Near]:
        """The highest scores. Of equal ones, the lowest ids."""
        if len(scores) > count:
            least = max(least, np.partition(scores, -count)[-count])
        rows = np.flatnonzero(scores >= least)
        ranked = sorted(zip((-scores[rows]).tolist(), map(self.ids.__getitem__, rows.tolist()), strict=True))
        return [Near(task, round(-score, _DIGITS)) for score, task in ranked[:count]]


class TaskIndex:
    """Each task's text, and what its users said, kept in step with the store. It is safe in threads."""

    def __init__(self, space: Namespace) -> None:
        self._space = space
        self._lock = threading.Lock()
        self._reset("")

    def _reset(self, epoch: str) -> None:
        self._epoch, self._revision = epoch, 0
        self._texts, self._openings = _Table(), _Table()
        self._words: dict[str, bytes] = {}
        self._rows_by_text: dict[str, int] = {}  # by the digest of the text that was embedded
        # The score of each task's last link. It may lag behind another learner's, which only costs time.
        self._cutoffs = np.zeros(0, np.float32)

    def _sync(self, state: State) -> None:
        if state.epoch != self._epoch:
            self._reset(state.epoch)
        properties = ["embedding", "embedded", "opening", "words", "cutoff"]
        for nodes in self._space.changes("vectors", properties, self._revision, state.vectors):
            self._take(nodes)
        self._revision = max(self._revision, state.vectors)

    def _take(self, nodes: Sequence[list[Any]]) -> None:
        cutoffs = {}
        for task, embedding, text, opening, words, cutoff in nodes:
            if embedding:
                self._texts.put(task, embedding)
                row = self._rows_by_text[text] = self._texts.rows[task]
                cutoffs[row] = cutoff or SIMILAR
            if opening:
                self._openings.put(task, opening)
                self._words[task] = words
            elif self._words.pop(task, None) is not None:
                self._openings.put(task, bytes(self._openings.vectors([0]).size))
        for table in (self._texts, self._openings):
            table.rescale(node[0] for node in nodes)
        self._cutoffs = np.pad(self._cutoffs, (0, len(self._texts.ids) - len(self._cutoffs)))
        self._cutoffs[list(cutoffs)] = list(cutoffs.values())

    def vector_of(self, state: State, text: str) -> Vectors | None:
        """The vector of a text that a stored task has too. Agents meet the same task again and again."""
        with self._lock:
            self._sync(state)
            row = self._rows_by_text.get(digest(text))
            return None if row is None else self._texts.vectors([row])[0]

    def search(self, state: State, vector: Vectors, text: str, count: int) -> list[Near]:
        """The tasks that are at least related to a text, best first."""
        with self._lock:
            self._sync(state)
            found: dict[str, float] = {}
            for table in (self._texts, self._openings):
                if table.ids:
                    wanted = max(count, _RERANKED) if self._words else count
                    for task, score in table.best(table.scores(vector[None])[0], wanted, RELATED):
                        found[task] = max(score, found.get(task, 0))
            nearest = sorted(found, key=lambda task: (-found[task], task))[: max(count, _RERANKED)]
            heard = [self._words.get(task, b"") for task in nearest]
        if any(heard) and len(words := word_hashes([text])):
            # Conversations that sound alike differ in their names and numbers, which embeddings blur.
            bonus = dict(zip(nearest, _WORD_WEIGHT * overlaps(words, heard), strict=True))
            nearest.sort(key=lambda task: -found[task] - bonus[task])
        return [Near(task, found[task]) for task in nearest[:count]]

    def link(self, state: State, tasks: Iterable[str], waiting: Iterable[str]) -> tuple[Links, Links]:
        """The most similar tasks of each of these, and for other tasks, which of these may now be among theirs.

        The `waiting` tasks are about to be linked in full, so they are left out of the second.
        """
        links: Links = {}
        offers: Links = defaultdict(list)
        with self._lock:
            self._sync(state)
            table = self._texts
            rows = [table.rows[task] for task in tasks if task in table.rows]
            cutoffs = self._cutoffs.copy()
            cutoffs[[table.rows[task] for task in waiting if task in table.rows]] = np.inf
            for block in (rows[start : start + _BLOCK] for start in range(0, len(rows), _BLOCK)):
                for row, scores in zip(block, table.scores(table.vectors(block)), strict=True):
                    scores[row] = -1
                    links[table.ids[row]] = table.best(scores, LINKS, SIMILAR)
                    for other in np.flatnonzero(scores >= cutoffs).tolist():
                        offers[table.ids[other]].append(Near(table.ids[row], round(float(scores[other]), _DIGITS)))
        return links, offers

    def set_cutoffs(self, cutoffs: Mapping[str, float]) -> None:
        with self._lock:
            rows = self._texts.rows
            known = {rows[task]: cutoff for task, cutoff in cutoffs.items() if task in rows}
            self._cutoffs[list(known)] = list(known.values())


def _inverse_lengths(vectors: Vectors) -> NDArray[np.float32]:
    squares = np.einsum("ij,ij->i", vectors, vectors, dtype=np.int32)
    inverses: NDArray[np.float32] = (1 / np.sqrt(np.maximum(squares, 1))).astype(np.float32)
    return inverses
