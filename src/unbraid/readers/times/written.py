"""Dates and clocks as a locale writes them for people to read."""

import re
import unicodedata
from datetime import date, time
from typing import NamedTuple

from unbraid.readers.times.date_order import Dates
from unbraid.readers.times.half_days import hour_of_day
from unbraid.readers.times.months import month_of

# A dotted clock can look like a date, so it is looked for only if there is no other.
_CLOCK = re.compile(
    r"(?<![\d:+])(\d\d?)(?::|시 ?|[時时点點] ?| h )(\d\d|\d(?=[분分]))"
    r"(?:(?:[:.]|[분分] ?| min )(\d\d|\d(?=[초秒]))(?:[.,](\d+))?)?(?!\d)"
)
_WHOLE_HOUR = re.compile(r"(?<=\d[時时点點시])$")
_DOTTED_CLOCK = re.compile(r"(?<=\s)(\d\d?)[.h](\d\d)(?:\.(\d\d)(?:[.,](\d+))?)?(?![\d.])")
_ZONE = re.compile(
    r"\s*(?:[ap]\.? ?m\b\.?)?\s*(z\b|utc|gmt)?\s*([-+]\d\d?(?::?\d\d)?(?!\d))?", re.I
)
_NUMERIC_DATE = re.compile(
    r"(?<!\d)\d{1,4}(?:[-/.年년] ?\d\d?[-/.月월] ?| thg \d\d?,? | tháng \d\d?,? )\d{1,4}(?!\d)"
)
_NUMBER = re.compile(r"\d+")
_WORD = re.compile(r"[^\s\d.,،()/-]{3,}")
_DIRECTION = re.compile("[\u200e\u200f\u061c]")
_YEAR_FIRST = re.compile("오전|오후|午前|午後|[年년]")
_AMERICAN = re.compile(r"\d\s?[AP]M\b", re.I)
_WEEKDAY = re.compile(r"\b(Mon|Tue|Wed|Thu|Fri|Sat|Sun)(?:\b|[a-z]*day)")
_WEEKDAYS = "Mon Tue Wed Thu Fri Sat Sun".split()
_LOOSE = re.compile(r"\D*(?:[^\W\d]|\s)\D*")


class Stamp(NamedTuple):
    """The parts of a written stamp, each in ISO form, and empty if the stamp lacks it."""

    day: str
    clock: str
    fraction: str
    zone: str


def read_stamp(text: str, dates: Dates, where: int) -> Stamp:
    """Read a date, a clock or both, in any order. Raises ValueError if there is neither."""
    text = _WHOLE_HOUR.sub("00分", _normalised(text))
    found = _CLOCK.search(text) or [None, *_DOTTED_CLOCK.finditer(text)][-1]
    if found and found.re is _DOTTED_CLOCK and _is_only_a_date(text, found):
        found = None
    if not found:
        if not (day := read_day(text, dates, where)):
            raise ValueError("neither a date nor a time")
        return Stamp(day, "", "", "")
    before, after = text[: found.start()], text[found.end() :]
    hour = hour_of_day(int(found[1]), before, after)
    clock = time(hour, int(found[2]), int(found[3] or 0)).isoformat()
    zone = _ZONE.match(after)
    assert zone
    offset = "Z" if zone[1] else ""
    if zone[2]:
        digits = zone[2][1:].replace(":", "")
        offset = zone[2][0] + digits.zfill(2 if len(digits) < 3 else 4)
    rest = f"{before} {after[zone.end() :]}"
    day = read_day(rest, dates, where, twelve_hours=bool(_AMERICAN.search(text)))
    return Stamp(day, clock, found[4] or "", offset)


def _is_only_a_date(text: str, dotted: re.Match[str]) -> bool:
    """Tell `Tue 16.04.24` from a time: a dotted clock is always written beside a date."""
    return not _NUMBER.search(text[: dotted.start()] + text[dotted.end() :])


def read_day(text: str, dates: Dates, where: int, *, twelve_hours: bool = False) -> str:
    """Return a date in ISO form, or nothing for a text without numbers. Raises ValueError.

    Args:
        twelve_hours: Whether the clock beside it has AM or PM, which suggests the American order.
    """
    text = _normalised(text)
    if numeric := _NUMERIC_DATE.search(text):
        if named := _WEEKDAY.search(text):
            dates.learn_from_weekday(numeric[0], _WEEKDAYS.index(named[1]))
        order = "ymd" if _YEAR_FIRST.search(text) else "dmy" if "th" in numeric[0] else None
        return dates.read(numeric[0], where, twelve_hours=twelve_hours, order=order)
    numbers = list(_NUMBER.finditer(text))
    if not numbers:
        return ""
    # A weekday can look like a month, as "mar." does in French, but it stands further out.
    months = list(filter(None, map(month_of, _WORD.findall(text[: numbers[-1].start()]))))
    if not months or len(numbers) != 2:
        raise ValueError("not a whole date")
    day, year = (number[0] for number in (numbers[::-1] if len(numbers[0][0]) == 4 else numbers))
    if len(year) not in (2, 4):
        raise ValueError("not a whole date")
    # Thai dates count from the Buddhist era.
    shift = 2000 if len(year) == 2 else -543 if 2500 < int(year) < 2650 else 0
    return date(int(year) + shift, months[-1], int(day[:9])).isoformat()


def _normalised(text: str) -> str:
    """Give a stamp ASCII digits and spaces, composed letters, and no marks of direction."""
    if text.isascii():
        return text
    return _NUMBER.sub(_ascii_number, _DIRECTION.sub("", unicodedata.normalize("NFKC", text)))


def _ascii_number(found: re.Match[str]) -> str:
    digits = found[0]
    return digits if digits.isascii() else "".join(str(unicodedata.decimal(c)) for c in digits)


def shape_of(text: str) -> str:
    """Return what all stamps in one style share, such as `0/0/0 0:0` for `5/14/24, 1:10 PM`."""
    return _LOOSE.sub(" ", _NUMBER.sub("0", text)).strip()
