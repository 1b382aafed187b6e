"""The latest spoken messages of a channel, as arrays with a row for each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unbraid.core.scores import Floats, Indexes
from unbraid.scorers.default.features.message_arrays import Facts
from unbraid.scorers.default.features.scales import DISTANCES, WINDOW

Mask = NDArray[np.bool_]

_EACH_BYTE = np.uint64(0x0101010101010101)


def running_counts(masks: Mask) -> NDArray[np.uint8]:
    """Return `masks.cumsum(axis=-1)` for rows of under 256, four times as fast as numpy does."""
    width = masks.shape[-1]
    counts = np.zeros((*masks.shape[:-1], -width // 8 * -8), np.uint8)
    counts[..., :width] = masks
    # Read as one number, eight bytes are each added to all later ones by a single product.
    eights = counts.view("<u8")
    eights *= _EACH_BYTE
    eights[..., 1:] += (eights[..., :-1] >> np.uint64(56)).cumsum(axis=-1) * _EACH_BYTE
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
        own_calls: By the same speaker, and addressed to someone.
        calls_me: Addressed to the speaker.
    """

    def __init__(self, facts: Facts, start: int, stop: int) -> None:
        self.span = slice(start, stop)
        self.rows = np.arange(start, stop)
        self.speakers = self.behind(facts.speaker)
        self.addressees = self.behind(facts.addressee)
        me = self.speakers[:, :1]
        self.positions = facts.position[self.span, None]
        self.real: Mask = self.positions >= DISTANCES
        self.own: Mask = self.speakers == me
        self.real[:, 0] = self.own[:, 0] = False
        self.own_calls: Mask = self.own & (self.addressees != 0)
        self.calls_me: Mask = (self.addressees == me) | (self.behind(facts.second_addressee) == me)

    def back(self, values: Indexes, distances: Sequence[int]) -> Indexes:
        """Return a column of values for each distance, with 0 before the channel's start."""
        return self.behind(values)[:, distances] * (self.positions >= distances)

    def behind(self, values: Indexes) -> Indexes:
        """Lay out an item for each row as a matrix whose rows overlap in memory."""
        # numpy compares several times faster when a row runs forwards in memory.
        backwards, step = values[::-1].copy(), values.itemsize
        shape, offset = (len(self.rows), WINDOW + 1), (len(values) - 1 - self.span.start) * step
        return np.ndarray(shape, values.dtype, backwards, offset, (-step, step))
