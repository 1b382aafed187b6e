"""What the encoders that compare two messages word by word have in common."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from unbraid.core.messages import Message
from unbraid.papers.batch import Batch, Text
from unbraid.papers.design import Design
from unbraid.papers.encoders import VocabularyEncoder


class WordPairEncoder(VocabularyEncoder):
    """Encodes each message's words once, aligns the words of each pair, and compares them."""

    def prepare(self, messages: Sequence[Message]) -> list[Text]:
        return list(map(self.word_ids, messages))

    def forward(self, batch: Batch) -> Tensor:
        lengths = np.array(list(map(len, batch.texts)))
        present = np.arange(lengths.max()) < lengths[:, None]
        ids = np.zeros(present.shape, np.int64)
        ids[present] = np.concatenate(batch.texts)
        device = self.vectors.device
        mask = torch.from_numpy(present).to(device)
        states, keys = self.encode(self.vectors[torch.from_numpy(ids).to(device)], mask)

        sides = torch.from_numpy(np.stack([batch.messages[batch.rows], batch.others])).to(device)
        states, keys, mask = states[sides], keys[sides], mask[sides]
        affinity = keys[0] @ keys[1].mT
        # For each word, the mean of the other message's words, weighted by their affinity to it.
        weights = torch.stack([affinity, affinity.mT]).masked_fill(
            ~mask.flip(0)[:, :, None], -torch.inf
        )
        aligned = weights.softmax(-1) @ states.flip(0)
        return self.compare(states, aligned, mask)

    @abstractmethod
    def encode(self, words: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Return each word's state, and the key by which it is aligned.

        Args:
            words: Shape (messages, words, width).
            mask: Shape (messages, words), false on padding.
        """

    @abstractmethod
    def compare(self, states: Tensor, aligned: Tensor, mask: Tensor) -> Tensor:
        """Return each pair's vector. The arguments' shapes begin with (2, pairs, words)."""


def relu_layers(design: Design, inputs: int, count: int) -> nn.Sequential:
    """Return `count` ReLU layers of `reader_width` units, each after dropout."""
    layers = nn.Sequential()
    for width in (inputs, *[design.reader_width] * (count - 1)):
        layers.extend(
            [nn.Dropout(design.dropout), nn.Linear(width, design.reader_width), nn.ReLU()]
        )
    return layers
