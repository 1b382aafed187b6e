import zlib

import numpy as np
import pytest

import unbraid
from unbraid.core.messages import SPOKEN
from unbraid.core.scores import Scores, offsets_of
from unbraid.scorers.base import WindowScorer


class Hashing(WindowScorer):
    """Scores by a hash of all that it may look at, so that any wrong context changes a link."""

    reach_back = 6
    lookahead = 3
    decoder = "thread-mass"

    def open(self, *, lookahead):
        return HashingFeed(lookahead)


class HashingFeed:
    def __init__(self, lookahead):
        self.lookahead, self.done, self.waiting, self.spoken = lookahead, 0, [], []

    def extend(self, messages):
        self.waiting += messages
        return self.release(self.done + len(self.waiting) - self.lookahead)

    def release(self, stop):
        first, rows = self.done, []
        for index in range(first, stop):
            message, *later = self.waiting[index - first : index - first + 1 + self.lookahead]
            context = [(index - at, text) for at, text in self.spoken], [m.text for m in later]
            earlier = [at for at, _ in reversed(self.spoken)] if message.kind in SPOKEN else []
            seed = zlib.crc32(repr((message.text, context)).encode())
            rows.append([(at, (seed >> 4 * k & 15) / 5) for k, at in enumerate([index, *earlier])])
            if message.kind in SPOKEN:
                self.spoken = [*self.spoken, (index, message.text)][-Hashing.reach_back :]
        if not rows:
            return Scores.empty(first)
        del self.waiting[: len(rows)]
        self.done = stop
        parents, logits = zip(*(pair for row in rows for pair in row), strict=True)
        offsets = offsets_of(np.array([len(row) for row in rows]))
        return Scores.from_logits(first, offsets, np.array(parents), np.array(logits, np.float32))


@pytest.fixture(scope="session")
def hashing():
    return unbraid.Model(Hashing(), "hashing")
