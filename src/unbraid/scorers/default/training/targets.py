"""What the labels say of each message's candidates."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from unbraid.core.scores import Indexes
from unbraid.scorers.default.training.samples import Sample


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
        }
