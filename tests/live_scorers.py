"""Scorers for live chat whose every choice a test can foresee, or would notice."""

import zlib
from dataclasses import replace

import numpy as np

from unbraid.core.messages import SPOKEN
from unbraid.core.scores import Scores, offsets_of
from unbraid.scorers.base import WindowScorer
from unbraid.scorers.rules import certain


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
            context = [(index - at, seen) for at, seen in self.spoken], [m.text for m in later]
            earlier = [at for at, _ in reversed(self.spoken)] if message.kind in SPOKEN else []
            seed = zlib.crc32(repr((message.text, context)).encode())
            rows.append([(at, (seed >> 4 * k & 15) / 5) for k, at in enumerate([index, *earlier])])
            if message.kind in SPOKEN:
                self.spoken = [*self.spoken, (index, (message.text, message.reply_to))][
                    -Hashing.reach_back :
                ]
        if not rows:
            return Scores.empty(first)
        del self.waiting[: len(rows)]
        self.done = stop
        parents, logits = zip(*(pair for row in rows for pair in row), strict=True)
        offsets = offsets_of(np.array([len(row) for row in rows]))
        return Scores.from_logits(first, offsets, np.array(parents), np.array(logits, np.float32))


class HashingWithHeads(Hashing):
    """Its topics and roles follow from its scores, so they too change with any wrong context."""

    # This makes a cut doubtful, so that many messages may answer in another topic.
    topic_logit = -4.0

    def open(self, *, lookahead):
        return HashingFeedWithHeads(lookahead)


class HashingFeedWithHeads(HashingFeed):
    def release(self, stop):
        scores = super().release(stop)
        noise = scores.log_probs * 97 % 1
        roles = noise[scores.offsets[:-1], None] * np.float32([3, 5, 7]) % 1
        return replace(scores, topic_starts=noise - 0.8, roles=roles)


class ByWords(WindowScorer):
    """Only marks make links. A "?" makes a request, "try" an answer and "works" a solution."""

    reach_back = 5
    lookahead = 0

    def open(self, *, lookahead):
        return ByWordsFeed()


class ByWordsFeed:
    count = 0

    def extend(self, messages):
        first, self.count = self.count, self.count + len(messages)
        roles = [[0.9 * (word in m.text) for word in ("?", "try", "works")] for m in messages]
        scores = certain(first, range(first, self.count))
        return replace(scores, roles=np.float32(roles).reshape(-1, 3))

    def release(self, stop):
        return Scores.empty(self.count)


def said(id_, speaker, text, reply_to=None, **more):
    """Return a message as a bot would send it."""
    return {"id": id_, "speaker": speaker, "text": text, "reply_to": reply_to, **more}
