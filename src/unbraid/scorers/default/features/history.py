"""The latest spoken messages of a channel, as arrays with a row for each."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unbraid.core.scores import Floats, Indexes
from unbraid.scorers.default.features.message_arrays import Facts
from unbraid.scorers.default.features.scales import DISTANCES, WINDOW

Mask = NDArray[np.bool_]

_REAL = (DISTANCES[:, None] >= DISTANCES) & (DISTANCES != 0)
_EACH_BYTE = np.uint64(0x0101010101010101)


def running_counts(masks: Mask) -> NDArray[np.uint8]:
    """Return `masks.cumsum(axis=-1)` for rows of under 256, four times as fast as numpy does."""
    width = masks.shape[-1]
    counts = np.zeros((*masks.shape[:-1], -width // 8 * -8), np.uint8)
    counts[..., :width] = masks
    # Read as one number, eight bytes are each added to all later ones by a single product.
    eights = counts.view("<u8")
    eights *= _EACH_BYTE
    # One sum over all rows is faster than one for each.
    totals = eights >> np.uint64(56)
    earlier = totals.cumsum().reshape(totals.shape) - totals
    earlier -= earlier[..., :1].copy()
    earlier *= _EACH_BYTE
    eights += earlier
    return counts[..., :width]


class Ties(NamedTuple):
    """How each message's speaker stood to others when it was written. People are keys, or 0.

    Attributes:
        previous: The distance to the speaker's previous message; 0 if none is in the window.
        previous_addressee: Whom that message addressed.
        last_addressee: Whom the speaker last addressed.
        last_caller: Who last addressed the speaker.
        other_before: Who else spoke last.
    """

    previous: Indexes
    previous_addressee: Indexes
    last_addressee: Indexes
    last_caller: Indexes
    other_before: Indexes


class History:
    """Rows of spoken messages, oldest first. Blank rows stand before the channel's start.

    Attributes:
        origin: The number, among the channel's spoken messages, of the one in row 0.
        overlap: See `Overlap.extend`.
    """

    def __init__(self) -> None:
        self.origin = -WINDOW
        self._facts = np.zeros((len(Facts._fields), WINDOW), np.int64)
        self._ties = np.zeros((len(Ties._fields), WINDOW), np.int64)
        self.facts, self.ties = Facts(*self._facts), Ties(*self._ties)
        self.overlap: Floats = np.zeros((WINDOW, WINDOW + 1, 2), np.float32)

    def __len__(self) -> int:
        return len(self.overlap)

    def extend(self, facts: Indexes, overlap: Floats, *, drop: int) -> "Window":
        """Forget the first `drop` rows, add new ones, and return the window behind those."""
        self.origin += drop
        size = len(overlap)
        blank = np.zeros((len(self._ties), size), np.int64)
        self._facts = np.concatenate([self._facts[:, drop:], facts], axis=1)
        self._ties = np.concatenate([self._ties[:, drop:], blank], axis=1)
        self.facts, self.ties = Facts(*self._facts), Ties(*self._ties)
        self.overlap = np.concatenate([self.overlap[drop:], overlap])
        window = Window(self.facts, len(self) - size, len(self))
        others = window.real & ~window.own
        distances = np.array([window.own, window.own_calls, window.calls_me, others]).argmax(axis=2)
        rows, found = window.rows - distances, distances > 0
        self._ties[0, -size:] = distances[0]
        self._ties[1:3, -size:] = self.facts.addressee[rows[:2]] * found[:2]
        self._ties[3:, -size:] = self.facts.speaker[rows[2:]] * found[2:]
        return window


class Window:
    """What a run of messages see behind them.

    Matrices have shape (messages, WINDOW + 1). Column d is the message d places earlier, and
    column 0, the message itself, is false in each mask.

    Attributes:
        real: Not before the channel's start.
        own: By the same speaker.
        calls: Addressed to someone. Here column 0 counts too.
        own_calls: By the same speaker, and addressed to someone.
        calls_me: Addressed to the speaker.
    """

    def __init__(self, facts: Facts, start: int, stop: int) -> None:
        self.span = slice(start, stop)
        self.rows = np.arange(start, stop)
        # A key fits four bytes, which are compared twice as fast as eight.
        keys = np.array([facts.speaker, facts.addressee, facts.second_addressee], np.int32)
        self.speakers, self.addressees, seconds = map(self.behind, keys)
        me = keys[0, self.span, None]
        self.positions = facts.position[self.span, None]
        self.real: Mask = _REAL.take(self.positions[:, 0], axis=0, mode="clip")
        self.own: Mask = self.speakers == me
        self.own[:, 0] = False
        self.calls: Mask = self.behind(facts.addressee != 0).copy()
        self.own_calls: Mask = self.own & self.calls
        self.calls_me: Mask = (self.addressees == me) | (seconds == me)

    def back(self, values: Indexes, distances: Sequence[int]) -> Indexes:
        """Return a column of values for each distance, with 0 before the channel's start."""
        return values.take(self.rows[:, None] - distances) * (self.positions >= distances)

    def behind(self, values: NDArray[Any]) -> NDArray[Any]:
        """Lay out an item for each row as a matrix whose rows overlap in memory."""
        # numpy compares several times faster when a row runs forwards in memory.
        backwards, step = values[::-1].copy(), values.itemsize
        shape, offset = (len(self.rows), WINDOW + 1), (len(values) - 1 - self.span.start) * step
        return np.ndarray(shape, values.dtype, backwards, offset, (-step, step))
