"""Listing the requests of whole channels, while holding few of their records."""

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush

import numpy as np
from numpy.typing import NDArray

from unbraid.core.conversations import numbered_groups, numbered_records
from unbraid.core.links import Links
from unbraid.core.records import Record
from unbraid.core.thresholds import STANDARD
from unbraid.requests.question import Question
from unbraid.requests.recency import RECENT_MESSAGES, Extent, Recency, silences
from unbraid.requests.topic import TopicRequests, requests_named_by


def find_questions(channels: Sequence[Links]) -> Iterator[Question]:
    """Yield each channel's requests, in the order in which they were asked."""
    extents = [_extent(links) for links in channels]
    for links, extent, silence in zip(channels, extents, silences(extents), strict=True):
        recent = []
        for position, question in _in_order(links):
            if position < len(links) - RECENT_MESSAGES:
                yield question
            else:
                recent.append((position, question))
        recency = Recency(extent, silence, [(at, each.wait_seconds) for at, each in recent])
        yield from (recency.marked(*each) for each in recent)


def _extent(links: Links) -> Extent:
    messages = links.channel.messages
    first = next((message.time for message in messages if message.time), None)
    last = first and next(message.time for message in reversed(messages) if message.time)
    return Extent(len(links), first, last)


def _in_order(links: Links) -> Iterator[tuple[int, Question]]:
    """Yield requests with their positions, holding only those of topics that overlap."""
    naming, found = _naming(links), list[tuple[int, Question]]()
    for members in numbered_groups(links, None if links.corrections else _may_ask(links)):
        while found and found[0][0] < members[0][0]:
            yield heappop(found)
        topic = TopicRequests(members)
        for id_ in topic.records.keys() & naming.keys() if naming else ():
            for position, record in naming[id_]:
                topic.add_naming(position, record)
        for position, question in topic.questions():
            if question.status != "dismissed":
                heappush(found, (position, question))
    yield from sorted(found)


def _may_ask(links: Links) -> NDArray[np.bool_]:
    """Return which topics can hold a request. Making the others' records would be wasted work."""
    least = min((each or STANDARD).request for each in {None, *links.thresholds})
    return np.bincount(links.topics, np.nan_to_num(links.roles[:, 0], nan=1), len(links)) >= (
        least * 0.99
    )


def _naming(links: Links) -> dict[str, list[tuple[int, Record]]]:
    """Return, by a request's id, the records that corrections give as its answers or solutions."""
    messages = links.channel.messages if links.corrections else ()
    indexes = np.flatnonzero([message.id in links.corrections for message in messages])
    naming: dict[str, list[tuple[int, Record]]] = {}
    for position, record in numbered_records(links, indexes):
        for id_ in requests_named_by(record):
            naming.setdefault(id_, []).append((position, record))
    return naming
