"""Frozen vectors for word beginnings in many languages, in which translations lie close together.

They let what the model learned in one language carry over to another, and to rare words.
"""

import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from unbraid.core.scores import Floats, Indexes, offsets_of

_STEP = 0.335
"""The spacing of 16 even levels that loses least of a normal distribution with deviation 1."""

_LEVELS = (np.arange(16, dtype=np.float32) - 7.5) * _STEP
# The two numbers that each byte holds, viewed as one item so that a single look-up gives both.
_UNPACKED = np.stack([_LEVELS.repeat(16), np.tile(_LEVELS, 16)], axis=1).view(np.int64).ravel()
_LONGEST = 16


class Meanings:
    """A table of vectors, four bits a number. Words are stored only as hashes.

    Args:
        keys: Sorted hashes. Row 0, whose key and scale are 0, stands for no known word.
        codes: Shape (words, width / 2).
        scales: The root mean square of each vector.
    """

    def __init__(
        self, keys: NDArray[np.uint32], codes: NDArray[np.uint8], scales: NDArray[np.float16]
    ) -> None:
        self.keys, self.codes, self.scales = keys, codes, scales
        self.width: int = 2 * codes.shape[1]
        # Where the keys with each top half start, so that a search takes two steps, not seventeen.
        self._starts = offsets_of(np.bincount(keys >> 16, minlength=1 << 16))

    @classmethod
    def of(cls, words: Sequence[str], vectors: Floats) -> "Meanings":
        """Pack a vector for each word. Every column should have about the same spread."""
        keys, rows = np.unique(np.array([0, *map(_key, words)], np.uint32), return_index=True)
        vectors = np.concatenate([np.zeros_like(vectors[:1]), vectors])[rows]
        scales = np.sqrt((vectors * vectors).mean(axis=1))
        levels = vectors / np.maximum(scales, 1e-6)[:, None] / _STEP + 7.5
        digits = levels.round().clip(0, 15).astype(np.uint8)
        return cls(keys, digits[:, ::2] << 4 | digits[:, 1::2], scales.astype(np.float16))

    def row_of(self, token: str) -> int:
        """Return the row of the token, or of its longest known beginning if it is a word."""
        keys, starts, shortest = self.keys.data, self._starts.data, len(token)
        if token.isalpha():
            # Two characters of a script without spaces may be two words.
            shortest = min(len(token), 3) if token[0] < "\u0e00" else 1
        # A byte is a character in ASCII, so such a word is encoded only once.
        data = token.encode() if token.isascii() else None
        for length in range(min(len(token), max(shortest, _LONGEST)), shortest - 1, -1):
            key = zlib.crc32(data[:length]) if data else _key(token[:length])
            row, stop = starts[key >> 16], starts[(key >> 16) + 1]
            while row < stop:
                if keys[row] == key:
                    return row
                row += 1
        return 0

    def vectors(self, rows: Indexes) -> Floats:
        """Return shape (rows, width)."""
        levels = _UNPACKED.take(self.codes.take(rows, axis=0)).view(np.float32)
        levels *= self.scales.take(rows).astype(np.float32)[:, None]
        return levels


def _key(word: str) -> int:
    return zlib.crc32(word.encode("utf-8", "replace"))
