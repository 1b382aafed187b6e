"""Vectors from a sentence-transformers model, in which likely pairs are found by random cuts."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unbraid.core.errors import ModelError, require
from unbraid.core.scores import Indexes

SIMILARITY = 0.65
"""The least similarity of two requests in a group. It suits all-MiniLM-L6-v2."""

_TREES = 8
_LEAF = 512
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
        """Return each text's nearest few in its leaf of several random projection trees."""
        random = np.random.default_rng(0)
        firsts, seconds, similarities = [], [], []
        for _ in range(_TREES if len(self) > _LEAF else 1):
            for leaf in self._leaves(np.arange(len(self)), random):
                # Only later texts count as neighbours, so that equal texts form one chain.
                within = np.triu(self._matrix[leaf] @ self._matrix[leaf].T, 1)
                nearest = np.argsort(-within, axis=1, kind="stable")[:, :_NEIGHBOURS]
                firsts.append(np.repeat(leaf, nearest.shape[1]))
                seconds.append(leaf[nearest].ravel())
                similarities.append(np.take_along_axis(within, nearest, axis=1).ravel())
        return np.concatenate(firsts), np.concatenate(seconds), np.concatenate(similarities)

    def _leaves(self, indexes: Indexes, random: np.random.Generator) -> Iterator[Indexes]:
        if len(indexes) <= _LEAF:
            yield random.permutation(indexes)
            return
        one, other = self._matrix[random.choice(indexes, 2, replace=False)]
        order = np.argsort(self._matrix[indexes] @ (one - other))
        for half in np.array_split(indexes[order], 2):
            yield from self._leaves(half, random)
