"""What a period of a chat holds for those who look after it. `writers/report/` draws it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from unbraid.core.conversations import spoken_in
from unbraid.core.links import Links
from unbraid.insights.arguments import When
from unbraid.insights.period import Period
from unbraid.insights.report.asked import asked_in
from unbraid.insights.report.health import Health, health_of, period_before
from unbraid.insights.report.helpers import Helper, helpers_of
from unbraid.insights.report.repeats import (
    Comparison,
    Likeness,
    Repeat,
    find_repeats,
    rarity_in,
)
from unbraid.insights.report.topics import Excerpt, Topic, excerpt_around, largest_topics
from unbraid.insights.subjects import Subject, find_subjects
from unbraid.insights.timeline import Timeline
from unbraid.insights.words.sentences import ENCODED_FOR_A_REPORT
from unbraid.requests.order import surest_first
from unbraid.requests.question import Question
from unbraid.requests.whole_log import find_questions

MOST_EXCERPTS = 300
"""This many waiting requests come with their topics, which keeps a page to a few megabytes."""

MOST_OLDER_EXCERPTS = 50


@dataclass(frozen=True, slots=True)
class Waiting:
    """An open request.

    Attributes:
        seconds: How long it had waited when the log ended; None without times.
        excerpt: Its topic; None far down a long list.
    """

    question: Question
    seconds: int | None
    excerpt: Excerpt | None


@dataclass(frozen=True)
class Report:
    """A period of a chat. Times are seconds on the log's `Timeline`, or NaN if it has none.

    Attributes:
        log: From the first message to the last.
        period: The bounds asked for. One that was not given is the log's own.
        before: The period that `health` compares it with.
        dated: Whether the times have dates.
        utc: Whether they are known to be in UTC.
        messages: How many were written in the period.
        waiting: The period's open requests, the surest first and the too recent last.
        older: The open requests from before the period, the latest first.
        older_count: How many there are. Of a large archive, `older` has only the latest.
        repeats: The groups that were asked more than once.
    """

    channels: tuple[str, ...]
    log: Period
    period: Period
    before: Period | None
    dated: bool
    utc: bool
    messages: int
    subjects: tuple[Subject, ...]
    waiting: tuple[Waiting, ...]
    older: tuple[Waiting, ...]
    older_count: int
    repeats: tuple[Repeat, ...]
    health: Health
    helpers: tuple[Helper, ...]
    topics: tuple[Topic, ...]


def make_report(
    channels: Sequence[Links],
    *,
    since: When | None = None,
    until: When | None = None,
    likeness: Likeness | None = None,
    questions: Iterable[Question] | None = None,
) -> Report:
    """Return the report of a period, or of the whole log.

    Args:
        questions: The channels' requests, for a caller that has already found them.
    """
    timeline = Timeline(channels, since, until)
    period, before = timeline.period, period_before(timeline)
    both = Period(before.start, period.stop) if before else period
    found = find_questions(channels) if questions is None else questions
    older: list[tuple[float, Question]] = []
    requests = list(asked_in(both, _noting_older(found, timeline, older), timeline))
    # The groups depend on the order of the requests, and a caller may give them in any.
    places = {name: at for at, name in enumerate(timeline.channels)}

    def place(question: Question) -> tuple[int, int]:
        return places[question.channel], timeline.channels[question.channel].index_of(question.id)

    requests.sort(key=lambda each: place(each.question))
    older.sort(key=lambda each: (each[0], place(each[1])), reverse=True)
    earlier = [each for each in requests if each.seconds < period.start]
    requests = [each for each in requests if not each.seconds < period.start]
    counted = _written_in(period, channels, timeline)
    rarity = rarity_in(channels, requests)
    compared = Comparison(requests, rarity, likeness or Likeness(), ENCODED_FOR_A_REPORT)
    repeats = find_repeats(compared, min_asked=2)
    still_open = (each.question for each in requests if each.question.is_open)
    return Report(
        channels=tuple(timeline.channels),
        log=Period(timeline.start, timeline.end),
        period=Period(
            min(timeline.start, period.stop) if since is None else period.start,
            max(timeline.end, period.start) if until is None else period.stop,
        ),
        before=before,
        dated=timeline.dated,
        utc=timeline.utc,
        messages=sum(int(mask.sum()) for mask in counted.values()),
        subjects=tuple(find_subjects(counted, _written_in(before, channels, timeline))),
        waiting=_waiting(surest_first(still_open), channels, timeline, MOST_EXCERPTS),
        older=_waiting((each for _, each in older), channels, timeline, MOST_OLDER_EXCERPTS),
        older_count=len(older) + sum(links.unread_open for links in channels),
        repeats=tuple(repeats),
        health=health_of(requests, earlier if before else None, timeline),
        helpers=tuple(helpers_of(requests)),
        topics=tuple(largest_topics(counted, rarity)),
    )


def _noting_older(
    questions: Iterable[Question], timeline: Timeline, older: list[tuple[float, Question]]
) -> Iterator[Question]:
    """Pass the questions on, and add to `older` each open one before the period, with its time."""
    for question in questions:
        times = timeline.channels[question.channel]
        if question.is_open:
            seconds = times.seconds.item(times.index_of(question.id))
            if seconds < timeline.period.start:
                older.append((seconds, question))
        yield question


def _written_in(
    period: Period | None, channels: Sequence[Links], timeline: Timeline
) -> dict[Links, NDArray[np.bool_]]:
    """Return whether each channel's messages were written in a period, if there is one."""
    if period is None:
        return {}
    return {
        links: spoken_in(links) & period.holds(timeline.channels[links.channel.name].seconds)
        for links in channels
    }


def _waiting(
    ordered: Iterable[Question], channels: Sequence[Links], timeline: Timeline, excerpts: int
) -> tuple[Waiting, ...]:
    """Return open requests with their waits, and the first `excerpts` with their topics too."""
    links_by_name = {links.channel.name: links for links in channels}
    waiting = []
    for place, question in enumerate(ordered):
        times, links = timeline.channels[question.channel], links_by_name[question.channel]
        index = times.index_of(question.id)
        waited = timeline.end - times.seconds[index]
        excerpt = excerpt_around(links, index) if place < excerpts else None
        waiting.append(Waiting(question, None if math.isnan(waited) else int(waited), excerpt))
    return tuple(waiting)
