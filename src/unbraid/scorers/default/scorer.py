"""Running the default model over a channel as its messages arrive."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from unbraid.core.messages import Message
from unbraid.core.process import reuse_large_blocks
from unbraid.core.records import ROLE_FIELDS
from unbraid.core.scores import Floats, Scores, offsets_of
from unbraid.scorers.base import Feed, WindowScorer
from unbraid.scorers.default.features.candidates import CANDIDATES
from unbraid.scorers.default.features.extractor import (
    STEP,
    Arrived,
    Described,
    Extractor,
    FeatureNames,
)
from unbraid.scorers.default.features.lexicon import Lexicon
from unbraid.scorers.default.features.message_arrays import END_OF_CHANNEL
from unbraid.scorers.default.features.scales import WINDOW
from unbraid.scorers.default.network import Judged, Network
from unbraid.scorers.text.mentions import MEMORY

REACH_BACK = 2 * WINDOW + MEMORY + 1
"""A candidate lies within the window, its features look one window further, and the names in
those messages were learned within `MEMORY` before that."""

_STARTS_TOPIC = math.log(0.15 / 0.85)
"""The logit from which a thread is cut. It is low: a missed cut costs more than a false one."""


class DefaultScorer(WindowScorer):
    """Scores spoken messages with the network. A system line or a reaction opens a thread."""

    reach_back = REACH_BACK

    def __init__(
        self,
        lexicon: Lexicon,
        weights: Mapping[str, Floats],
        lookahead: int,
        features: FeatureNames,
    ) -> None:
        self.features, self.has_heads = features, lexicon.meanings is not None
        self.lexicon, self.weights, self.lookahead = lexicon, weights, lookahead
        self._network = Network(weights, lexicon.meanings)
        # With marked replies, threads grow huge, and their mass would draw in every doubtful link.
        self.decoder = "greedy" if self.has_heads else "thread-mass"
        reuse_large_blocks()

    def open(self, *, lookahead: int) -> "_Feed":
        return _Feed(
            Extractor(self.lexicon, self.features),
            self._network,
            self.has_heads,
            min(lookahead, self.lookahead),
        )

    def score_channels(self, channels: Sequence[Sequence[Message]]) -> list[Scores]:
        """Score the channels as one run of messages, since each call to numpy has a fixed cost."""
        joined = [each for messages in channels for each in (*messages, END_OF_CHANNEL)]
        scores, found, start = Scores.join(list(self.score(joined))), [], 0
        for messages in channels:
            found.append(scores.between(start, start + len(messages)).shifted(-start))
            start += len(messages) + 1
        return found

    def resume(self, earlier: Iterable[Message], *, lookahead: int) -> Feed:
        feed = self.open(lookahead=lookahead)
        feed.skip(earlier)
        return feed


class _Feed:
    def __init__(
        self, extractor: Extractor, network: Network, has_heads: bool, lookahead: int
    ) -> None:
        self._has_heads = has_heads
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

    def skip(self, messages: Iterable[Message]) -> None:
        """Take a channel's first messages as context only."""
        remaining, blocks = iter(messages), list[Arrived]()
        while block := list(islice(remaining, WINDOW * 2)):
            self._scored += len(block)
            if arrived := self._extractor.skip(block):
                blocks.append(arrived)
        # Only the last window's messages can be candidates, so the others are not encoded.
        self._first_offer = sum(len(each.tokens.counts) for each in blocks)
        while blocks and sum(map(len, self._offers)) < WINDOW:
            self._offers.insert(0, self._network.encode(blocks.pop())[1])
            self._first_offer -= len(self._offers[0])

    def release(self, stop: int) -> Scores:
        first = self._scored
        count = min(stop - first, len(self._mentions))
        if count <= 0:
            return Scores.empty(first)
        self._scored += count
        mentions, self._mentions = self._mentions[:count], self._mentions[count:]
        described = self._extractor.describe(first + count, self._lookahead)
        shape = count, CANDIDATES
        kept, parents = np.zeros(shape, np.bool_), np.zeros(shape, np.int64)
        links, starts = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
        roles = np.zeros((count, len(ROLE_FIELDS)), np.float32)
        kept[:, 0], parents[:, 0] = True, np.arange(first, first + count)
        if described:
            spoken, judged = described.lines[:, 0] - first, self._judge(described)
            kept[spoken], parents[spoken] = described.numbers >= 0, described.lines
            links[spoken] = judged.links
            if judged.topic_starts is not None and judged.roles is not None:
                starts[spoken] = judged.topic_starts - _STARTS_TOPIC
                roles[spoken] = 0.5 + 0.5 * np.tanh(judged.roles / 2)
        scores = Scores.from_logits(first, offsets_of(kept.sum(axis=1)), parents[kept], links[kept])
        if not self._has_heads:
            return replace(scores, mentions=mentions)
        return replace(scores, mentions=mentions, topic_starts=starts[kept], roles=roles)

    def _judge(self, described: Described) -> Judged:
        own, offers = np.concatenate(self._own), np.concatenate(self._offers)
        count, first_offer = len(described.numbers), self._first_offer
        expired = max(int(described.numbers[-1, 0]) - first_offer + 1 - WINDOW, 0)
        self._own, self._offers = [own[count:]], [offers[expired:]]
        self._first_offer += expired
        return self._network.score(described, own[:count], offers, first_offer)
