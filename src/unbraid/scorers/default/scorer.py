"""Running the default model over a channel as its messages arrive."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from unbraid.core.messages import SPOKEN, Message
from unbraid.core.process import raise_mmap_threshold
from unbraid.core.records import ROLE_FIELDS
from unbraid.core.scores import Floats, Scores, offsets_of
from unbraid.core.thresholds import STANDARD, Thresholds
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
from unbraid.scorers.default.network import Logits, Network
from unbraid.scorers.text.mentions import MEMORY

_READ_BACK = 2 * WINDOW + 1
REACH_BACK = _READ_BACK + MEMORY
"""How far back the features read. A candidate lies within the window, its features look one window
further, and the names in those messages were learned within `MEMORY` before that."""


class Decoding(NamedTuple):
    """How a model's outputs are used. The defaults are those of a newly trained model.

    Attributes:
        decoder: With marked replies threads grow huge, and `thread-mass` would draw every doubtful
            link into them. It suits only a model that has not learned from marks.
        topic_threshold: A thread is cut where a new topic is this likely. It is low, because a
            missed cut costs more than a false one.
    """

    decoder: str = "greedy"
    topic_threshold: float = 0.2
    thresholds: Thresholds = STANDARD
    reach_back: int = REACH_BACK


class DefaultScorer(WindowScorer):
    """Scores spoken messages with the network. A system line or a reaction opens a thread."""

    gains_from_workers = True

    def __init__(
        self,
        lexicon: Lexicon,
        weights: Mapping[str, Floats],
        lookahead: int,
        features: FeatureNames,
        decoding: Decoding,
    ) -> None:
        self.lexicon, self.weights, self.lookahead = lexicon, weights, lookahead
        self.features, self.decoding = features, decoding
        self.decoder, _, self.thresholds, self.reach_back = decoding
        self.topic_logit = math.log(decoding.topic_threshold / (1 - decoding.topic_threshold))
        self._network = Network(weights, lexicon.meanings)
        raise_mmap_threshold()

    def open(self, *, lookahead: int) -> "_Feed":
        return _Feed(
            Extractor(self.lexicon, self.features),
            self._network,
            self.topic_logit,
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
        self, extractor: Extractor, network: Network, topic_logit: float, lookahead: int
    ) -> None:
        self._topic_logit = topic_logit
        self._extractor, self._network, self._lookahead = extractor, network, lookahead
        self._scored = 0
        self._mentions: list[tuple[str, ...]] = []
        # `_own` holds the messages that wait, and `_parent_rows` the window before them too.
        self._own: list[Floats] = []
        self._parent_rows: list[Floats] = []
        self._first_row = 0

    def extend(self, messages: Sequence[Message]) -> Scores:
        blocks = []
        for start in range(0, len(messages), STEP):
            arrived, mentions = self._extractor.read(messages[start : start + STEP])
            self._mentions += mentions
            if arrived:
                own, parent_rows = self._network.encode(arrived)
                self._own.append(own)
                self._parent_rows.append(parent_rows)
            blocks.append(self.release(self._scored + len(self._mentions) - self._lookahead))
        return Scores.join(blocks) if blocks else Scores.empty(self._scored)

    def skip(self, messages: Iterable[Message]) -> None:
        """Take a channel's first messages as context only."""
        earlier = list(messages)
        spoken = [at for at, message in enumerate(earlier) if message.kind in SPOKEN]
        self._scored = spoken[-_READ_BACK] if len(spoken) > _READ_BACK else 0
        self._extractor.learn_names(earlier[: self._scored])
        remaining, blocks = islice(earlier, self._scored, None), list[Arrived]()
        while block := list(islice(remaining, _READ_BACK)):
            self._scored += len(block)
            if arrived := self._extractor.skip(block):
                blocks.append(arrived)
        # Only the last window's messages can be candidates, so the others are not encoded.
        self._first_row = sum(len(each.tokens.counts) for each in blocks)
        while blocks and sum(map(len, self._parent_rows)) < WINDOW:
            self._parent_rows.insert(0, self._network.encode(blocks.pop())[1])
            self._first_row -= len(self._parent_rows[0])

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
            spoken, logits = described.lines[:, 0] - first, self._logits(described)
            kept[spoken], parents[spoken] = described.numbers >= 0, described.lines
            links[spoken] = logits.links
            if logits.topic_starts is not None and logits.roles is not None:
                starts[spoken] = logits.topic_starts - self._topic_logit
                roles[spoken] = 0.5 + 0.5 * np.tanh(logits.roles / 2)
        scores = Scores.from_logits(first, offsets_of(kept.sum(axis=1)), parents[kept], links[kept])
        if not self._network.has_heads:
            return replace(scores, mentions=mentions)
        return replace(scores, mentions=mentions, topic_starts=starts[kept], roles=roles)

    def _logits(self, described: Described) -> Logits:
        own, parent_rows = np.concatenate(self._own), np.concatenate(self._parent_rows)
        count, first_row = len(described.numbers), self._first_row
        expired = max(int(described.numbers[-1, 0]) - first_row + 1 - WINDOW, 0)
        self._own, self._parent_rows = [own[count:]], [parent_rows[expired:]]
        self._first_row += expired
        return self._network.score(described, own[:count], parent_rows, first_row)
