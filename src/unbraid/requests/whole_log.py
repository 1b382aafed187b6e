"""Listing the requests of whole channels, while holding few of their records."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import heappop, heappush
from itertools import groupby
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from unbraid.core.conversations import numbered_groups, numbered_records
from unbraid.core.links import Links
from unbraid.core.records import Record
from unbraid.core.thresholds import STANDARD
from unbraid.requests.question import Question
from unbraid.requests.recency import RECENT_MESSAGES, Extent, Recency, silences
from unbraid.requests.repeats import Asking, Key, combined, originals
from unbraid.requests.topic import TopicRequests, messages_named_by, starter_of

_Found = tuple[int, Asking, Question]
"""A request with its position, as it is without its repeats."""

_HELD = 100_000
"""The requests of a log of more messages are not held, but found a second time."""


def find_questions(channels: Sequence[Links]) -> Iterator[Question]:
    """Yield each channel's requests, in the order in which they were asked, and no repeats."""
    extents, listed = [_extent(links) for links in channels], _Listed(channels)
    for links, extent, silence in zip(channels, extents, silences(extents), strict=True):
        recent = []
        for position, question in listed.of(links):
            if position < len(links) - RECENT_MESSAGES:
                yield question
            else:
                recent.append((position, question))
        waits = [(at, each.wait_seconds) for at, each in recent]
        recency = Recency(extent, silence, waits, links.usual_wait)
        yield from (recency.marked(*each) for each in recent)


class _Listed:
    """Goes through a log's requests once, to find those that belong together."""

    def __init__(self, channels: Sequence[Links]) -> None:
        self._threads = {t.starter: t for links in channels if (t := _thread(links)) and t.starter}
        self._held: dict[str, list[_Found]] = {}
        if sum(map(len, channels)) <= _HELD:
            self._held = {links.channel.name: list(self._found(links)) for links in channels}
        self._repeats: set[Key | None] = set()
        texts: dict[Asking, str] = {}
        for links in channels:
            for _, asking, question in self._found(links):
                texts[asking] = question.text
                threads = filter(None, map(self._threads.get, asking.starters))
                restated = filter(None, (thread.restated for thread in threads))
                self._repeats.update(key for key in restated if key[0] != asking.channel)
        self._copies = defaultdict[Key, list[Key]](list)
        positions = defaultdict[str, list[int]](list)
        for _, own in groupby(sorted(texts), attrgetter("asker")):
            for asking, original in originals((), own, texts.__getitem__):
                if original:
                    self._copies[original].append(asking.key)
                    self._repeats.add(asking.key)
                    positions[asking.channel].append(asking.position)
        self._questions = {
            asking.key: question
            for links in channels
            if links.channel.name in positions
            for _, asking, question in self._found(links, positions[links.channel.name])
            if asking.key in self._repeats
        }

    def of(self, links: Links) -> Iterator[tuple[int, Question]]:
        """Yield a channel's requests as they are listed, with their positions."""
        for position, asking, question in self._found(links):
            if question.status != "dismissed" and asking.key not in self._repeats:
                copies = [self._questions[key] for key in self._copies.get(asking.key, ())]
                yield position, combined(question, copies)

    def _found(self, links: Links, near: Sequence[int] | None = None) -> Iterable[_Found]:
        """Return a channel's requests: at least those in the topics of the positions `near`."""
        if links.channel.name in self._held:
            return self._held[links.channel.name]
        wanted = None if links.corrections else _may_ask(links)
        return _in_order(links, wanted if near is None else _topics_at(links, near), self._threads)


def _thread(links: Links) -> TopicRequests | None:
    """Return a channel's first topic, if the channel is a thread that was opened on a message."""
    if len(links) and starter_of(links.channel.messages[0]):
        return next(_topics(links, _topics_at(links, [0])))[1]
    return None


def _topics_at(links: Links, positions: Sequence[int]) -> NDArray[np.bool_]:
    return np.bincount(links.topics[list(positions)], minlength=len(links)) > 0


def _extent(links: Links) -> Extent:
    messages = links.channel.messages
    first = next((message.time for message in messages if message.time), None)
    last = first and next(message.time for message in reversed(messages) if message.time)
    return Extent(len(links), first, last)


def _in_order(
    links: Links, wanted: NDArray[np.bool_] | None, threads: Mapping[str, TopicRequests]
) -> Iterator[_Found]:
    """Yield the requests of some topics, holding only those of topics that overlap."""
    found = list[_Found]()
    for start, topic in _topics(links, wanted):
        while found and found[0][0] < start:
            yield heappop(found)
        for position, own in topic.questions():
            question = topic.with_threads(own, threads.get) if threads else own
            heappush(found, (position, topic.asking(question), question))
    yield from sorted(found)


def _topics(links: Links, wanted: NDArray[np.bool_] | None) -> Iterator[tuple[int, TopicRequests]]:
    """Yield some topics in order, each with the position of its first message."""
    naming = _naming(links, wanted)
    for members in numbered_groups(links, wanted):
        topic = TopicRequests(members)
        for id_ in topic.records.keys() & naming.keys() if naming else ():
            for position, record in naming[id_]:
                topic.add_naming(position, record)
        yield members[0][0], topic


def _may_ask(links: Links) -> NDArray[np.bool_]:
    """Return which topics can hold a request. Making the others' records would be wasted work."""
    least = min((each or STANDARD).request for each in {None, *links.thresholds})
    return np.bincount(links.topics, np.nan_to_num(links.roles[:, 0], nan=1), len(links)) >= (
        least * 0.99
    )


def _naming(links: Links, wanted: NDArray[np.bool_] | None) -> dict[str, list[tuple[int, Record]]]:
    """Return, by a message's id, the records that name it: at least for the topics `wanted`."""
    messages = links.channel.messages if links.corrections else ()
    named = {at for at, message in enumerate(messages) if message.id in links.corrections}
    others = links.may_answer.items()
    named.update(at for at, (other, _) in others if wanted is None or wanted[links.topics[other]])
    indexes = np.array(sorted(named), np.int64)
    naming: dict[str, list[tuple[int, Record]]] = {}
    for position, record in numbered_records(links, indexes):
        for id_ in messages_named_by(record):
            naming.setdefault(id_, []).append((position, record))
    return naming
