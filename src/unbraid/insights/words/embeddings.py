"""Vectors from a sentence-transformers model."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unbraid.core.errors import ModelError, require
from unbraid.core.scores import Indexes

SIMILARITY = 0.65
"""The least similarity of two requests in a group. It suits all-MiniLM-L6-v2."""

_BLOCK = 128
_NEIGHBOURS = 4


@lru_cache(1)
def load_encoder(name: str) -> Any:
    """Load a model from a folder, or by its name on Hugging Face, which downloads it."""
    library = require("sentence_transformers", extra="embeddings", purpose="Grouping by embeddings")
    try:
        return library.SentenceTransformer(name)
    except (OSError, ValueError) as error:
        raise ModelError(
            f"{name}: cannot be loaded as a sentence-transformers model "
            f"({str(error).partition(chr(10))[0]}). Give its folder, or its name on Hugging Face."
        ) from error


def embed(texts: Sequence[str], name: str) -> NDArray[np.float32]:
    """Return a row of length one for each text."""
    # The tokenizer refuses half a surrogate pair.
    texts = [text.encode(errors="replace").decode() for text in texts]
    return load_encoder(name).encode(texts, normalize_embeddings=True, show_progress_bar=False)


class Embeddings:
    """A dense vector for each text. It fits `grouping.Vectors`."""

    def __init__(self, matrix: NDArray[np.float32]) -> None:
        self._matrix = matrix

    def __len__(self) -> int:
        return len(self._matrix)

    def copy_of(self, index: int) -> NDArray[np.float32]:
        """Return a text's vector."""
        return self._matrix[index].copy()

    def near_pairs(self) -> tuple[Indexes, Indexes, NDArray[np.float32]]:
        """Return each text's nearest few among the later ones, so that equal texts form a chain."""
        firsts, seconds, similarities = [], [], []
        for start in range(0, len(self), _BLOCK):
            block = np.triu(self._matrix[start : start + _BLOCK] @ self._matrix[start:].T, 1)
            rows = np.arange(len(block))
            for _ in range(_NEIGHBOURS):
                nearest = block.argmax(axis=1)
                firsts.append(start + rows)
                seconds.append(start + nearest)
                similarities.append(block[rows, nearest])
                block[rows, nearest] = 0
        return np.concatenate(firsts), np.concatenate(seconds), np.concatenate(similarities)
