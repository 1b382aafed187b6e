"""The time between messages, whatever kind of stamp they carry."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, time

_DAY = 86_400
_HALF_DAY = _DAY // 2
_JITTER = 600
"""A dateless stamp that runs back by less than this is out of order, not half a day later."""

_LONGEST_SILENCE = 30 * _DAY

_EPOCH = datetime(1970, 1, 1)
_UTC_EPOCH = _EPOCH.replace(tzinfo=UTC)


class Clock:
    """Follows the stamps of one channel. No gap is negative."""

    def __init__(self, *, resolution: int = 1) -> None:
        """Round each stamp down to a multiple of `resolution` seconds."""
        self._resolution = resolution
        self._stamp: str | None = None
        self._last: tuple[int, bool] | None = None

    def gap(self, stamp: str | None) -> int | None:
        """Return the seconds since the stamp before: 0 if there was none, None if this is none."""
        if stamp == self._stamp:
            return None if self._last is None else 0
        self._stamp, before = stamp, self._last
        self._last = self._read(stamp) if stamp else None
        if self._last is None:
            return None
        now, dated = self._last
        if before is None or before[1] != dated:
            return 0
        gap = now - before[0]
        if gap >= 0:
            return gap
        if dated or gap > -_JITTER:
            return 0
        # A clock that never showed 13:00 may have only twelve hours: 12:59, then 01:00.
        twelve_hours = before[0] < _HALF_DAY + 3600 and now >= 3600
        return gap + (_HALF_DAY if twelve_hours else _DAY)

    def _read(self, stamp: str) -> tuple[int, bool] | None:
        dated = stamp[2:3] != ":"
        try:
            if dated:
                moment = datetime.fromisoformat(stamp)
                since = moment - (_UTC_EPOCH if moment.tzinfo else _EPOCH)
                seconds = since.days * _DAY + since.seconds
            else:
                clock = time.fromisoformat(stamp)
                seconds = clock.hour * 3600 + clock.minute * 60 + clock.second
        except ValueError:
            return None
        return seconds - seconds % self._resolution, dated


def start_of_future() -> float:
    """Return the seconds since 1970 that no time zone has reached yet."""
    return datetime.now(UTC).timestamp() + _DAY


def are_mistyped(first_future: float, last_past: float) -> bool:
    """Say whether a chat's times in the future lie so far from the rest that the year is wrong."""
    return first_future - last_past > _LONGEST_SILENCE


def elapsed(stamps: Iterable[str | None]) -> list[int]:
    """Return the seconds since the first stamp. A message without one has the time before it."""
    clock, total, times = Clock(), 0, []
    for stamp in stamps:
        if stamp:
            total += clock.gap(stamp) or 0
        times.append(total)
    return times


def moments(stamps: Iterable[str | None]) -> Iterator[int | None]:
    """Yield each stamp as seconds since 1970, or since the first midnight if it has no date."""
    clock, total = Clock(), None
    for stamp in stamps:
        gap = clock.gap(stamp) if stamp else None
        if gap is None or clock._last is None:
            yield None
            continue
        now, dated = clock._last
        if not dated:
            # The gaps tell how many half days have passed, and the stamp tells the rest.
            expected = now if total is None else total + gap
            now = total = now + round((expected - now) / _HALF_DAY) * _HALF_DAY
        yield now
