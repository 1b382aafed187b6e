"""The default network's sizes and weights, which its numpy and PyTorch forms share."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from unbraid.scorers.default.features.extractor import FeatureNames
from unbraid.scorers.default.features.surroundings import NEAR, PARTNERS

__all__ = ["BARRED", "DOTS", "DOT_WIDTH", "NEAR", "OUTPUTS", "Sizes"]

DOTS, DOT_WIDTH = 2, 16
"""The learned dot products between a message and a candidate."""

OUTPUTS = ("topic_start", "request", "answer", "solution")

BARRED = -60.0
"""The logit of a candidate that the export's marks rule out."""


class Sizes(NamedTuple):
    """The network's widths. The last five are 0 in a model that gives only links.

    Attributes:
        word: Of a token's vector.
        message: Of a message's vector.
        first: Of a pair's first hidden layer; `second` is the next.
        meaning: Of a frozen multilingual vector.
        subject: Of the projection of those that says what a message is about.
        phrase: How many filters run over each three tokens.
        summary: Of what a message's neighbours see of it.
        head: Of the hidden layer under `OUTPUTS`.
    """

    word: int
    message: int
    first: int
    second: int
    meaning: int = 0
    subject: int = 0
    phrase: int = 0
    summary: int = 0
    head: int = 0

    @classmethod
    def of(cls, weights: Mapping[str, Any]) -> "Sizes":
        """Return the widths that some weights have."""
        word = weights["words"].shape[1]
        sizes = cls(word, len(weights["parent"]), *weights["second"].shape)
        if "head" not in weights:
            return sizes
        meaning, projected = weights["meaning"].shape
        rest = (weights[name].shape[1] for name in ("phrase", "summary", "head"))
        return cls(*sizes[:4], meaning, projected - word, *rest)

    def shapes(self, words: int, features: FeatureNames) -> dict[str, tuple[int, ...]]:
        """Return the shape of each weight. A matrix is (inputs, outputs)."""
        end = self.first + DOTS * DOT_WIDTH
        child = self.message + len(features["later"])
        child += len(PARTNERS) * self.summary + 3 if self.head else 0
        links = {
            "rarity": (words,),
            "topics": (words, self.word),
            "words": (words, self.word),
            "message": (len(features["message"]) + 4 * self.word + self.phrase, self.message),
            "message_bias": (self.message,),
            "child": (child, end),
            "child_bias": (end,),
            "parent": (self.message, end),
            "pair": (len(features["pair"]) + DOTS + (2 if self.head else 1), self.first),
            "second": (self.first, self.second),
            "rivals": (self.first, self.second),
            "second_bias": (self.second,),
            "link": (self.second,),
        }
        heads = {
            "meaning": (self.meaning, self.word + self.subject),
            "phrase": (3 * self.word, self.phrase),
            "summary": (self.message, self.summary),
            "head": (child + 2 * self.first + 1, self.head),
            "head_bias": (self.head,),
            "outputs": (self.head, len(OUTPUTS)),
            "outputs_bias": (len(OUTPUTS),),
            "topic_start": (self.second,),
        }
        return links | heads if self.head else links
