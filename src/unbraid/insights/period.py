"""A stretch of a chat's time, as `--since` and `--until` give it."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unbraid.core.clock import moments
from unbraid.core.errors import UnbraidError
from unbraid.insights.arguments import When
from unbraid.readers.times.date_order import Dates
from unbraid.readers.times.timestamps import Stamps

DAY = 86_400
_UNITS = {
    "min mins minute minutes": 60,
    "h hr hrs hour hours": 3600,
    "d day days": DAY,
    "w wk week weeks": 7 * DAY,
    "mo month months": 30 * DAY,
    "y yr year years": 365 * DAY,
}
_SECONDS = {name: seconds for names, seconds in _UNITS.items() for name in names.split()}
_LENGTH = re.compile(r"(\d{1,6}(?:\.\d+)?) *([a-z]+)(?: ago)?")
_ADVICE = "Give a length such as 12h, 7d or 2w, or a date such as 2031-03-24."


class Bound(NamedTuple):
    """One end of a period: seconds since 1970, or seconds back from the log's end."""

    seconds: int
    from_end: bool

    def moment(self, end: float) -> float:
        """Return it in seconds since 1970, given the log's end."""
        return end - self.seconds if self.from_end else self.seconds


def parse_bound(when: When, name: str) -> Bound:
    """Read the bound called `name`. As "until", a date without a time takes in that whole day."""
    if isinstance(when, timedelta):
        return Bound(abs(round(when.total_seconds())), from_end=True)
    text = when.isoformat() if isinstance(when, date) else str(when).strip()
    if length := _LENGTH.fullmatch(text.lower()):
        if length[2] == "m":
            raise UnbraidError(
                f'{name} is "{text}", which could be minutes or months. Write min or mo.'
            )
        if length[2] in _SECONDS:
            return Bound(round(float(length[1]) * _SECONDS[length[2]]), from_end=True)
    readings = {_stamp(text, order) for order in ("dmy", "mdy")} - {None}
    if len(readings) > 1:
        days = " or ".join(sorted(str(reading)[:10] for reading in readings))
        raise UnbraidError(f'{name} is "{text}", which could be {days}. Write it in that form.')
    if not readings:
        raise UnbraidError(f'{name} is "{text}", which is no length of time or date. {_ADVICE}')
    [seconds] = moments(readings)
    assert seconds is not None
    has_clock = re.search(r"\d:\d|\dT\d|\d{9}|\s\d\d?[.h]\d\d(?![.\d])", text)
    return Bound(seconds + DAY * (name == "until" and not has_clock), from_end=False)


def check_order(start: float, stop: float, since: When | None, until: When | None) -> None:
    """Refuse a period that ends before it starts, naming its bounds as they were given."""
    if start >= stop:
        raise UnbraidError(f"since ({since}) is not before until ({until}). Swap or change them.")


def _stamp(text: str, order: str) -> str | None:
    """Return text as an ISO stamp if it holds a date. A short number is not taken for one."""
    with suppress(ValueError):
        stamp = Stamps(Dates(order, fixed=True)).read(text, 0)
        if stamp and "T" in stamp and not re.fullmatch(r"\d{1,7}(?:\.\d*)?", text):
            return stamp
    return None


@dataclass(frozen=True)
class Period:
    """The seconds from `start` up to but not including `stop`. Either may be infinite."""

    start: float = -np.inf
    stop: float = np.inf

    def holds(self, seconds: NDArray[np.float64] | float) -> Any:
        """Say whether each time is inside. A period without bounds holds unknown times too."""
        if self == _ALWAYS:
            return np.full(np.shape(seconds), True)
        return (self.start <= seconds) & (seconds < self.stop)


_ALWAYS = Period()
