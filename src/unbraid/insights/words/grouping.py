"""Putting similar texts into groups, without comparing all pairs."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from unbraid.core.scores import Indexes


class Vectors(Protocol):
    """A vector for each text. The dot product of two is their similarity, which is at most 1."""

    def __len__(self) -> int: ...

    def near_pairs(self) -> tuple[Indexes, Indexes, NDArray[np.floating[Any]]]:
        """Return pairs that may be alike, a bounded number for each text, with similarities."""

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
    firsts, seconds, similarities = vectors.near_pairs()
    alike = np.flatnonzero(similarities >= least)
    alike = alike[np.argsort(-similarities[alike], kind="stable")]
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
