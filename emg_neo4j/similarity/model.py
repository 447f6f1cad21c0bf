"""The default embedder. Importing this takes a while, so it waits until a text needs a vector."""

import os
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import platformdirs
from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
from fastembed.text.custom_text_embedding import CustomTextEmbedding
from numpy.typing import NDArray

from emg_neo4j.errors import ModelError
from emg_neo4j.text import excerpt

_BATCH_TOKENS = 512
_LONGEST_TEXT = 1300  # characters: about the 256 tokens that the model was made for
_MOST_THREADS = 4  # on one text
_loading = threading.Lock()


class _Model(CustomTextEmbedding):
    @classmethod
    def add_extra_session_options(cls, session_options: Any, extra_options: dict[str, Any]) -> None:
        # Left to spin after a text, its threads take the cores that Neo4j needs next.
        session_options.add_session_config_entry("session.force_spinning_stop", "1")


def embed(name: str, texts: list[str]) -> list[NDArray[Any]]:
    with _loading:
        model = _model(name)
    texts = [text[:_LONGEST_TEXT] for text in texts]
    if len(texts) == 1:
        return list(model.embed(texts))
    # Only texts of one length share a batch: padding costs time, and would make a vector depend on its batch.
    by_length = defaultdict(list)
    for text in texts:
        by_length[model.token_count(text)].append(text)

    def embedded(length: int) -> list[tuple[str, NDArray[Any]]]:
        vectors = model.embed(by_length[length], batch_size=max(1, _BATCH_TOKENS // length))
        return list(zip(by_length[length], vectors, strict=True))

    with ThreadPoolExecutor(max(1, (os.cpu_count() or 1) // _MOST_THREADS)) as threads:
        found = dict(pair for pairs in threads.map(embedded, sorted(by_length, reverse=True)) for pair in pairs)
    return [found[text] for text in texts]


@cache
def _model(name: str) -> _Model:
    if all(model["model"] != name for model in TextEmbedding.list_supported_models()):
        source = ModelSource(hf=name)
        TextEmbedding.add_custom_model(name, PoolingType.MEAN, True, source, dim=384, model_file="onnx/model.onnx")
    folder = platformdirs.user_cache_path("emg-neo4j", appauthor=False) / "models"
    try:
        return _Model(name, cache_dir=str(folder), threads=min(os.cpu_count() or 1, _MOST_THREADS))
    except Exception as error:  # its downloaders raise many kinds, with no common base
        raise ModelError(
            f"The embedding model {name} could not be loaded into {folder} ({excerpt(str(error), 120)}): "
            "check the network, or set HF_ENDPOINT to a mirror."
        ) from error
