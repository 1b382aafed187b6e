"""Writing any stamp as ISO 8601: in UTC with `Z` for an instant, else as the clock showed it."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta
from time import gmtime, strftime
from typing import Any

from unbraid.readers.times.date_order import Dates

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NAIVE_EPOCH, _MILLISECOND = datetime(1970, 1, 1), timedelta(milliseconds=1)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_SPREADSHEET_DAYS = (32_874, 54_789)  # 1990 to 2050.
_NUMBER = re.compile(r"(\d{1,19})(?:[.,](\d{1,30}))?")
_SCIENTIFIC = re.compile(r"\d(?:\.\d+)?[Ee]\+?\d\d?")
_PLAIN_COLUMN = re.compile(r"(?:....-..-..T..:..:..Z?,)*+")
_CLOCK = re.compile(r"(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]")
_UTC_MILLIS = re.compile(r"(\d{4}-\d\d-\d\dT(?:[01]\d|2[0-3]):\d\d:\d\d(?:\.\d{3})?)(?:Z|\+00:00)")
_DOT_NET = re.compile(r"/Date\((\d+)(?:[-+]\d{4})?\)/")
_COMPACT = re.compile(r"((?:19|20)\d{6})T?(\d{6}Z?)?")


def iso(moment: datetime) -> str:
    """Write a moment with no more fraction digits than it needs: none, three or six."""
    zone = ""
    if moment.tzinfo is not None:
        moment, zone = moment.astimezone(UTC), "Z"
    text = datetime.isoformat(moment).removesuffix("+00:00")
    return (text.removesuffix("000") if moment.microsecond else text) + zone


def from_iso(text: str) -> str:
    """Normalise an ISO 8601 stamp."""
    moment = datetime.fromisoformat(text)
    if found := _UTC_MILLIS.fullmatch(text):  # Writing a moment takes far longer than reading it.
        return f"{found[1]}Z" if moment.microsecond else f"{text[:19]}Z"
    return iso(moment)


def is_normal(text: str) -> bool:
    """Say whether a stamp is written just as `iso` would write it."""
    try:
        return from_iso(text) == text
    except (ValueError, OverflowError):
        return False


def from_epoch(number: Any) -> str:
    """Read seconds, milliseconds, microseconds or nanoseconds since 1970, told apart by size."""
    text = str(number)
    if len(text) == 10 and text.isdecimal():  # Whole seconds, the usual case.
        return strftime("%Y-%m-%dT%H:%M:%SZ", gmtime(int(text)))
    if len(text) == 13 and text.isdecimal() and (millis := int(text)) >= 10**12:
        written = (_NAIVE_EPOCH + _MILLISECOND * millis).isoformat()
        return f"{written[:23]}Z"
    found = _NUMBER.fullmatch(text)
    if not found:
        raise ValueError(f"{number!r} is not a time")
    whole = int(found[1])
    micros = whole * 1_000_000 + int((found[2] or "")[:6].ljust(6, "0"))
    while whole >= 100_000_000_000:
        whole, micros = whole // 1000, micros // 1000
    return iso(_EPOCH + timedelta(microseconds=micros))


def plain_times(stamps: Sequence[Any]) -> Sequence[str]:
    """Read a column of epochs, or of stamps that need no change. Raises an error for any other."""
    if set(map(type, stamps)) == {int} and 10**9 <= min(stamps) <= max(stamps) < 10**13:
        return list(map(from_epoch, stamps))
    if all(map(_CLOCK.fullmatch, stamps)):
        return stamps
    if not _PLAIN_COLUMN.fullmatch(",".join(stamps) + ","):
        raise ValueError("not plain")
    for stamp in stamps:
        datetime.fromisoformat(stamp)
    return stamps


def on_24_hours(hour: int, *, afternoon: bool) -> int:
    """Convert the hour of a 12-hour clock."""
    return hour % 12 + 12 * afternoon if hour <= 12 else hour


class Stamps:
    """Reads a table's time column, in whichever way people and spreadsheets write it."""

    def __init__(self, dates: Dates) -> None:
        self._dates = dates
        self._counts_days: bool | None = None

    def read(self, value: Any, where: int) -> str | None:
        """Return the ISO form, or None for a blank. Raises ValueError if it is no time."""
        try:
            if isinstance(value, str):
                return self._written(value, where)
            if value is None or value != value:  # NaN and NaT differ from themselves.
                return None
            if isinstance(value, datetime):
                return iso(value)
            if isinstance(value, time):
                return value.replace(tzinfo=None).isoformat("seconds")
            if isinstance(value, dict):
                return self._wrapped(value, where)
            return self._written(str(value), where)
        except (OverflowError, TypeError, KeyError) as error:
            raise ValueError(str(error)) from error

    def _wrapped(self, value: dict[Any, Any], where: int) -> str | None:
        """Read MongoDB's `{"$date": ...}`, or the seconds and nanos of protobuf and Firestore."""
        fields = {str(key).lstrip("_"): inner for key, inner in value.items()}
        if "seconds" in fields:
            nanos = fields.get("nanos") or fields.get("nanoseconds") or 0
            return from_epoch(f"{fields['seconds']}.{nanos:0>9}")
        (inner,) = fields.values()
        return self.read(inner, where)

    def _written(self, text: str, where: int) -> str | None:
        if text[4:5] == "-" == text[7:8]:
            try:
                moment = datetime.fromisoformat(text)
            except ValueError:
                pass
            else:
                plain = text[19:] in ("", "Z") and text[10:17:3] == "T::"
                return text if plain else iso(moment)
        if _CLOCK.fullmatch(text):
            return text
        text = text.strip().strip("[]'")
        if text.lower() in ("", "na", "n/a", "nan", "nat", "null", "none", "-"):
            return None
        if len(text) > 80:
            raise ValueError("too long for a time")
        if compact := _COMPACT.fullmatch(text):
            return from_iso(f"{compact[1]}T{compact[2] or '00'}")
        if dot_net := _DOT_NET.fullmatch(text):
            return from_epoch(dot_net[1])
        if _SCIENTIFIC.fullmatch(text):
            text = f"{float(text):f}"
        if _NUMBER.fullmatch(text):
            return self._counted(text)
        return self._spelled(text, where)

    def _counted(self, text: str) -> str:
        number = float(text.replace(",", "."))
        in_range = _SPREADSHEET_DAYS[0] < number < _SPREADSHEET_DAYS[1]
        if self._counts_days is None:
            # The first value decides, since elapsed seconds pass through the same range.
            self._counts_days = in_range
        if self._counts_days and in_range:
            return iso(_SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400)))
        return from_epoch(text)

    def _spelled(self, text: str, where: int) -> str:
        # Most logs have no such stamp, and start sooner without the patterns for them.
        from unbraid.readers.times.written import read_stamp

        day, clock, fraction, zone = read_stamp(text, self._dates, where)
        if not day:
            return clock
        return from_iso(f"{day}T{clock or '00:00:00'}.{fraction or 0}{zone}")
