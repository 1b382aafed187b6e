"""What a run of messages see once their lookahead has arrived."""

import numpy as np
from numpy.typing import NDArray

from unbraid.core.scores import Indexes
from unbraid.scorers.default.features.history import History, Mask, Window

_NEVER = 30_000


class Lookahead(Window):
    """Adds the later messages, and tables that say who did what next and last.

    Attributes:
        horizon: The last row that each message may see.
        ahead: Column d is the row d places later; past the horizon, the message's own.
        person: A number below `people` for each row's speaker.
        next_spoke: For each row, the next row by the same speaker; huge if there is none.
        next_called: The next row in which that speaker addresses someone.
        next_was_called: The next row that addresses that speaker.
        latest: Which cells of a matrix are their speaker's latest message.
        ordinal: For each row, how many rows its speaker has up to it.
    """

    def __init__(self, history: History, start: int, stop: int, lookahead: int) -> None:
        facts = history.facts
        super().__init__(facts, start, stop)
        self.history = history
        in_sight = facts.line.searchsorted(facts.line[start:stop] + lookahead, "right")
        in_channel = facts.channel.searchsorted(facts.channel[start:stop], "right")
        self.horizon = np.minimum(in_sight, in_channel) - 1
        later = self.rows[:, None] + np.arange(lookahead + 1)
        self.visible: Mask = later <= self.horizon[:, None]
        self.ahead = np.where(self.visible, later, self.rows[:, None])
        self.visible[:, 0] = False

        # The table has a column for each speaker, and a last one for everybody else.
        keys, self.person = np.unique(facts.speaker, return_inverse=True)
        self.people = len(keys) + 1
        named = np.array([facts.addressee, facts.second_addressee])
        column = keys.searchsorted(named)
        column[(keys.take(column, mode="clip") != named) | (named == 0)] = len(keys)
        self.addressed: Indexes = column
        every = np.arange(len(history))
        spoke = np.zeros((len(history), self.people), np.int16)
        spoke[every, self.person] = 1
        self.spoken_so_far: NDArray[np.int16] = spoke.cumsum(axis=0, dtype=np.int16)
        self.ordinal = self.spoken_so_far[every, self.person]
        upcoming = np.full((len(history) + 1, self.people), _NEVER, np.int16)
        upcoming[every, self.person] = every
        self.upcoming = np.minimum.accumulate(upcoming[::-1], axis=0)[-2::-1]
        self.next_spoke = self.upcoming[every, self.person].astype(np.int64)
        calls = facts.addressee.nonzero()[0]
        self.next_called = self._next(self.person[calls], calls)
        self.next_was_called = self._next(column, every)
        rows = self.rows.astype(np.int16)[:, None]
        self.latest: Mask = self.behind(self.next_spoke.astype(np.int16)) >= rows

    def _next(self, people: Indexes, rows: Indexes) -> Indexes:
        """Return for each row the first later one of `rows` at which `people` has its speaker."""
        events = np.sort(np.append(people << 16 | rows, self.people << 16))
        own = self.person << 16
        found = events[events.searchsorted(own | np.arange(len(own)), "right")] - own
        return np.minimum(found, _NEVER)
