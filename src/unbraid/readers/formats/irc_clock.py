"""Dating the lines of an IRC log, whose stamps often show only the time of day."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from unbraid.readers.times.months import month_of

_SETBACK = 3_660
"""Seconds that a clock can be put back by, as daylight saving ends, without a new day."""

_MARKED_ISO_DAY = re.compile(r"\b\d{4}-\d\d-\d\d\b")
_MARKED_DAY = re.compile(r"\b(\w{2,12})\.? +(\d\d?),? (?:[\d:]{8} )?(\d{4})")
_MARKED_DAY_FIRST = re.compile(r"\b(\d\d?)\.? (\w{2,12})\.? (\d{4})")


@dataclass
class IrcClock:
    """Follows midnight, and the noon of a 12-hour clock that has no am or pm.

    Attributes:
        day: The date of the latest line, if the log or its name gives one.
        last: The latest time of day as written.
        shifted: Whether twelve hours have to be added to what is written.
        full_day: Whether an hour has been seen that a 12-hour clock lacks.
    """

    day: str | None = None
    last: str = ""
    shifted: bool = False
    full_day: bool = False

    def time(self, clock: str) -> str:
        """Return the time of the next line, which shows `HH:MM:SS`."""
        if self.day is None:
            return clock
        if not self.full_day and not "01" <= clock < "13":
            self.full_day = True
            if self.shifted:
                # What looked like noon was a gap until the next morning.
                self.shifted = False
                self._next_day()
        if clock < self.last and _seconds(self.last) - _seconds(clock) > _SETBACK:
            if self.full_day or self.shifted:
                self._next_day()
            self.shifted = not self.full_day and not self.shifted
        self.last = clock
        if not self.shifted:
            return f"{self.day}T{clock}"
        hour = int(clock[:2]) + 12
        return f"{self.day if hour < 24 else _day_after(self.day)}T{hour % 24:02}{clock[2:]}"

    def set_day(self, day: str) -> None:
        """Take the date from the log itself."""
        self.day, self.last, self.shifted = day, "", False

    def read_marker(self, line: str) -> None:
        """Take the date from a line such as `--- Day changed Tue Feb 28 2023`."""
        if found := _MARKED_ISO_DAY.search(line):
            with suppress(ValueError):
                self.set_day(date.fromisoformat(found[0]).isoformat())
        elif found := _MARKED_DAY.search(line):
            self._set(int(found[3]), found[1], found[2])
        elif found := _MARKED_DAY_FIRST.search(line):
            self._set(int(found[3]), found[2], found[1])

    def read_month_and_day(self, written: str) -> None:
        """Take HexChat's `Dec 31`. The year comes from an earlier marker."""
        month, day = written.split()
        if self.day:
            new_year = (month_of(month) or 12) + 1 < int(self.day[5:7])
            self._set(int(self.day[:4]) + new_year, month, day)

    def _set(self, year: int, month: str, day: str) -> None:
        # With a month that is not known, the times still show each midnight.
        with suppress(ValueError):
            self.set_day(date(year, month_of(month) or 0, int(day)).isoformat())

    def _next_day(self) -> None:
        self.day = self.day and _day_after(self.day)


def _seconds(clock: str) -> int:
    return int(clock[:2]) * 3600 + int(clock[3:5]) * 60 + int(clock[6:])


def _day_after(day: str) -> str:
    today = date.fromisoformat(day)
    return (today + timedelta(today < date.max)).isoformat()
