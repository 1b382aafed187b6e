"""Running the default model over a channel as its messages arrive."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from unbraid.core.messages import Message
from unbraid.core.process import reuse_large_blocks
from unbraid.core.scores import Floats, Scores, offsets_of
from unbraid.scorers.base import Feed, WindowScorer
from unbraid.scorers.default.features.extractor import STEP, Described, Extractor, FeatureNames
from unbraid.scorers.default.features.lexicon import Lexicon
from unbraid.scorers.default.features.scales import WINDOW
from unbraid.scorers.default.network import Network
from unbraid.scorers.text.mentions import MEMORY

REACH_BACK = 2 * WINDOW + MEMORY + 1
"""A candidate lies within the window, its features look one window further, and the names in
those messages were learned within `MEMORY` before that."""


class DefaultScorer(WindowScorer):
    """Scores spoken messages with the network. A system line or a reaction opens a thread."""

    reach_back = REACH_BACK
    decoder = "thread-mass"

    def __init__(
        self,
        lexicon: Lexicon,
        weights: Mapping[str, Floats],
        lookahead: int,
        features: FeatureNames,
    ) -> None:
        self.features = features
        self.lexicon, self.weights, self.lookahead = lexicon, weights, lookahead
        self._network = Network(weights)
        reuse_large_blocks()

    def open(self, *, lookahead: int) -> Feed:
        return _Feed(
            Extractor(self.lexicon, self.features), self._network, min(lookahead, self.lookahead)
        )


class _Feed:
    def __init__(self, extractor: Extractor, network: Network, lookahead: int) -> None:
        self._extractor, self._network, self._lookahead = extractor, network, lookahead
        self._scored = 0
        self._mentions: list[tuple[str, ...]] = []
        # Rows of encoded messages: `_own` of those that wait, `_offers` of the window before too.
        self._own: list[Floats] = []
        self._offers: list[Floats] = []
        self._first_offer = 0

    def extend(self, messages: Sequence[Message]) -> Scores:
        blocks = []
        for start in range(0, len(messages), STEP):
            arrived, mentions = self._extractor.read(messages[start : start + STEP])
            self._mentions += mentions
            if arrived:
                own, offers = self._network.encode(arrived)
                self._own.append(own)
                self._offers.append(offers)
            blocks.append(self.release(self._scored + len(self._mentions) - self._lookahead))
        return Scores.join(blocks) if blocks else Scores.empty(self._scored)

    def release(self, stop: int) -> Scores:
        first = self._scored
        count = min(stop - first, len(self._mentions))
        if count <= 0:
            return Scores.empty(first)
        self._scored += count
        mentions, self._mentions = self._mentions[:count], self._mentions[count:]
        lines = np.arange(first, first + count)
        described = self._extractor.describe(first + count, self._lookahead)
        if described is None:
            return Scores(first, np.arange(count + 1), lines, np.zeros(count, np.float32), mentions)
        real, spoken = described.numbers >= 0, described.lines[:, 0] - first
        kept = np.zeros((count, real.shape[1]), np.bool_)
        parents, logits = np.zeros(kept.shape, np.int64), np.zeros(kept.shape, np.float32)
        kept[:, 0], parents[:, 0] = True, lines
        kept[spoken], parents[spoken] = real, described.lines
        logits[spoken] = self._logits(described)
        scores = Scores.from_logits(
            first, offsets_of(kept.sum(axis=1)), parents[kept], logits[kept]
        )
        return replace(scores, mentions=mentions)

    def _logits(self, described: Described) -> Floats:
        own, offers = np.concatenate(self._own), np.concatenate(self._offers)
        count = len(described.numbers)
        rows = np.maximum(described.numbers - self._first_offer, 0)
        expired = max(int(rows[-1, 0]) + 1 - WINDOW, 0)
        self._own, self._offers = [own[count:]], [offers[expired:]]
        self._first_offer += expired
        return self._network.score(described, own[:count], offers, rows)
