"""A log's channels on one clock, and the messages and requests that lie in a period."""

from collections.abc import Iterator, Sequence

import numpy as np

from unbraid.core.clock import are_mistyped, moments, start_of_future
from unbraid.core.errors import UnbraidError, warn
from unbraid.core.links import Links
from unbraid.insights.arguments import When
from unbraid.insights.period import Bound, Period, check_order, parse_bound
from unbraid.requests.question import Question
from unbraid.requests.whole_log import find_questions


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
        _bring_back_mistyped(dated)
        self.end = float(max((each.seconds.max() for each in dated or timed), default=np.nan))
        for each in timed:
            if not each.dated:
                each.seconds += self.end - each.seconds.max()
        self.start = float(min((each.seconds.min() for each in dated or timed), default=np.nan))
        if bounds := [bound for bound in (first, last) if bound]:
            self._leave_out_unplaced(needs_dates=not all(bound.from_end for bound in bounds))
        self.period = Period(self._moment(first, -np.inf), self._moment(last, np.inf))
        check_order(self.period.start, self.period.stop, since, until)

    def in_period(self, channel: str, message_id: str) -> bool:
        """Say whether a message was sent in the period."""
        times = self.channels[channel]
        return bool(self.period.holds(times.seconds[times.index_of(message_id)]))

    def _moment(self, bound: Bound | None, otherwise: float) -> float:
        return otherwise if bound is None else bound.moment(self.end)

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


def _bring_back_mistyped(channels: Sequence[ChannelTimes]) -> None:
    """Keep a message with a mistyped year from moving the log's end, and every period with it."""
    future = start_of_future()
    if any(each.seconds.max() > future for each in channels):
        seconds = np.concatenate([each.seconds for each in channels])
        past = seconds[seconds <= future]
        if len(past) and are_mistyped(seconds[seconds > future].min(), past.max()):
            for each in channels:
                each.seconds = each.seconds.clip(max=past.max())


def questions_between(
    channels: Sequence[Links], since: When | None, until: When | None
) -> Iterator[Question]:
    """Return the questions asked in a period. Their answers count even if they came after it."""
    questions = find_questions(channels)
    if since is None and until is None:
        return questions
    timeline = Timeline(channels, since, until)
    return (each for each in questions if timeline.in_period(each.channel, each.id))
