"""The baselines that need no training: `previous` and `time-gap`."""

import math
from collections.abc import Sequence

import numpy as np

from unbraid.core.clock import Clock
from unbraid.core.errors import ModelError
from unbraid.core.messages import SPOKEN, Message
from unbraid.core.scores import Scores, offsets_of
from unbraid.scorers.base import Feed, WindowScorer

GAP_MINUTES = 60
"""The gap that is best on the Gitter training rooms."""


class TimeGap(WindowScorer):
    """Links each spoken message to the one before it, unless a long silence lies between."""

    reach_back = 1
    lookahead = 0

    def __init__(self, minutes: float) -> None:
        self._seconds = minutes * 60

    @classmethod
    def from_name(cls, name: str) -> "TimeGap":
        """Read `time-gap` or `time-gap:MINUTES`."""
        try:
            minutes = float(name.partition(":")[2] or GAP_MINUTES)
        except ValueError:
            minutes = math.nan
        if not minutes >= 0:
            raise ModelError(f"{name}: the gap must be a number of minutes, as in time-gap:30.")
        return cls(minutes)

    def open(self, *, lookahead: int) -> Feed:
        return _GapFeed(self._seconds)


class _GapFeed:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._clock = Clock()
        self._count = 0
        self._previous: int | None = None

    def extend(self, messages: Sequence[Message]) -> Scores:
        first = self._count
        self._count += len(messages)
        chosen = list(range(first, self._count))
        for index, message in enumerate(messages, first):
            if message.kind in SPOKEN:
                silence = self._clock.gap(message.time) or 0
                if self._previous is not None and silence <= self._seconds:
                    chosen[index - first] = self._previous
                self._previous = index
        return certain(first, chosen)

    def release(self, stop: int) -> Scores:
        return Scores.empty(self._count)


def certain(first: int, chosen: Sequence[int]) -> Scores:
    """Return the scores of a rule that names one parent for each message from `first` on."""
    own = np.arange(first, first + len(chosen))
    pairs = np.stack([own, np.array(chosen, np.int64)], axis=1)
    replies = pairs[:, 1] != own
    kept = np.stack([np.ones_like(replies), replies], axis=1)
    log_probs = np.zeros(pairs.shape, np.float32)
    log_probs[replies, 0] = _NEVER
    return Scores(first, offsets_of(1 + replies), pairs[kept], log_probs[kept])


_NEVER = -30.0
"""The log of a probability that rounds to 0. It is not -inf, which could turn sums into NaN."""
