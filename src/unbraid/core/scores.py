"""What every scorer returns and every decoder takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray

Indexes = NDArray[np.int64]
Floats = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Scores:
    """The candidate parents of a run of consecutive messages, and how likely each is.

    Messages are named by their index in the channel. The candidates of message `first + r` are
    `parents[offsets[r]:offsets[r + 1]]`, nearest first; the first is the message itself, which
    means "opens a thread".

    Attributes:
        offsets: Shape (messages + 1,), from 0.
        parents: Shape (pairs,).
        log_probs: Shape (pairs,). Each message's probabilities sum to 1.
        mentions: The speakers that each message addresses, if the scorer looked for them.
        topic_starts: Shape (pairs,), if the scorer finds topics. Above 0 where the message would
            start a new topic, were that candidate its parent. Adding the scorer's `topic_logit`,
            if it has one, gives the log-odds of that.
        roles: Shape (messages, 3), if the scorer has heads for them: the probabilities that each
            message is a request, an answer and a solution. See `Record`.
    """

    first: int
    offsets: Indexes
    parents: Indexes
    log_probs: Floats
    mentions: Sequence[tuple[str, ...]] | None = None
    topic_starts: Floats | None = None
    roles: Floats | None = None

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def counts(self) -> Indexes:
        """How many candidates each message has."""
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def children(self) -> Indexes:
        """The message that each pair belongs to, shape (pairs,)."""
        return np.arange(self.first, self.first + len(self)).repeat(self.counts)

    def row(self, index: int) -> tuple[Indexes, Floats]:
        """Return the candidates of the message at `index`, and their log-probabilities."""
        start, stop = self.offsets[index - self.first : index - self.first + 2]
        return self.parents[start:stop], self.log_probs[start:stop]

    def since(self, index: int) -> "Scores":
        """Return the scores of the messages from `index` on."""
        skipped = min(index - self.first, len(self))
        return self.between(self.first + skipped, self.first + len(self)) if skipped > 0 else self

    def before(self, index: int) -> "Scores":
        """Return the scores of the messages before `index`."""
        return self.between(self.first, min(index, self.first + len(self)))

    def shifted(self, by: int) -> "Scores":
        """Return the scores with every index moved."""
        return replace(self, first=self.first + by, parents=self.parents + by)

    def between(self, start: int, stop: int) -> "Scores":
        """Return the scores of the messages from one index up to another."""
        start, stop = start - self.first, stop - self.first
        pairs = slice(self.offsets[start], self.offsets[stop])
        return Scores(
            self.first + start,
            self.offsets[start : stop + 1] - pairs.start,
            self.parents[pairs],
            self.log_probs[pairs],
            None if self.mentions is None else self.mentions[start:stop],
            None if self.topic_starts is None else self.topic_starts[pairs],
            None if self.roles is None else self.roles[start:stop],
        )

    def best(self) -> Indexes:
        """Return the position in `parents` of each message's likeliest; the nearest on a tie."""
        starts = self.offsets[:-1]
        peak = np.maximum.reduceat(self.log_probs, starts).repeat(self.counts)
        [peaks] = (self.log_probs == peak).nonzero()
        return peaks[peaks.searchsorted(starts)]

    @classmethod
    def from_logits(
        cls, first: int, offsets: Indexes, parents: Indexes, logits: Floats
    ) -> "Scores":
        """Take a softmax over each message's candidates."""
        starts, counts = offsets[:-1], offsets[1:] - offsets[:-1]
        shifted = logits - np.maximum.reduceat(logits, starts).repeat(counts)
        shifted -= np.log(np.add.reduceat(np.exp(shifted), starts)).repeat(counts)
        return cls(first, offsets, parents, shifted.astype(np.float32, copy=False))

    @classmethod
    def from_window(cls, first: int, logits: Floats) -> "Scores":
        """Take a softmax over a fixed window.

        Args:
            logits: Shape (messages, window). Column k is the message k places earlier. Cells of
                -inf outside column 0, and those before the channel's start, are no candidates.
        """
        parents = np.arange(first, first + len(logits))[:, None] - np.arange(logits.shape[1])
        kept = (parents >= 0) & (logits > -np.inf)
        kept[:, 0] = True
        return cls.from_logits(first, offsets_of(kept.sum(axis=1)), parents[kept], logits[kept])

    @classmethod
    def empty(cls, first: int) -> "Scores":
        """Return the scores of no messages."""
        return cls(first, np.zeros(1, np.int64), np.zeros(0, np.int64), np.zeros(0, np.float32), ())

    @classmethod
    def join(cls, blocks: Sequence["Scores"]) -> "Scores":
        """Join blocks that follow one another."""
        if len(blocks) <= 1:
            return blocks[0] if blocks else cls.empty(0)
        found = [block.mentions for block in blocks if block.mentions is not None]
        return cls(
            blocks[0].first,
            offsets_of(np.concatenate([block.counts for block in blocks])),
            np.concatenate([block.parents for block in blocks]),
            np.concatenate([block.log_probs for block in blocks]),
            list(chain.from_iterable(found)) if len(found) == len(blocks) else None,
            _joined([block.topic_starts for block in blocks if len(block)]),
            _joined([block.roles for block in blocks if len(block)]),
        )


def _joined(parts: Sequence[Floats | None]) -> Floats | None:
    present = [part for part in parts if part is not None]
    return np.concatenate(present) if present else None


def offsets_of(counts: Indexes) -> Indexes:
    """Return where each of several runs starts, and where the last ends, from their lengths."""
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets
