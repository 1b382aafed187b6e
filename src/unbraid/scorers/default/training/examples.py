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

_RUN = 64
"""A batch is made of runs of neighbouring messages, which share most of their candidates."""


class Batch(NamedTuple):
    """Messages to place, and every message that is a candidate or a neighbour of one.

    Attributes:
        features, words, counts: Of the messages of both kinds; see `Arrived`.
        encodings: Each one's `Line.encoding`.
        meanings: The frozen vector of each distinct token. `meaning_rows` indexes it by token.
        candidates: Shape (placed, candidates): positions among those messages.
        around: The positions of each one's neighbours; negative where there is none.
        real: Which candidates exist.
        allowed: Which of them the export's marks leave possible.
        parent: Which candidates are labelled as a parent; none if only the thread is labelled.
        thread: Which candidates would put the message in its right thread.
        known: Which candidates' thread is labelled.
        taught: The probabilities that teachers gave; 0 for a message that has labels.
        outputs: Shape (placed, 4): the targets of `OUTPUTS`, NaN where there is none.
        cut_cost: Were each candidate the parent, the cost of missing that a topic starts there,
            or minus that of cutting the topic in two; 0 if the labels do not say.
    """

    features: Tensor
    words: Tensor
    counts: Tensor
    encodings: Tensor
    meanings: Tensor
    meaning_rows: Tensor
    candidates: Tensor
    around: Tensor
    real: Tensor
    allowed: Tensor
    later: Tensor
    pairs: Tensor
    parent: Tensor
    thread: Tensor
    known: Tensor
    taught: Tensor
    outputs: Tensor
    cut_cost: Tensor


class Examples:
    """The described messages of several logs.

    Args:
        lookahead: Asked anew for each block of messages.

    Attributes:
        arrays: By name. `lines` has each example's candidates by their place in its log, and
            `samples` the number of that log.
    """

    def __init__(
        self,
        samples: Iterable[Sample],
        lexicon: Lexicon,
        features: FeatureNames,
        lookahead: Callable[[], int],
    ) -> None:
        self._meanings = lexicon.meanings
        self._parts: dict[str, list[NDArray[Any]]] = {}
        self._messages = 0
        for number, sample in enumerate(samples):
            if any(line.labelled and line.message.kind in SPOKEN for line in sample):
                self._add(number, sample, Extractor(lexicon, features), lookahead)
        self.arrays = {name: np.concatenate(self._parts.pop(name)) for name in list(self._parts)}
        self._starts = offsets_of(self.arrays.get("counts", np.zeros(0, np.int64)))

    def __len__(self) -> int:
        return len(self.arrays.get("numbers", ()))

    def _add(
        self, number: int, sample: Sample, extractor: Extractor, lookahead: Callable[[], int]
    ) -> None:
        messages = [line.message for line in sample]
        base, targets = self._messages, Targets(sample)
        self._messages += sum(message.kind in SPOKEN for message in messages)
        spoken = (line for line in sample if line.message.kind in SPOKEN)
        self._keep(encodings=np.fromiter((line.encoding for line in spoken), np.int64))
        wanted = np.array([line.labelled for line in sample])
        for start in range(0, len(messages), STEP):
            arrived, _ = extractor.read(messages[start : start + STEP])
            if arrived:
                tokens = arrived.tokens
                self._keep(
                    features=arrived.features.T,
                    words=tokens.words,
                    meanings=tokens.meanings,
                    counts=tokens.counts,
                )
            ahead = lookahead()
            stop = start + STEP - (ahead if start + STEP < len(messages) else 0)
            if not (described := extractor.describe(stop, ahead)):
                continue
            kept = wanted[described.lines[:, 0]]
            numbers, around = described.numbers[kept], described.around[kept]
            pairs = torch.from_numpy(described.pairs).half().permute(1, 2, 0)[kept]
            self._keep(
                samples=np.full(len(numbers), number),
                lines=described.lines[kept],
                numbers=np.maximum(numbers, 0) + base,
                around=np.where(around < 0, -1, around + base),
                real=numbers >= 0,
                allowed=described.allowed[kept],
                later=described.later.T[kept],
                pairs=pairs.contiguous().numpy(),
                **targets.of(described.lines[kept], numbers >= 0),
            )

    def _keep(self, **arrays: NDArray[Any]) -> None:
        for name, array in arrays.items():
            self._parts.setdefault(name, []).append(array)

    def batches(
        self, size: int, chance: np.random.Generator | None = None, device: str = "cpu"
    ) -> Iterator[Batch]:
        """Yield every example once: shuffled if there is a source of chance, else in order."""
        order = np.arange(len(self))
        if chance:
            run = max(min(_RUN, size // 4), 1)
            runs = chance.permutation(len(self) // run + 1)
            order = order[runs[order // run].argsort(kind="stable")]
        for start in range(0, len(self), size):
            yield self._batch(order[start : start + size], device)

    def _batch(self, chosen: Indexes, device: str) -> Batch:
        arrays = self.arrays
        numbers, around = arrays["numbers"][chosen], arrays["around"][chosen]
        messages = np.unique(np.concatenate([numbers.ravel(), around[around >= 0]]))
        counts = arrays["counts"][messages]
        tokens = np.repeat(self._starts[messages] - offsets_of(counts)[:-1], counts)
        tokens += np.arange(len(tokens))
        rows, meaning_rows = np.unique(arrays["meanings"][tokens], return_inverse=True)
        parts = (
            arrays["features"][messages],
            arrays["words"][tokens].astype(np.int64),
            counts,
            arrays["encodings"][messages],
            self._meanings.vectors(rows) if self._meanings else rows,
            meaning_rows,
            messages.searchsorted(numbers),
            np.where(around < 0, -1, messages.searchsorted(around)),
            *(arrays[name][chosen] for name in Batch._fields[Batch._fields.index("real") :]),
        )
        batch = Batch(*(torch.from_numpy(part).to(device) for part in parts))
        return batch._replace(pairs=batch.pairs.float())
