"""Messages and their candidates, laid out for a network."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from unbraid.core.scores import Indexes

Text = Any
"""A message as a pair encoder prepared it: its token ids, or its pooled word vectors."""


@dataclass(frozen=True, eq=False)
class Example:
    """One message and the others that it is paired with, latest first.

    Attributes:
        index: The message's place in its log.
        others: Places in the log: any later messages, the message itself, then earlier ones.
        texts: Every message of the log. All the log's examples share this one list.
        features: Shape (len(others), features), with zeros for later messages.
        parents: The parent of every message of the log, as labelled or as predicted so far.
    """

    index: int
    others: Indexes
    texts: Sequence[Text]
    features: NDArray[np.float16]
    parents: Indexes


class Batch:
    """The pairs of several examples, one after another.

    Attributes:
        counts: How many pairs each example has.
        texts: Every message that takes part, each once.
        messages: Each example's message, as an index into `texts`.
        rows: The example that each pair belongs to.
        others: The other message of each pair, as an index into `texts`.
        distances: How far back that message is: 0 for the message itself, negative if later.
        features: Shape (pairs, features).
    """

    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = examples
        self.counts = [len(each.others) for each in examples]
        self.rows = np.repeat(np.arange(len(examples)), self.counts)
        self.distances = np.concatenate([each.index - each.others for each in examples])
        self.features = np.concatenate([each.features for each in examples])

        logs = list({id(each.texts): each.texts for each in examples}.values())
        number = {id(log): at for at, log in enumerate(logs)}
        keys = np.concatenate(
            [each.others * len(logs) + number[id(each.texts)] for each in examples]
        )
        distinct, self.others = np.unique(keys, return_inverse=True)
        self.texts = [logs[key % len(logs)][key // len(logs)] for key in distinct.tolist()]
        self.messages = self.others[self.distances == 0]

    def padded(self, vectors: Tensor) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        """Give each example a row of its pairs' vectors, padded with zeros.

        Returns:
            Shape (examples, most pairs, width), and the index that undoes the padding.
        """
        columns = np.concatenate([np.arange(count) for count in self.counts])
        cells = torch.from_numpy(np.stack([self.rows, columns])).to(vectors.device)
        blank = vectors.new_zeros(len(self.counts), max(self.counts), vectors.shape[1])
        return blank.index_put((cells[0], cells[1]), vectors), (cells[0], cells[1])
