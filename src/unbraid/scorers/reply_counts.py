"""Estimating how many replies each message receives, for the matching decoder (Findings 5.3.3)."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from unbraid.core.messages import Message
from unbraid.core.scores import Floats, Indexes, Scores
from unbraid.scorers.folder import save_model

Counter = Callable[[Scores, Sequence[Message]], Indexes]
"""Estimates the number of replies to each message of a channel, up to the last scored one."""

_Finite = Annotated[float, msgspec.Meta(ge=-sys.float_info.max, le=sys.float_info.max)]


class Rule(msgspec.Struct, frozen=True):
    """Estimates a count as `alpha * S + beta`, rounded, where S is what `received` returns."""

    alpha: _Finite
    beta: _Finite

    def __call__(self, scores: Scores, messages: Sequence[Message] = ()) -> Indexes:
        return rounded(self.alpha * received(scores) + self.beta)

    def save(self, folder: Path) -> None:
        save_model(folder, "count-rule", msgspec.structs.asdict(self), {})


PAPER_RULE = Rule(alpha=1.3, beta=0.2)
"""The rule with the values that the paper found best."""


def received(scores: Scores) -> NDArray[np.floating[Any]]:
    """Return the sum of the probabilities that each message is a parent, its own included."""
    sums = np.bincount(scores.parents, np.exp(scores.log_probs), scores.first + len(scores))
    return sums.astype(np.float64)


def count_features(scores: Scores, window: int) -> Floats:
    """Return the probabilities with which each message is chosen as a parent.

    The shape is (messages, window + 1). Column k is the probability that the message k places
    later chooses it. The last column is the sum over all messages, those beyond the window too.
    """
    table = np.zeros((scores.first + len(scores), window + 1), np.float32)
    distances = scores.children - scores.parents
    near = distances < window
    table[scores.parents[near], distances[near]] = np.exp(scores.log_probs[near])
    table[:, window] = received(scores)
    return table


def rounded(estimates: NDArray[np.floating[Any]]) -> Indexes:
    """Return the nearest counts. Halves go up, and nothing is below 0."""
    return np.floor(estimates + 0.5).clip(0, 2**31).astype(np.int64)
