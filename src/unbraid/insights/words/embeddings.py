"""Vectors from a sentence-transformers model."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from unbraid.core.errors import ModelError, require
from unbraid.core.scores import Floats, Indexes
from unbraid.core.surrogates import encodable
from unbraid.insights.words.grouping import nearest_pairs

SIMILARITY = 0.65
"""The least similarity of two requests in a group. It suits all-MiniLM-L6-v2."""

_LEAST_BYTES = 2.8
"""A token stands for about four bytes of a language that a model knows, and two of any other."""

_SAMPLED = 400


@lru_cache(1)
def load_encoder(name: str) -> Any:
    """Load a model from a folder, or by its name on Hugging Face, which downloads it."""
    library = require("sentence_transformers", extra="embeddings", purpose="Grouping by embeddings")
    try:
        # Some are published in half precision, which is very slow on most processors.
        return library.SentenceTransformer(name).float()
    except (OSError, ValueError) as error:
        raise ModelError(
            f"{name}: cannot be loaded as a sentence-transformers model "
            f"({str(error).partition(chr(10))[0]}). Give its folder, or its name on Hugging Face."
        ) from error


def can_read(text: str, name: str) -> bool:
    """Say whether a model has tokens for a text's language.

    One that has to spell a language out letter by letter gives all its texts much the same vector.
    """
    words = "".join(each if each.isalpha() else " " for each in text[:_SAMPLED])
    tokenizer = load_encoder(name).tokenizer
    tokenizer = getattr(tokenizer, "backend_tokenizer", tokenizer)
    if words.isascii() or not hasattr(tokenizer, "token_to_id"):
        return True
    encoded = tokenizer.encode(words, add_special_tokens=False)
    unknown = getattr(tokenizer.model, "unk_token", None)
    spans = [
        span for span in zip(encoded.tokens, encoded.offsets, strict=True) if span[1] != (0, 0)
    ]
    known = {at for token, span in spans if token != unknown for at in range(*span)}
    size = sum(len(words[at].strip().encode()) for at in known)
    return size >= _LEAST_BYTES * len(spans)


def embed(texts: Sequence[str], name: str) -> Floats:
    """Return a row of length one for each text."""
    # The tokenizer refuses half a surrogate pair.
    texts = list(map(encodable, texts))
    return load_encoder(name).encode(texts, normalize_embeddings=True, show_progress_bar=False)


class Embeddings:
    """A dense vector for each text. It fits `grouping.Vectors`."""

    def __init__(self, matrix: Floats) -> None:
        self._matrix = matrix

    def __len__(self) -> int:
        return len(self._matrix)

    def copy_of(self, index: int) -> Floats:
        """Return a text's vector."""
        return self._matrix[index].copy()

    def near_pairs(self, least: float) -> tuple[Indexes, Indexes, Floats]:
        """Return each text's nearest few."""
        matrix = self._matrix
        return nearest_pairs(
            len(self), lambda rows, to: matrix[rows] @ matrix[to].T, least, len(self)
        )
