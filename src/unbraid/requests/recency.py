"""Telling which open requests are too recent to call unanswered."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from unbraid.core.clock import elapsed, moments
from unbraid.requests.question import Question

RECENT_MESSAGES = 5000
"""Only a channel's last so many messages can be too recent, and tell how long answers take."""

_WITHOUT_DATES = 100
"""The same for a channel without dates, whose clock repeats itself every day."""

_WITHOUT_TIMES = 20
"""Without times, every request among this many last messages is too recent."""

_SHORTEST_WAIT = 300

Waits = Iterable[tuple[int, int | None]]
"""The position and `wait_seconds` of at least the requests among `RECENT_MESSAGES`."""


class Extent(NamedTuple):
    """How many messages a channel has, and the first and last of their times."""

    length: int = 0
    first: str | None = None
    last: str | None = None

    def extended(self, times: Sequence[str | None]) -> "Extent":
        """Return the extent once messages with these times have been added."""
        known = list(filter(None, times))
        first, last = (known[0], known[-1]) if known else (None, None)
        return Extent(self.length + len(times), self.first or first, last or self.last)


def silences(extents: Sequence[Extent], *, now: float | None = None) -> list[float]:
    """Return the seconds for which each channel is known to have been silent at its end.

    A quiet channel's last message may be long before the export was made, so it is taken to end
    with the latest message of any channel that had started by then.

    Args:
        now: For a live chat, the seconds since 1970.
    """
    starts = np.array([_dated_seconds(each.first) for each in extents])
    lasts = np.array([_dated_seconds(each.last) for each in extents])
    order = np.argsort(starts)
    latest = np.fmax.accumulate(np.append(np.nan if now is None else now, lasts[order]))
    ends = latest[np.searchsorted(starts[order], lasts, side="right")]
    return np.nan_to_num(ends - lasts).clip(0).tolist()


def _dated_seconds(time: str | None) -> float:
    [seconds] = moments([time if time and "T" in time else None])
    return np.nan if seconds is None else seconds


def usual_wait(length: int, waits: Waits) -> int:
    """Return the time within which nine in ten of a channel's recent answers came."""
    start = length - RECENT_MESSAGES
    known = sorted(wait for at, wait in waits if at >= start and wait is not None)
    return max(known[len(known) * 9 // 10] if known else 0, _SHORTEST_WAIT)


class Recency:
    """Judges one channel's open requests.

    Args:
        silence: See `silences`.
        waits: They are read only if they are needed.
        known_wait: The `usual_wait`, if `waits` lacks some of the requests.
    """

    def __init__(
        self, extent: Extent, silence: float, waits: Waits, known_wait: int | None = None
    ) -> None:
        self._extent, self._silence, self._waits = extent, silence, waits
        self._known_wait = known_wait

    @cached_property
    def _usual_wait(self) -> int:
        return self._known_wait or usual_wait(self._extent.length, self._waits)

    def is_too_recent(self, position: int, time: str | None) -> bool:
        """Say whether the chat ends too soon after a request to tell that it goes unanswered."""
        from_end = self._extent.length - position
        if not time:
            return from_end <= _WITHOUT_TIMES
        if from_end > (RECENT_MESSAGES if "T" in time else _WITHOUT_DATES):
            return False
        return elapsed([time, self._extent.last])[-1] + self._silence < self._usual_wait

    def marked(self, position: int, question: Question) -> Question:
        """Return a request with `too_recent` set, if it is."""
        if question.is_open and self.is_too_recent(position, question.time):
            return replace(question, too_recent=True)
        return question
