"""The default model's network, on numpy. `training/network.py` has the same on PyTorch."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from unbraid.core.scores import Floats, Indexes
from unbraid.scorers.default.features.extractor import Arrived, Described
from unbraid.scorers.default.features.lexicon import SPECIAL

HEADS, HEAD_WIDTH = 2, 16
"""The learned dot products between a message and a candidate."""

_TILE = 8


class Sizes(NamedTuple):
    """The widths of a word's vector, of a message's, and of a pair's two hidden layers."""

    word: int
    message: int
    first: int
    second: int

    def shapes(self, words: int, features: Mapping[str, list[str]]) -> dict[str, tuple[int, ...]]:
        """Return the shape of each weight. A matrix is (inputs, outputs)."""
        end = self.first + HEADS * HEAD_WIDTH
        return {
            "rarity": (words,),
            "topics": (words, self.word),
            "words": (words, self.word),
            "message": (len(features["message"]) + 4 * self.word, self.message),
            "message_bias": (self.message,),
            "child": (self.message + len(features["later"]), end),
            "child_bias": (end,),
            "parent": (self.message, end),
            "pair": (len(features["pair"]) + HEADS + 1, self.first),
            "second": (self.first, self.second),
            "rivals": (self.first, self.second),
            "second_bias": (self.second,),
            "link": (self.second,),
        }


class Network:
    """Encodes each message once, then scores it with each of its candidates.

    Every product is a stack of small ones of one shape. BLAS then sums in the same order however
    many messages come at once, so that a stream gives the very numbers that a file does.
    """

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self._weights = weights
        topics = weights["topics"] * weights["rarity"][:, None]
        topics[: len(SPECIAL)] = 0
        self._bags = np.concatenate([weights["words"], topics], axis=1)
        self._first = len(weights["second"])

    def encode(self, arrived: Arrived) -> tuple[Floats, Floats]:
        """Return a row for each message: its own vector, and what it offers as a candidate."""
        weights, (words, _, _, counts) = self._weights, arrived.tokens
        last = counts.cumsum() - 1
        first = last - counts + 1
        bags = np.add.reduceat(self._bags.take(words, axis=0), first)
        width = bags.shape[1] // 2
        bag, topic = bags[:, :width], bags[:, width:]
        bag /= np.sqrt(counts, dtype=np.float32)[:, None]
        topic /= np.maximum(np.sqrt((topic * topic).sum(axis=1, keepdims=True)), 1e-6)
        landmarks = words[np.array([first, np.minimum(first + 1, last), last]).T]
        inputs = arrived.features.T, bag, weights["words"][landmarks].reshape(len(counts), -1)
        own = np.maximum(_product(inputs, weights["message"]) + weights["message_bias"], 0)
        return own, np.concatenate([_product([own], weights["parent"]), topic], axis=1)

    def score(self, described: Described, own: Floats, offers: Floats, rows: Indexes) -> Floats:
        """Return logits, shape (messages, candidates); `rows` are the candidates' in `offers`."""
        weights, first = self._weights, self._first
        child = _product([own, described.later.T], weights["child"]) + weights["child_bias"]
        end = child.shape[1]
        asked = np.zeros((len(rows), HEADS + 1, offers.shape[1] - first), np.float32)
        for head in range(HEADS):
            span = slice(head * HEAD_WIDTH, (head + 1) * HEAD_WIDTH)
            asked[:, head, span] = child[:, first:][:, span]
        asked[:, HEADS, end - first :] = offers[rows[:, 0], end:]
        parents = offers.take(rows, axis=0)
        dots = asked @ parents[:, :, first:].transpose(0, 2, 1)
        pairs = np.concatenate([described.pairs.transpose(1, 0, 2), dots], axis=1)
        hidden = np.ascontiguousarray(pairs).transpose(0, 2, 1) @ weights["pair"]
        hidden += parents[:, :, :first]
        hidden += child[:, None, :first]
        np.maximum(hidden, 0, out=hidden)
        if described.numbers[0, -1] < 0:
            hidden[described.numbers < 0] = 0
        # Each candidate is judged beside the strongest signs that any of its rivals shows.
        rivals = _product([hidden.max(axis=1)], weights["rivals"]) + weights["second_bias"]
        hidden = hidden @ weights["second"]
        hidden += rivals[:, None]
        return np.maximum(hidden, 0, out=hidden) @ weights["link"]


def _product(parts: Sequence[Floats], matrix: Floats) -> Floats:
    """Multiply the parts, side by side, by a matrix, `_TILE` rows at a time."""
    size = len(parts[0])
    rows = np.zeros((-size // _TILE * -_TILE, len(matrix)), np.float32)
    np.concatenate(parts, axis=1, out=rows[:size])
    return (rows.reshape(-1, _TILE, len(matrix)) @ matrix).reshape(len(rows), -1)[:size]
