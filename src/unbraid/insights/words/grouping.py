"""Putting similar texts into groups, without comparing all pairs."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from unbraid.core.scores import Floats, Indexes

_BLOCK = 256
_NEIGHBOURS = 8

_REACH = 6000
"""A text is compared with this many that follow it, so that the work grows with their number."""


class Vectors(Protocol):
    """A vector for each text. The dot product of two is their similarity, which is at most 1."""

    def __len__(self) -> int: ...

    def near_pairs(self, least: float) -> tuple[Indexes, Indexes, Floats]:
        """Return pairs that are at least so alike, a few for each text, with similarities."""

    def copy_of(self, index: int) -> Any:
        """Return a text's vector, as an object that supports `@` and `+=`."""


def group(vectors: Vectors, least: float) -> list[list[int]]:
    """Return the texts' indexes in groups, each in order. A text may be a group of one.

    Pairs are taken most similar first. Their groups are joined only if the mean similarity
    between them is at least `least` too, so that no chain of likenesses drifts off the subject.
    """
    group_of = list(range(len(vectors)))
    members = {index: [index] for index in group_of}
    sums: dict[int, Any] = {}
    firsts, seconds, similarities = vectors.near_pairs(least)
    alike = np.argsort(-similarities, kind="stable")
    for first, second in zip(firsts[alike].data, seconds[alike].data, strict=True):
        small, large = sorted((group_of[first], group_of[second]), key=lambda at: len(members[at]))
        if small == large:
            continue
        for at in (small, large):
            if at not in sums:
                sums[at] = vectors.copy_of(at)
        if sums[small] @ sums[large] >= least * len(members[small]) * len(members[large]):
            sums[large] += sums.pop(small)
            for index in members[small]:
                group_of[index] = large
            members[large] += members.pop(small)
    return sorted(map(sorted, members.values()))


def nearest_pairs(
    count: int, similarities: Callable[[slice, slice], Floats], least: float, reach: int = _REACH
) -> tuple[Indexes, Indexes, Floats]:
    """Pair each text with its nearest few among the later ones, so that equal texts form a chain.

    Args:
        similarities: Gives the matrix between two ranges of the texts.
    """
    found = [(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, np.float32))]
    for start in range(0, count, _BLOCK):
        block = similarities(slice(start, start + _BLOCK), slice(start, start + _BLOCK + reach))
        rows, columns = np.nonzero(block >= least)
        rows, columns = rows[rows < columns], columns[rows < columns]
        order = np.lexsort((-block[rows, columns].round(4), rows))
        nearest = order[np.arange(len(rows)) - np.searchsorted(rows, rows) < _NEIGHBOURS]
        rows, columns = rows[nearest], columns[nearest]
        found.append((start + rows, start + columns, block[rows, columns]))
    firsts, seconds, values = map(np.concatenate, zip(*found, strict=True))
    return firsts, seconds, values
