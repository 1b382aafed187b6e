"""The latest messages of a channel: enough to bring a fresh feed to where the channel stands."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from heapq import merge
from itertools import islice, repeat

from unbraid.core.messages import SPOKEN, Message
from unbraid.core.scores import Scores
from unbraid.scorers.base import BLOCK, Feed, WindowScorer

Held = list[tuple[int, Message]]
"""Messages with their indexes, oldest first."""

_UNSPOKEN = 1000
"""How many system lines and reactions are held. Older ones count only as lines between others."""

_BLANK = Message("", "", kind="system")


class Tail:
    """Holds a channel's last `reach_back` spoken messages, however many other lines there are.

    Attributes:
        stop: The index of the channel's next message.
    """

    def __init__(self, reach_back: int) -> None:
        self.stop = 0
        self._spoken: deque[tuple[int, Message]] = deque(maxlen=max(reach_back, 1))
        self._unspoken: deque[tuple[int, Message]] = deque(maxlen=_UNSPOKEN)

    def extend(self, messages: Iterable[Message]) -> None:
        """Take the channel's next messages."""
        for index, message in enumerate(messages, self.stop):
            (self._spoken if message.kind in SPOKEN else self._unspoken).append((index, message))
            self.stop = index + 1

    def held(self) -> Held:
        """Return the messages that still matter. The channel's latest is always among them."""
        is_full = len(self._spoken) == self._spoken.maxlen
        oldest = self._spoken[0][0] if is_full else 0
        return [each for each in merge(self._spoken, self._unspoken) if each[0] >= oldest]

    def restore(self, held: Held) -> None:
        """Take up what `held` returned."""
        for index, message in held:
            self.stop = index
            self.extend([message])


class ResumedFeed:
    """A feed that takes up a channel after a tail, and names messages by the channel's indexes."""

    def __init__(self, fresh: Feed, held: Held) -> None:
        self._feed = fresh
        self._start = held[0][0] if held else 0
        lines, count = _with_gaps_filled(held, self._start), 0
        while block := list(islice(lines, BLOCK)):
            fresh.extend(block)
            count += len(block)
        fresh.release(count)

    def extend(self, messages: Sequence[Message]) -> Scores:
        return self._shifted(self._feed.extend(messages))

    def release(self, stop: int) -> Scores:
        return self._shifted(self._feed.release(stop - self._start))

    def _shifted(self, scores: Scores) -> Scores:
        first, parents = scores.first + self._start, scores.parents + self._start
        return Scores(first, scores.offsets, parents, scores.log_probs, scores.mentions)


def score_piece(
    scorer: WindowScorer, before: Held, messages: Sequence[Message], stop: int
) -> Scores:
    """Score the messages that follow a tail, up to the index `stop`. The rest are lookahead."""
    feed = ResumedFeed(scorer.open(lookahead=scorer.lookahead), before)
    blocks = [feed.extend(messages[at : at + BLOCK]) for at in range(0, len(messages), BLOCK)]
    blocks.append(feed.release(stop))
    return Scores.join([block for block in blocks if len(block)])


def _with_gaps_filled(held: Held, expected: int) -> Iterator[Message]:
    for index, message in held:
        yield from repeat(_BLANK, index - expected)
        yield message
        expected = index + 1
