"""Laying out the tokens of many messages as a few matrices, which numpy reduces quickly."""

from typing import NamedTuple

import numpy as np

from unbraid.core.scores import Indexes

_LENGTHS = np.array([6, 12, 20, 32, 52, 84, 140, 256, 512, 1024, 2048])
"""A message is padded to the first of these that holds it. `tokenize` bounds its length."""


class Group(NamedTuple):
    """Messages of about one length.

    Attributes:
        messages: Their positions in the block.
        rows: A column for each of them: a blank, its tokens, and at least one more blank.
    """

    messages: Indexes
    rows: Indexes


def by_length(tokens: Indexes, counts: Indexes, *, blank: int) -> list[Group]:
    """Group messages, given as their tokens one after another and how many each has."""
    lengths, first = _LENGTHS[_LENGTHS.searchsorted(counts)], counts.cumsum() - counts
    groups = []
    for length in set(lengths.tolist()):
        [messages] = (lengths == length).nonzero()
        steps = np.arange(-1, length + 1)[:, None]
        rows = tokens.take(first[messages] + steps, mode="clip")
        rows[(steps < 0) | (steps >= counts[messages])] = blank
        groups.append(Group(messages, rows))
    return groups
