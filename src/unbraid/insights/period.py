"""A stretch of a chat's time, as `--since` and `--until` give it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unbraid.core.clock import moments
from unbraid.core.errors import UnbraidError, warn
from unbraid.core.links import Links
from unbraid.insights.arguments import When
from unbraid.insights.question import Question
from unbraid.insights.questions import find_questions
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


def _stamp(text: str, order: str) -> str | None:
    """Return text as an ISO stamp if it holds a date. A short number is not taken for one."""
    with suppress(ValueError):
        stamp = Stamps(Dates(order, fixed=True)).read(text, 0)
        if stamp and "T" in stamp and not re.fullmatch(r"\d{1,7}(?:\.\d*)?", text):
            return stamp
    return None


class ChannelTimes:
    """When each of a channel's messages was sent, and where each id stands.

    Attributes:
        seconds: NaN if the channel has no times. A message without one has its neighbour's.
        dated: Whether `seconds` count from 1970.
        mentions: The speakers that each message addresses.
    """

    def __init__(self, links: Links) -> None:
        messages = links.channel.messages
        found = (np.nan if each is None else each for each in moments(m.time for m in messages))
        seconds = np.fromiter(found, float, len(links))
        known = np.flatnonzero(~np.isnan(seconds))
        if len(known):
            before = np.searchsorted(known, np.arange(len(links)), side="right") - 1
            seconds = seconds[known[before.clip(0)]]
        self.seconds, self.mentions = seconds, links.mentions
        self.timed = bool(len(known))
        last = (messages[int(known[-1])].time or "") if self.timed else ""
        self.dated, self.utc = "T" in last, last.endswith(("Z", "+00:00"))
        # Ids are held as hashes, to keep a long log small.
        hashes = np.fromiter((hash(message.id) for message in messages), np.int64, len(links))
        self._order = np.argsort(hashes)
        self._hashes = hashes[self._order]

    def index_of(self, message_id: str) -> int:
        """Return the index of a message that is in the channel."""
        return self._order.item(self._hashes.searchsorted(hash(message_id)))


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


class Timeline:
    """The channels of a log on one clock, and the period that was asked for.

    A channel that has times but no dates is taken to end when the log does.

    Attributes:
        start, end: The times of the log's first and last messages; NaN if it has no times.
        dated: Whether any channel has dates.
        utc: Whether all those dates are known to be in UTC.
    """

    def __init__(
        self, channels: Sequence[Links], since: When | None = None, until: When | None = None
    ) -> None:
        first = None if since is None else parse_bound(since, "since")
        last = None if until is None else parse_bound(until, "until")
        self.channels = {links.channel.name: ChannelTimes(links) for links in channels}
        timed = [each for each in self.channels.values() if each.timed]
        dated = [each for each in timed if each.dated]
        self.dated = bool(dated)
        self.utc = self.dated and all(each.utc for each in dated)
        self.end = float(max((each.seconds.max() for each in dated or timed), default=np.nan))
        for each in timed:
            if not each.dated:
                each.seconds += self.end - each.seconds.max()
        self.start = float(min((each.seconds.min() for each in dated or timed), default=np.nan))
        if bounds := [bound for bound in (first, last) if bound]:
            self._leave_out_unplaced(needs_dates=not all(bound.from_end for bound in bounds))
        self.period = Period(self._moment(first, -np.inf), self._moment(last, np.inf))
        if self.period.start >= self.period.stop:
            raise UnbraidError(
                f"since ({since}) is not before until ({until}). Swap or change them."
            )

    def in_period(self, channel: str, message_id: str) -> bool:
        """Say whether a message was sent in the period."""
        times = self.channels[channel]
        return bool(self.period.holds(times.seconds[times.index_of(message_id)]))

    def _moment(self, bound: Bound | None, otherwise: float) -> float:
        if bound is None:
            return otherwise
        return self.end - bound.seconds if bound.from_end else bound.seconds

    def _leave_out_unplaced(self, *, needs_dates: bool) -> None:
        filled = {name: each for name, each in self.channels.items() if len(each.seconds)}
        unplaced = [
            name for name, each in filled.items() if not (each.dated if needs_dates else each.timed)
        ]
        if not unplaced:
            return
        lack = "dates" if needs_dates else "times"
        if len(unplaced) == len(filled):
            timed = any(each.timed for each in filled.values())
            advice = "Count back from its end, as in 2h." if timed else "Give no since or until."
            raise UnbraidError(f"The log has no {lack}, so the period cannot be found. {advice}")
        more = f" and {len(unplaced) - 3:,} more" if len(unplaced) > 3 else ""
        warn(f"{', '.join(unplaced[:3])}{more}: left out of the period for lack of {lack}.")
        for name in unplaced:
            filled[name].seconds[:] = np.nan


def questions_between(
    channels: Sequence[Links], since: When | None, until: When | None
) -> Iterator[Question]:
    """Return the questions asked in a period. Their answers count even if they came after it."""
    questions = find_questions(channels)
    if since is None and until is None:
        return questions
    timeline = Timeline(channels, since, until)
    return (each for each in questions if timeline.in_period(each.channel, each.id))
