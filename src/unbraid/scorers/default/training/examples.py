"""Describing labelled logs as arrays, and drawing batches from them."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from unbraid.core.messages import SPOKEN
from unbraid.core.scores import Indexes, offsets_of
from unbraid.scorers.default.features.extractor import STEP, Extractor, FeatureNames
from unbraid.scorers.default.features.lexicon import Lexicon
from unbraid.scorers.default.training.samples import Sample
from unbraid.scorers.default.training.targets import Targets

_RUN = 32
"""A batch is made of runs of neighbouring messages, which share most of their candidates."""


class Batch(NamedTuple):
    """Messages to place, and every message that is one of their candidates.

    Attributes:
        features, words, counts: Of the messages of both kinds; see `Arrived`.
        candidates: Shape (placed, candidates): positions among those messages.
        real: Which candidates exist.
        parent: Which candidates are labelled as a parent; none if only the thread is labelled.
        thread: Which candidates would put the message in its right thread.
        known: Which candidates' thread is labelled.
        taught: The probabilities that teachers gave; 0 for a message that people labelled.
    """

    features: Tensor
    words: Tensor
    counts: Tensor
    candidates: Tensor
    real: Tensor
    later: Tensor
    pairs: Tensor
    parent: Tensor
    thread: Tensor
    known: Tensor
    taught: Tensor


class Examples:
    """The described messages of several logs.

    Args:
        lookahead: Asked anew for each block of messages.
    """

    def __init__(
        self,
        samples: Iterable[Sample],
        lexicon: Lexicon,
        lookahead: Callable[[], int],
        features: FeatureNames | None = None,
    ) -> None:
        self._parts: dict[str, list[NDArray[Any]]] = {}
        self._messages = 0
        for sample in samples:
            if any(line.labelled and line.message.kind in SPOKEN for line in sample):
                self._add(sample, Extractor(lexicon, features), lookahead)
        self._arrays = {name: np.concatenate(self._parts.pop(name)) for name in list(self._parts)}
        self._starts = offsets_of(self._arrays.get("counts", np.zeros(0, np.int64)))

    def __len__(self) -> int:
        return len(self._arrays.get("numbers", ()))

    def _add(self, sample: Sample, extractor: Extractor, lookahead: Callable[[], int]) -> None:
        messages = [line.message for line in sample]
        base, targets = self._messages, Targets(sample)
        wanted = np.array([line.labelled for line in sample])
        for start in range(0, len(messages), STEP):
            arrived, _ = extractor.read(messages[start : start + STEP])
            if arrived:
                self._messages += len(arrived.tokens.counts)
                self._keep(
                    features=arrived.features.T,
                    words=arrived.tokens.words,
                    counts=arrived.tokens.counts,
                )
            ahead = lookahead()
            stop = start + STEP - (ahead if start + STEP < len(messages) else 0)
            if not (described := extractor.describe(stop, ahead)):
                continue
            kept = wanted[described.lines[:, 0]]
            numbers = described.numbers[kept]
            self._keep(
                numbers=np.maximum(numbers, 0) + base,
                real=numbers >= 0,
                later=described.later.T[kept],
                pairs=torch.from_numpy(described.pairs)
                .half()
                .permute(1, 2, 0)[kept]
                .contiguous()
                .numpy(),
                **targets.of(described.lines[kept], numbers >= 0),
            )

    def _keep(self, **arrays: NDArray[Any]) -> None:
        for name, array in arrays.items():
            self._parts.setdefault(name, []).append(array)

    def batches(self, size: int, chance: np.random.Generator | None = None) -> Iterator[Batch]:
        """Yield every example once: shuffled if there is a source of chance, else in order."""
        order = np.arange(len(self))
        if chance:
            runs = chance.permutation(len(self) // _RUN + 1)
            order = order[runs[order // _RUN].argsort(kind="stable")]
        for start in range(0, len(self), size):
            yield self._batch(order[start : start + size])

    def _batch(self, chosen: Indexes) -> Batch:
        arrays = self._arrays
        messages, positions = np.unique(arrays["numbers"][chosen], return_inverse=True)
        counts = arrays["counts"][messages]
        tokens = np.repeat(self._starts[messages] - offsets_of(counts)[:-1], counts)
        batch = Batch(
            *map(
                torch.from_numpy,
                (
                    arrays["features"][messages],
                    arrays["words"][tokens + np.arange(len(tokens))],
                    counts,
                    positions.reshape(len(chosen), -1),
                    *(arrays[name][chosen] for name in Batch._fields[4:]),
                ),
            )
        )
        return batch._replace(pairs=batch.pairs.float())
