"""What the labels say of each message's candidates."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from unbraid.core.scores import Indexes
from unbraid.scorers.default.training.samples import Sample

_USUAL_COST, _HIGHEST_COST = 4, 30
"""In messages that a wrong decision puts in the wrong topic."""


class Targets:
    """A log's labels as arrays, by line."""

    def __init__(self, sample: Sample) -> None:
        at = {line.message.id: index for index, line in enumerate(sample)}
        names: dict[str | None, int] = {None: 0}
        self._threads = np.array([names.setdefault(line.thread, len(names)) for line in sample])
        self._labelled = np.array([line.labelled for line in sample])
        self._outputs = np.array([line.outputs for line in sample], np.float32)
        self._parents = np.full((len(sample), max(len(line.parents) for line in sample) or 1), -1)
        self._shares = np.zeros(self._parents.shape, np.float32)
        for index, line in enumerate(sample):
            self._parents[index, : len(line.parents)] = [at.get(each, -1) for each in line.parents]
            self._shares[index, : len(line.shares)] = line.shares
        self._has_topic = np.array([line.opens_topic is not None for line in sample])
        self._opens_topic = np.array([bool(line.opens_topic) for line in sample])
        # A topic that is labelled teaches through `cut_cost` instead.
        self._outputs[self._has_topic, 0] = np.nan
        self._sizes = np.where(self._threads, np.bincount(self._threads)[self._threads], 1)
        self._subtrees = np.ones(len(sample))
        for index in np.flatnonzero(self._has_topic & ~self._opens_topic)[::-1]:
            if 0 <= (parent := self._parents[index, 0]) < index:
                self._subtrees[parent] += self._subtrees[index]

    def of(self, lines: Indexes, real: NDArray[np.bool_]) -> dict[str, NDArray[Any]]:
        """Return the labels of `Batch` for candidates, shape (messages, candidates), by line."""
        own = lines[:, 0]
        real = real & self._labelled[own, None]
        matches = (lines[:, :, None] == self._parents[own, None]) & real[:, :, None]
        parent = matches.any(axis=2)
        taught = (matches * self._shares[own, None]).sum(axis=2)
        has_thread = self._threads[own, None] != 0
        thread = (self._threads[lines] == self._threads[own, None]) & real & has_thread
        # With none of its thread in sight, a message does best to open one.
        opens = parent[:, 0] & ~taught.any(axis=1)
        thread[:, 0] &= opens | ~thread[:, 1:].any(axis=1)
        # The parent of a topic's first message is in another topic, and is right all the same.
        thread |= parent & ~taught.any(axis=1, keepdims=True)
        known = (self._threads[lines] != 0) & real & has_thread
        return {
            "parent": parent,
            "thread": thread,
            "known": known,
            "taught": taught,
            "outputs": self._outputs[own],
            "cut_cost": (self._cut_costs(lines) * real).astype(np.float32),
        }

    def _cut_costs(self, lines: Indexes) -> NDArray[np.float64]:
        """Weigh each decision to cut a thread by how many messages a wrong one would misplace.

        Merging two long topics does far more harm than merging two short ones. Weighed so, the
        network learns to cut readily in a long conversation, and warily in a crowded room. The
        square root keeps short topics from counting for nothing.
        """
        own = lines[:, :1]
        size, subtree, opens = self._sizes[own], self._subtrees[own], self._opens_topic[own]
        merged, split = np.minimum(size, self._sizes[lines]), np.minimum(subtree, size - subtree)
        costs = np.sqrt(np.where(opens, merged, split).clip(1, _HIGHEST_COST) / _USUAL_COST)
        signs = np.where(opens, 1, -1 * (self._threads[lines] == self._threads[own]))
        return costs * signs * (self._has_topic[own] & (lines != own))
