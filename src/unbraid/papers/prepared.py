"""A log with the tokens and features that a network needs."""

from collections.abc import Sequence

import numpy as np
import torch

from unbraid.core.messages import Message
from unbraid.papers.batch import Example, Text
from unbraid.papers.features.table import FeatureTable
from unbraid.papers.network import Network
from unbraid.papers.shortlist import Shortlist


class PreparedLog:
    """Makes the examples of the messages from `first` on.

    Attributes:
        parents: Each message's parent, which the masked transformer looks up. Until the caller
            sets it, every message is its own parent.
    """

    def __init__(self, network: Network, messages: Sequence[Message], first: int = 0) -> None:
        self._design = design = network.design
        messages = list(messages)
        start = max(0, first - design.window)
        self._texts: list[Text] = [[]] * len(messages)
        if network.reader:
            self._texts[start:] = network.reader.prepare(messages[start:])
        self._table = None if design.features == "none" else FeatureTable(messages)
        self._shortlist = None
        if design.shortlist:
            self._shortlist = Shortlist(messages, design.shortlist, design.window)
        self.parents = np.arange(len(messages))

    def examples(self, indexes: Sequence[int]) -> list[Example]:
        """Pair each message with itself, its window or shortlist, and any later ones."""
        design = self._design
        if self._shortlist:
            candidates = self._shortlist.candidates(indexes)
        else:
            candidates = [np.arange(at, max(-1, at - design.window), -1) for at in indexes]
        counts = list(map(len, candidates))
        children, parents = np.repeat(indexes, counts), np.concatenate(candidates)
        if self._table is None:
            table = np.zeros((len(parents), 0), np.float32)
        else:
            describe = self._table.time if design.features == "time" else self._table.all
            table = describe(children, parents)
        # Half precision, since training holds the features of a whole corpus.
        halves = torch.from_numpy(table).half().contiguous().numpy()

        examples = []
        rows = zip(indexes, candidates, np.split(halves, np.cumsum(counts)[:-1]), strict=True)
        for index, others, features in rows:
            if later := min(design.future, len(self._texts) - 1 - index):
                others = np.concatenate([np.arange(index + later, index, -1), others])
                features = np.pad(features, [(later, 0), (0, 0)])
            examples.append(Example(index, others, self._texts, features, self.parents))
        return examples
