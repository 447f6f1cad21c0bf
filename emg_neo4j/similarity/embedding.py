"""Texts to small integer vectors, whose products are exact and so the same on every machine."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from emg_neo4j.errors import InputError, ModelError
from emg_neo4j.store.namespace import State

# Takes a list of texts, and gives a vector for each.
Embedder = Callable[[list[str]], ArrayLike]
Vectors = NDArray[np.int8]

MODEL = "Xenova/all-MiniLM-L6-v2"

# Two embedders are the same if they agree on this text. Names would not tell two functions apart.
_PROBE = "Find the order, check that it was delivered, and put a clean mug on the desk."


class Embedding:
    """The user's embedder, or the default model, which is loaded on first use."""

    def __init__(self, embedder: Embedder | None = None) -> None:
        self._embedder = embedder or default_embedder
        self.name = str(getattr(embedder, "__name__", type(embedder).__name__)) if embedder else MODEL

    def of(self, texts: Sequence[str]) -> Vectors:
        distinct = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        vectors = np.asarray(self._embedder(list(distinct)), dtype=np.float32)
        if vectors.ndim != 2 or len(vectors) != len(distinct) or not np.isfinite(vectors).all():
            raise ModelError(f"The embedder {self.name} must give one finite vector for each text.")
        return quantized(vectors)[[distinct[text] for text in texts]]

    @cached_property
    def probe(self) -> bytes:
        return self.of([_PROBE]).tobytes()

    def wrote(self, state: State) -> bool:
        """Whether the namespace's vectors, if it has any, are this embedder's."""
        if not state.probe or self.name == state.embedder == MODEL or state.probe == self.probe:
            return True
        ours, theirs = (np.frombuffer(probe, np.int8).astype(float) for probe in (self.probe, state.probe))
        return len(ours) == len(theirs) and ours @ theirs >= 0.99 * np.linalg.norm(ours) * np.linalg.norm(theirs)

    def check(self, state: State) -> None:
        """Refuse to compare this embedder's vectors with another's."""
        if not self.wrote(state):
            raise InputError(
                f"This namespace was embedded by {state.embedder}, and the embedder in use, {self.name}, gives "
                "other vectors: use that one, or re-embed with `emg rebuild` or `memory.rebuild()`."
            )


def quantized(vectors: NDArray[np.floating]) -> Vectors:
    peaks = np.abs(vectors).max(axis=-1, keepdims=True)
    rounded: Vectors = np.rint(vectors * (127 / np.maximum(peaks, 1e-30))).astype(np.int8)
    return rounded


def default_embedder(texts: list[str]) -> list[NDArray[Any]]:
    from emg_neo4j.similarity.model import embed

    return embed(MODEL, texts)
