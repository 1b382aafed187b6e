"""Working out whether 03/04/25 is 3 April or 4 March, from all the dates of a file."""

import re
from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise

ORDERS = ("dmy", "mdy", "ymd")


@dataclass
class Dates:
    """Reads dates in the likeliest order so far, and keeps them for `settle` to check it.

    Attributes:
        fixed: Whether `order` is known, rather than guessed.
        seen: Each date as written, in order of appearance, with its first line or record.
        used: The orders that dates have been read in.
    """

    order: str = "dmy"
    fixed: bool = False
    twelve_hours: bool = False
    seen: dict[str, int] = field(default_factory=dict)
    used: list[str] = field(default_factory=list)

    def read(
        self, written: str, where: int, *, twelve_hours: bool = False, order: str | None = None
    ) -> str:
        """Return three numbers, with any separators, as an ISO date, or raise ValueError.

        Args:
            order: The order that the language of the stamp always has, if there is one.
        """
        if written[:4].isdecimal():
            day = _date(written, "ymd")
        elif order and not self.fixed and (day := _date(written, order)):
            pass
        elif self.fixed:
            day = _date(written, self.order)
        else:
            if not self.seen and twelve_hours and "/" in written:
                self.order, self.twelve_hours = "mdy", True
            day = self._guess(written, where)
        if day is None:
            raise ValueError(f"{written} is not a date")
        return day.isoformat()

    def learn_from_weekday(self, written: str, weekday: int) -> None:
        """Fix the order, if only one puts this date on its weekday. Monday is 0."""
        if not self.fixed:
            fitting = [o for o in ORDERS if (day := _date(written, o)) and day.weekday() == weekday]
            if len(fitting) == 1:
                self.order, self.fixed = fitting[0], True

    def _guess(self, written: str, where: int) -> date | None:
        for order in (self.order, *ORDERS):
            if day := _date(written, order):
                self.order = order
                self.seen.setdefault(written, where)
                if order not in self.used:
                    self.used.append(order)
                return day
        return None

    def settle(self, *, in_order: bool) -> tuple[str, tuple[int, str] | None]:
        """Return the best order; and if another fits as well, a place and a warning for it.

        Args:
            in_order: Whether the file runs forward, which rules out readings that do not.
        """
        if self.fixed:
            return self.order, None
        readings = {order: [_date(written, order) for written in self.seen] for order in ORDERS}
        faults = {order: _faults(days) for order, days in readings.items()}
        orders = ["mdy", "dmy"] if self.twelve_hours else ["dmy", "mdy"]
        # Nearly any short date can be read year first, so that needs evidence in its favour.
        evidence = 3 if len(self.seen) >= 3 else 1
        if all(faults["ymd"][:evidence] < faults[order][:evidence] for order in orders):
            orders.append("ymd")
        best, second = sorted(orders, key=faults.__getitem__)[:2]
        proof = 2 if in_order else 1
        if faults[best][:proof] == faults[second][:proof]:
            pairs = zip(self.seen.items(), readings[best], readings[second], strict=True)
            for (written, where), one, other in pairs:
                if one and other and one != other:
                    return best, (
                        where,
                        f'"{written}" could be {_spelled(one)} or {_spelled(other)}, and no '
                        f"other date settles it. Read as {_spelled(one)} ({best}); pass "
                        f"--date-order {second} to change that.",
                    )
        return best, None


def _date(written: str, order: str) -> date | None:
    numbers = re.findall(r"\d+", written)
    if len(numbers) != 3 or len(numbers[order.index("y")]) not in (2, 4):
        return None
    year, month, day = (int(numbers[order.index(part)]) for part in "ymd")
    if 1380 < year < 1425:
        return _from_persian(year, month, day)
    if year < 100:
        year += 2000 if year < 80 else 1900
    elif 2500 < year < 2650:
        year -= 543  # Thai phones count from the Buddhist era.
    try:
        return date(year, month, day)
    except (ValueError, OverflowError):
        return None


def _from_persian(year: int, month: int, day: int) -> date | None:
    """Convert from the solar calendar of Iran, which has 8 leap years in 33."""
    if not (1 <= month <= 12 and 1 <= day <= 30 + (month <= 6)):
        return None
    before_year = 365 * (year - 1) + (8 * year + 21) // 33
    return date.fromordinal(226_894 + before_year + 30 * (month - 1) + min(month - 1, 6) + day)


def _faults(days: list[date | None]) -> tuple[int, int, int]:
    """Count the impossible dates, the steps back and the days spanned."""
    real = [day for day in days if day]
    span = (max(real) - min(real)).days if real else 0
    return len(days) - len(real), sum(after < before for before, after in pairwise(real)), span


def _spelled(day: date) -> str:
    return f"{day.day} {day:%B %Y}"
