"""How many requests there were, how many were answered and how fast: by time and by channel."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from unbraid.insights.period import DAY, Period
from unbraid.insights.report.asked import Asked
from unbraid.insights.timeline import Timeline
from unbraid.requests.figures import Figures

_STEPS = (300, 900, 3600, 6 * 3600, DAY, 7 * DAY, 30 * DAY, 365 * DAY, 3650 * DAY, 365_000 * DAY)
_MOST_STEPS = 36
_FEWEST_DAYS = 4
"""A period of at least this many days is plotted by the day or more, not in parts of days."""

_MOST_BUSIEST = 10
_LEAST_SHARE = 0.02
"""A channel with a smaller share of the requests than this has too few for figures of its own."""


@dataclass(frozen=True, slots=True)
class Step:
    """One bar of a plot over time. `before` says whether it is in the period before."""

    start: float
    before: bool
    figures: Figures


@dataclass(frozen=True, slots=True)
class Compared:
    """The figures of a period, and those of the period before if there is one."""

    now: Figures
    before: Figures | None


@dataclass(frozen=True)
class Health:
    """A period's figures: in all, over time, and for each channel that has a request.

    Attributes:
        channels: The busiest first. Some may have requests only in the period before.
        busiest: The names of the few that are worth a row of a table.
        rest: The figures of all the other channels together.
    """

    total: Compared
    step_seconds: int
    steps: tuple[Step, ...]
    channels: dict[str, Compared]
    busiest: tuple[str, ...]
    rest: Compared


def _figures(requests: Sequence[Asked]) -> Figures:
    return Figures.of(each.question for each in requests)


def period_before(timeline: Timeline) -> Period | None:
    """Return the equally long period before the one asked for, if the log reaches into it."""
    start, stop = timeline.period.start, min(timeline.period.stop, timeline.end)
    return Period(2 * start - stop, start) if timeline.start < start < stop else None


def health_of(now: Sequence[Asked], before: Sequence[Asked] | None, timeline: Timeline) -> Health:
    """Count the requests of a period, and those of the period before unless that is None."""

    def compared(own: Sequence[Asked], earlier: Sequence[Asked]) -> Compared:
        return Compared(_figures(own), None if before is None else _figures(earlier))

    by_channel: dict[str, tuple[list[Asked], list[Asked]]] = defaultdict(lambda: ([], []))
    for side, requests in enumerate((now, before or ())):
        for each in requests:
            by_channel[each.question.channel][side].append(each)
    ranked = sorted(by_channel.items(), key=lambda item: -len(item[1][0]))
    # On a server each thread is a channel, and hundreds have one request each.
    is_crowded = sum(bool(own) for own, _ in by_channel.values()) > _MOST_BUSIEST
    least = max(2, _LEAST_SHARE * len(now)) if is_crowded else 1
    busiest = tuple(name for name, (own, _) in ranked[:_MOST_BUSIEST] if len(own) >= least)
    rest = ([e for e in side if e.question.channel not in busiest] for side in (now, before or ()))
    return Health(
        compared(now, before or ()),
        *_over_time([*(before or ()), *now], timeline, compare=before is not None),
        {name: compared(*sides) for name, sides in ranked},
        busiest,
        compared(*rest),
    )


def _over_time(
    requests: Sequence[Asked], timeline: Timeline, *, compare: bool
) -> tuple[int, tuple[Step, ...]]:
    start = max(timeline.start, timeline.period.start)
    stop = min(timeline.end, timeline.period.stop)
    if not start <= stop:
        return _STEPS[0], ()
    shortest = DAY if stop - start >= _FEWEST_DAYS * DAY else 0
    step = next(each for each in _STEPS if each >= max(shortest, (stop - start) / _MOST_STEPS))
    if not compare:
        start -= start % min(step, DAY)
    count = max(1, math.ceil((stop - start) / step))
    first = max(-count, math.floor((timeline.start - start) / step)) if compare else 0
    within: dict[int, list[Asked]] = {number: [] for number in range(first, count)}
    for each in requests:
        # Beside channels with dates, one without them has no true place in time.
        times = timeline.channels[each.question.channel]
        if times.timed and times.dated == timeline.dated:
            within[min(max(first, int((each.seconds - start) // step)), count - 1)].append(each)
    return step, tuple(
        Step(start + number * step, number < 0, _figures(own)) for number, own in within.items()
    )
