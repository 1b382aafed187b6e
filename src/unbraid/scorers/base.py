"""What the pipeline asks of a scorer."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Protocol

from unbraid.core.messages import Message
from unbraid.core.scores import Scores
from unbraid.core.thresholds import STANDARD


class Scorer(Protocol):
    """Says how likely each candidate parent of each message is."""

    def score(self, messages: Sequence[Message], *, first: int = 0) -> Iterator[Scores]:
        """Yield the scores of one channel's `messages[first:]`, in blocks and in order.

        Earlier messages are context: they can be parents, but are not scored.
        """


class Feed(Protocol):
    """One channel being scored as its messages arrive. The first message has index 0."""

    def extend(self, messages: Sequence[Message]) -> Scores:
        """Take more messages, and score those that have now seen their whole lookahead."""

    def release(self, stop: int) -> Scores:
        """Score the waiting messages before index `stop` with what has arrived so far."""


class WindowScorer(ABC):
    """A scorer that looks at a bounded window, and so serves streams and pieces of a log too.

    Attributes:
        reach_back: No score depends on more than this many earlier spoken messages.
        lookahead: How many later messages, of any kind, a score may depend on.
        gains_from_workers: Whether scoring costs more than sending messages to another process.
    """

    reach_back: int
    lookahead: int
    decoder = "greedy"
    thresholds = STANDARD
    gains_from_workers = False

    @abstractmethod
    def open(self, *, lookahead: int) -> Feed:
        """Start on a channel, looking no further ahead than `lookahead`."""

    def score(self, messages: Sequence[Message], *, first: int = 0) -> Iterator[Scores]:
        """Yield the scores of `messages[first:]`, in blocks and in order."""
        feed = self.open(lookahead=self.lookahead)
        for start in range(0, len(messages), BLOCK):
            scores = feed.extend(messages[start : start + BLOCK]).since(first)
            if len(scores):
                yield scores
        if len(scores := feed.release(len(messages)).since(first)):
            yield scores

    def score_channels(self, channels: Sequence[Sequence[Message]]) -> list[Scores]:
        """Return the scores of several whole channels. A scorer may do that faster together."""
        return [Scores.join(list(self.score(messages))) for messages in channels]

    def resume(self, earlier: Iterable[Message], *, lookahead: int) -> Feed:
        """Return a feed that has taken some messages, whose scores are not wanted."""
        feed, count, remaining = self.open(lookahead=lookahead), 0, iter(earlier)
        while block := list(islice(remaining, BLOCK)):
            feed.extend(block)
            count += len(block)
        feed.release(count)
        return feed


BLOCK = 2048
"""Messages handed to a feed at a time."""
