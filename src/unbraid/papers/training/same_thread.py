"""Training Elsner and Charniak's classifier of whether two messages share a thread."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from unbraid.core.errors import InputError
from unbraid.core.scores import Indexes
from unbraid.papers.baselines.elsner import Elsner
from unbraid.papers.baselines.elsner_features import NAMES, RAREST, pairs_of, rarity_of
from unbraid.papers.training.gold import Gold
from unbraid.papers.training.task import Task
from unbraid.papers.training.word_vectors import sentences_of


class SameThreadTask(Task):
    """Logistic regression over the pairs in which both messages are labelled."""

    def __init__(self, data: Sequence[Gold], dev: Sequence[Gold]) -> None:
        super().__init__()
        counts = Counter(word for words in sentences_of(data) for word in words)
        total = counts.total()
        rarities = {word: rarity_of(count / total) for word, count in counts.items()}
        self._rarity = {word: rarity for word, rarity in rarities.items() if rarity < RAREST}
        self._data, self._dev = self._table(data), self._table(dev)
        self.size, self.dev_size = len(self._data), len(self._dev)
        if not self.size or not self.dev_size:
            raise InputError(
                "No two labelled messages lie within two minutes of each other, so there are no "
                "pairs to learn from. Give busier logs as --data and as --dev."
            )
        self.linear = nn.Linear(len(NAMES), 1)

    def _table(self, logs: Sequence[Gold]) -> Tensor:
        """Return a row for each pair: its features, then 1 if it lies in one thread."""
        tables = []
        for gold in logs:
            pairs, features = pairs_of(gold.messages, gold.first, self._rarity)
            labelled = np.isin(pairs, list(gold.parents)).all(axis=1)
            same = [gold.threads[a] == gold.threads[b] for a, b in pairs[labelled].tolist()]
            tables.append(np.column_stack([features[labelled], np.array(same, np.uint8)]))
        return torch.from_numpy(np.concatenate(tables))

    def forward(self, examples: Indexes) -> Tensor:
        return self._sums(self._data[examples])["loss"]

    def measure(self, examples: Indexes) -> dict[str, float]:
        return {name: value.item() for name, value in self._sums(self._dev[examples]).items()}

    def _sums(self, rows: Tensor) -> dict[str, Tensor]:
        rows = rows.to(self.linear.weight)
        logits, same = self.linear(rows[:, :-1]).squeeze(1), rows[:, -1]
        return {
            "loss": nn.functional.binary_cross_entropy_with_logits(logits, same, reduction="sum"),
            "pair_accuracy": 100.0 * ((logits > 0) == same).sum(),
        }

    def save(self, folder: Path) -> None:
        weights = dict(zip(NAMES, self.linear.weight[0].tolist(), strict=True))
        Elsner(weights, self.linear.bias.item(), self._rarity).save(folder)
