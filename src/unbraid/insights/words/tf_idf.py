"""TF-IDF vectors, in which likely pairs are found by the rare terms that they share."""

from array import array
from collections.abc import Collection, Iterable
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from unbraid.core.scores import Indexes
from unbraid.insights.words.key_words import Rarity

SIMILARITY = 0.3
"""The least similarity of two requests in a group. docs/report.md has what it gives."""

_UNSAID_TERMS = 2
"""Each text counts as having this many more terms that no other has. Otherwise two short texts
that share a couple of words by chance would seem more alike than two long ones on one subject."""

_KEY_TERMS = 8
"""Two texts are compared if they share two of this many terms, the rarest of each."""

_NEIGHBOURS = 3
"""Of all the texts that share those two terms, a text is compared with the next few."""

_STEP = 100_000


class _Sparse(dict[int, float]):
    def __matmul__(self, other: "_Sparse") -> float:
        return sum(weight * other.get(term, 0.0) for term, weight in self.items())

    def __iadd__(self, other: "_Sparse") -> "_Sparse":
        for term, weight in other.items():
            self[term] = self.get(term, 0.0) + weight
        return self


class TfIdf:
    """A vector for each text, from its terms. It fits `grouping.Vectors`."""

    def __init__(self, texts: Iterable[Collection[str]], rarity: Rarity) -> None:
        # scipy is slow to import, and splitting does not need it.
        from scipy.sparse import csr_array

        numbers: dict[str, int] = {}
        terms, starts = array("q"), array("q", [0])
        for text in texts:
            terms.extend(numbers.setdefault(term, len(numbers)) for term in text)
            starts.append(len(terms))
        self._rarity = np.array([rarity[term] for term in numbers], np.float32)
        self._rows = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        weights = self._rarity[terms]
        squares = np.bincount(self._rows, weights**2)[self._rows]
        weights /= np.sqrt(squares * (1 + _UNSAID_TERMS / np.diff(starts)[self._rows]))
        self._matrix = csr_array((weights, terms, starts), (len(starts) - 1, len(numbers)))
        self._matrix.sort_indices()

    def __len__(self) -> int:
        return self._matrix.shape[0]

    def copy_of(self, index: int) -> _Sparse:
        """Return a text's vector."""
        matrix = self._matrix
        span = slice(matrix.indptr[index], matrix.indptr[index + 1])
        return _Sparse(zip(matrix.indices[span].tolist(), matrix.data[span].tolist(), strict=True))

    def near_pairs(self) -> tuple[Indexes, Indexes, NDArray[np.float32]]:
        """Return the pairs that share two rare terms."""
        keys, texts = self._keys()
        order = np.lexsort((texts, keys))
        keys, texts = keys[order], texts[order]
        found = [
            (texts[:-gap] * len(self) + texts[gap:])[keys[:-gap] == keys[gap:]]
            for gap in range(1, _NEIGHBOURS + 1)
        ]
        firsts, seconds = np.divmod(np.unique(np.concatenate(found)), max(len(self), 1))
        similarities = np.empty(len(firsts), np.float32)
        for start in range(0, len(firsts), _STEP):
            span = slice(start, start + _STEP)
            products = self._matrix[firsts[span]].multiply(self._matrix[seconds[span]])
            similarities[span] = products.sum(axis=1)
        return firsts, seconds, similarities

    def _keys(self) -> tuple[Indexes, Indexes]:
        """Return a number for each pair of a text's key terms, and the text's index beside it."""
        terms, width = self._matrix.indices, self._matrix.shape[1]
        # A term that no other text has cannot find one.
        shared = np.bincount(terms, minlength=width)[terms] > 1
        terms, rows = terms[shared], self._rows[shared]
        order = np.lexsort((terms, -self._rarity[terms], rows))
        terms, rows = terms[order], rows[order]
        ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
        rarest = np.full((len(self), _KEY_TERMS), -1, np.int64)
        kept = ranks < _KEY_TERMS
        rarest[rows[kept], ranks[kept]] = terms[kept]

        keys, texts = [], []
        for one, other in combinations(range(_KEY_TERMS), 2):
            texts.append(np.flatnonzero(rarest[:, other] >= 0))
            keys.append(rarest[texts[-1], one] * width + rarest[texts[-1], other])
        return np.concatenate(keys), np.concatenate(texts)
