"""Listing a log's requests, and telling which are too recent to judge."""

from bisect import insort
from collections.abc import Iterator, Sequence
from dataclasses import replace
from heapq import heappop, heappush

import numpy as np
from numpy.typing import NDArray

from unbraid.core.clock import moments
from unbraid.core.links import Links
from unbraid.core.records import Record
from unbraid.insights.corrected_questions import NAMING_FIELDS
from unbraid.insights.question import Question
from unbraid.insights.requests import ASKS, questions_in

_MIN_WAIT_SECONDS = 300
"""A question is too recent to call unanswered if the log ends less than this long after it."""

_MIN_WAIT_MESSAGES = 20
"""In a log without times, a question among this many last messages is too recent."""


def find_questions(channels: Sequence[Links]) -> Iterator[Question]:
    """Yield each channel's questions, in the order in which they were asked."""
    channels = [links for links in channels if len(links)]
    times = [_times(links) for links in channels]
    for links, own, end in zip(channels, times, _export_ends(channels, times), strict=True):
        waits: list[int] = []
        for index, question in _in_order(links):
            if np.isnan(own[index]):
                recent = len(links) - index <= _MIN_WAIT_MESSAGES
            else:
                # Nine in ten of the channel's earlier answers came within this time.
                usual = waits[len(waits) * 9 // 10] if waits else 0
                recent = end - own[index] < max(usual, _MIN_WAIT_SECONDS)
            if question.wait_seconds is not None:
                insort(waits, question.wait_seconds)
            yield replace(question, too_recent=True) if recent and question.is_open else question


def _in_order(links: Links) -> Iterator[tuple[int, Question]]:
    """Yield questions with their messages' indexes, holding only those of topics that overlap."""
    wanted = None
    naming = _naming_requests(links)
    if links.roles is not None and not links.corrections:
        # Making records is the slow step, so topics in which nobody can be asking are skipped.
        asking = np.bincount(links.topics, np.nan_to_num(links.roles[:, 0], nan=1), len(links))
        wanted = asking >= ASKS * 0.99
    found: list[tuple[int, Question]] = []
    for indexes, topic in links.numbered_groups("topic", wanted):
        while found and found[0][0] < indexes[0]:
            yield heappop(found)
        index_of = {record.id: at for at, record in zip(indexes, topic, strict=True)}
        elsewhere = {
            at: record
            for id_, index in (index_of.items() if naming else ())
            for at, record in naming.get(id_, ())
            if at > index and record.id not in index_of
        }
        for question in questions_in(topic.messages, [elsewhere[at] for at in sorted(elsewhere)]):
            heappush(found, (index_of[question.id], question))
    yield from sorted(found)


def _naming_requests(links: Links) -> dict[str, list[tuple[int, Record]]]:
    """Return, by a request's id, the records that corrections give as its answers or solutions."""
    naming: dict[str, list[tuple[int, Record]]] = {}
    for index, record in enumerate(links if links.corrections else ()):
        for name in NAMING_FIELDS:
            if record.correction and (request := record.correction.get(name)):
                naming.setdefault(request, []).append((index, record))
    return naming


def _times(links: Links) -> NDArray[np.float64]:
    """Return each message's time in seconds, NaN if it has none."""
    seconds = moments(message.time for message in links.channel.messages)
    return np.fromiter((np.nan if each is None else each for each in seconds), float, len(links))


def _export_ends(channels: Sequence[Links], times: Sequence[NDArray[np.float64]]) -> list[float]:
    """Return the time up to which each channel was exported.

    A quiet channel's last message may be long before that time, so the latest message of any
    channel that had started by then is used instead.
    """
    starts = np.array([np.fmin.reduce(own) for own in times])
    ends = np.array([np.fmax.reduce(own) for own in times])
    dated = np.array(["T" in (links.channel.messages[-1].time or "") for links in channels], bool)
    return [
        float(ends[dated & (starts <= end)].max(initial=end) if has_date else end)
        for end, has_date in zip(ends, dated, strict=True)
    ]
