"""The latest messages of a channel, from which a new feed can go on as the old one would."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from heapq import merge
from itertools import chain, repeat

from unbraid.core.messages import SPOKEN, Message
from unbraid.core.scores import Scores
from unbraid.scorers.base import WindowScorer

Numbered = Sequence[tuple[int, Message]]
"""Messages with their indexes, oldest first."""

_UNSPOKEN = 1000
"""How many system lines and reactions are held. Older ones are replaced by blank lines."""

_BLANK = Message("", "", kind="system")


class RecentMessages:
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

    def numbered(self) -> Numbered:
        """Return the messages that still matter. The channel's latest is always among them."""
        is_full = len(self._spoken) == self._spoken.maxlen
        oldest = self._spoken[0][0] if is_full else 0
        return [each for each in merge(self._spoken, self._unspoken) if each[0] >= oldest]

    def replace(self, index: int, message: Message) -> None:
        """Put a changed message in the place of the one that is held at an index, if any."""
        held = self._spoken if message.kind in SPOKEN else self._unspoken
        for place in [place for place, (at, _) in enumerate(held) if at == index]:
            held[place] = index, message

    def held(self) -> Iterator[tuple[int, Message]]:
        """Yield every message that is held, whether or not it still matters."""
        return chain(self._spoken, self._unspoken)

    def restore(self, recent: Numbered) -> None:
        """Take up what `numbered` returned."""
        for index, message in recent:
            self.stop = index
            self.extend([message])


class ResumedFeed:
    """A feed that starts in the middle of a channel, and uses the whole channel's indexes."""

    def __init__(self, scorer: WindowScorer, lookahead: int, recent: Numbered) -> None:
        self._start = recent[0][0] if recent else 0
        self._feed = scorer.resume(_with_gaps_filled(recent, self._start), lookahead=lookahead)

    def extend(self, messages: Sequence[Message]) -> Scores:
        return self._feed.extend(messages).shifted(self._start)

    def release(self, stop: int) -> Scores:
        return self._feed.release(stop - self._start).shifted(self._start)


def _with_gaps_filled(recent: Numbered, expected: int) -> Iterator[Message]:
    for index, message in recent:
        yield from repeat(_BLANK, index - expected)
        yield message
        expected = index + 1
