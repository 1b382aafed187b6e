"""Vectors in which words and texts of like meaning lie close together, in about fifty languages.

They come from the bundled model's frozen table, whichever model has linked the chat.
"""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

import numpy as np

from unbraid.core.scores import Floats
from unbraid.insights.words.terms import is_stop_word, prose_of, words_of
from unbraid.scorers.default.features.meanings import Meanings
from unbraid.scorers.folder import read_weights
from unbraid.scorers.loading import BUNDLED

_LONGEST_TEXT = 2000
_SHORTEST_BEGINNING = 4

_PRIOR_TEXTS = 20
"""The mean of a few texts is mostly their own subjects, so this many usual ones are added."""


def word_vectors(words: Sequence[str]) -> Floats:
    """Return a row of length one for each lower-case word, or zeros if it is unknown."""
    return unit_rows(_table().vectors(np.fromiter(map(_row_of, words), np.int64, len(words))))


def vectors_of(texts: Iterable[str], *, stop_words: bool = False) -> Floats:
    """Return a row of length one for each text, or zeros if it has no known word.

    Args:
        stop_words: Whether they count. They tell how a text speaks, and not of what.
    """
    table, sums = _table(), []
    for text in texts:
        words = words_of(prose_of(text[:_LONGEST_TEXT]))
        rows = {_row_of(word) for word in words if stop_words or not is_stop_word(word)}
        sums.append(table.vectors(np.array(sorted(rows), np.int64)).sum(axis=0))
    return unit_rows(np.array(sums, np.float32).reshape(len(sums), table.width))


def centred(matrix: Floats, usual: Floats | float = 0.0) -> Floats:
    """Return the rows less what they all share, at length one. Rows of zeros stay so."""
    mean = (matrix.sum(axis=0) + _PRIOR_TEXTS * usual) / (len(matrix) + _PRIOR_TEXTS)
    return unit_rows(matrix - mean * matrix.any(axis=1, keepdims=True))


def unit_rows(matrix: Floats) -> Floats:
    """Return the rows at length one. Rows of zeros stay so."""
    return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), np.float32(1e-9))


@lru_cache(1 << 16)
def _row_of(word: str) -> int:
    """Return a word's row in the table, or 0 if too little of its beginning is known."""
    if not word.isalpha():
        return 0
    row, needed = _table().row_of(word), max(_SHORTEST_BEGINNING, (len(word) + 1) // 2)
    return 0 if len(word) >= needed and row == _table().row_of(word[: needed - 1]) else row


@cache
def _table() -> Meanings:
    arrays = read_weights(BUNDLED)
    return Meanings(arrays["meaning_keys"], arrays["meaning_codes"], arrays["meaning_scales"])
