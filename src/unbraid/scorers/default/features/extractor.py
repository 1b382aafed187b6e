"""Describing a channel's messages as they arrive, and their candidate parents soon after."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from unbraid.core.messages import Message
from unbraid.core.scores import Floats, Indexes
from unbraid.scorers.default.features.candidates import RULES, allowed, candidates
from unbraid.scorers.default.features.history import History, Mask
from unbraid.scorers.default.features.lexicon import SPECIAL, Lexicon, Tokens
from unbraid.scorers.default.features.lookahead import Lookahead
from unbraid.scorers.default.features.message_arrays import Facts, MessageReader
from unbraid.scorers.default.features.message_features import Features, message_features
from unbraid.scorers.default.features.overlap import Overlap
from unbraid.scorers.default.features.pair_features import Pairs, later_features
from unbraid.scorers.default.features.scales import WINDOW
from unbraid.scorers.default.features.surroundings import surroundings

STEP = 512
"""Messages to hand over at a time: enough to spread numpy's overhead, few enough for the cache."""

MOST_LOOKAHEAD = 100

FeatureNames = Mapping[str, list[str]]
"""The names of the `message`, `later` and `pair` features, in the order of a model's weights,
and of the rules that choose its `candidates`."""


class Arrived(NamedTuple):
    """The spoken messages of a block.

    Attributes:
        features: Shape (message features, messages).
    """

    features: Floats
    tokens: Tokens


class Described(NamedTuple):
    """Spoken messages with their candidate parents, the first of which is the message itself.

    Attributes:
        numbers: Shape (messages, candidates): each one's number among the spoken messages;
            negative where the channel has too few earlier ones.
        lines: The same candidates, by index in the channel.
        allowed: Which of them exist and agree with the export's marks.
        around: See `surroundings`.
        later: Shape (later features, messages).
        pairs: Shape (pair features, messages, candidates).
    """

    numbers: Indexes
    lines: Indexes
    allowed: Mask
    around: Indexes
    later: Floats
    pairs: Floats


class Extractor:
    """Follows one channel. No feature depends on how the messages are cut into blocks.

    Attributes:
        names: The features of each kind that are returned, in order. By default they are all
            that there are, and a kind is listed once it has been worked out.
    """

    def __init__(self, lexicon: Lexicon, names: FeatureNames | None = None) -> None:
        self._reader = MessageReader(lexicon)
        self._overlap = Overlap(lexicon.rarity)
        self._history = History()
        self._waiting = 0
        self.names = dict(names or {})

    def read(self, messages: Sequence[Message]) -> tuple[Arrived | None, list[tuple[str, ...]]]:
        """Take up to `STEP` messages. Return the spoken ones, if any, and everyone's mentions."""
        facts, tokens, mentions = self._reader.read(messages)
        if not len(tokens.counts):
            return None, mentions
        history = self._history
        drop = len(history) - self._waiting - WINDOW
        window = history.extend(
            facts, self._overlap.extend(tokens, Facts(*facts).position), drop=drop
        )
        self._waiting += len(tokens.counts)
        features = self._stacked("message", message_features(history, window, tokens))
        return Arrived(features, tokens), mentions

    def learn_names(self, messages: Sequence[Message]) -> None:
        """Take a channel's first messages, which lie too far back for more than names to count."""
        self._reader.learn_names(messages)

    def skip(self, messages: Sequence[Message]) -> Arrived | None:
        """Take messages as `read` does, which are never to be described."""
        arrived, _ = self.read(messages)
        self._waiting = 0
        return arrived

    def describe(self, stop: int, lookahead: int) -> Described | None:
        """Describe the waiting spoken messages, if any, that come before the index `stop`."""
        history = self._history
        start = len(history) - self._waiting
        count = int(history.facts.line[start:].searchsorted(stop))
        if not count:
            return None
        self._waiting -= count
        window = Lookahead(history, start, start + count, lookahead)
        distances = candidates(window, self.names.get("candidates", RULES))
        rows = window.rows[:, None] - distances
        return Described(
            np.where(distances <= window.positions, rows + history.origin, -1),
            history.facts.line[rows],
            allowed(window, distances),
            surroundings(window),
            self._stacked("later", later_features(window)),
            self._stacked("pair", Pairs(window, distances).features()),
        )

    def _stacked(self, kind: str, features: Features) -> Floats:
        if kind not in self.names:
            self.names[kind] = list(features)
        return np.array([features[name] for name in self.names[kind]], np.float32)


@cache
def feature_names() -> dict[str, list[str]]:
    """Return the names of the message, later and pair features, in their order."""
    extractor = Extractor(Lexicon(SPECIAL, np.ones(len(SPECIAL), np.float32), 0))
    extractor.read([Message("", "")])
    extractor.describe(1, 0)
    return extractor.names | {"candidates": list(RULES)}
