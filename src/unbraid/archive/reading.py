"""Reading an archive as the links of its channels: all of it, or what a period needs."""

import math
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path

from unbraid.archive.channel_table import ChannelTable
from unbraid.archive.database import snapshot
from unbraid.archive.message_table import MessageTable, Stored
from unbraid.archive.request_index import RequestIndex
from unbraid.archive.search_index import SearchIndex
from unbraid.core.errors import InputError
from unbraid.core.links import Links
from unbraid.core.progress import Progress, silent
from unbraid.core.records import Record
from unbraid.insights.arguments import When
from unbraid.insights.period import parse_bound
from unbraid.readers.channels.saved_channel import SavedChannel
from unbraid.readers.channels.store import Spool
from unbraid.readers.choice import ChannelChoice
from unbraid.requests.recency import usual_wait
from unbraid.requests.repeats import Key

READ_WHOLE = 20_000
"""An archive of at most so many messages is read whole for any period, since that is quick."""

_CURRENT_AND_FIRST = """
SELECT channel, topic FROM messages WHERE channel = ?1 AND position >= ?2 - 1 UNION
SELECT * FROM (SELECT channel, topic FROM messages WHERE channel = ?1 ORDER BY position LIMIT 1)
"""

MOST_OLD_OPEN = 300
"""A report shows no more open requests from before its period, so the others are only counted."""


def read_archive(
    path: Path,
    choice: ChannelChoice,
    since: When | None = None,
    progress: Progress = silent,
) -> list[Links]:
    """Return the links of an archive's channels, with people's marks and corrections applied.

    Args:
        since: Only what `rows_since` yields for this period is needed.
    """
    with snapshot(path) as connection:
        messages, channels = MessageTable(connection), ChannelTable(connection).all()
        if not channels:
            raise InputError(f"{path}: holds no messages yet. Store some with unbraid add.")
        names = choice.among(ChannelTable(connection).categories())
        total, start = sum(map(messages.length, names)), -math.inf
        dated = [name for name in names if "T" in (channels[name].last_time or "")]
        index = RequestIndex(connection)
        if since is not None and dated and total > READ_WHOLE and not index.is_outdated():
            latest = max(channels[name].latest for name in dated)
            start = start_of(since, min(latest, ChannelTable(connection).latest()))
        load_vectors(connection)
        spool, found, done = Spool(), [], 0
        starts = {name: start if name in dated else -math.inf for name in names}
        for name, rows, unread in rows_since(connection, starts):
            links = links_of_records(name, (row.record for row in rows), spool)
            if len(links) < (length := messages.length(name)) and starts[name] > -math.inf:
                wait = usual_wait(length, index.waits(name, length))
                links = replace(links, usual_wait=wait, unread_open=unread)
            found.append(links)
            progress("Reading", done := done + length, total)
    return found


def load_vectors(connection: sqlite3.Connection) -> None:
    """Take in the stored sentence vectors, so that a report or an FAQ need not make them."""
    if not (index := SearchIndex(connection)).is_outdated():
        index.load_vectors()


def start_of(since: When, end: float) -> float:
    """Return when the period starts that a report compares the one from `since` to `end` with."""
    seconds, from_end = parse_bound(since, "since")
    return end - 2 * (seconds if from_end else max(end - seconds, 0))


def rows_since(
    connection: sqlite3.Connection, starts: Mapping[str, float]
) -> Iterator[tuple[str, Iterator[Stored], int]]:
    """Yield each channel's rows from its moment on, after the earlier topics that a report needs.

    Those are the topics that go on after it, those with an open request or a thread, the channel's
    first and last, which tell what time it covers, and those with answers to, or repeats of, any
    of them. Of the earlier open requests only the latest `MOST_OLD_OPEN` are needed, and each
    channel comes with the number of those that its rows lack.
    """
    messages = MessageTable(connection)
    firsts = {
        name: 0 if start == -math.inf else messages.span(name, start, math.inf).start
        for name, start in starts.items()
    }
    index = RequestIndex(connection)
    old = {name: index.open_topics(name, first) for name, first in firsts.items() if first}
    latest = sorted(((at, name, topic) for name in old for at, topic in old[name]), reverse=True)
    wanted = [(name, topic) for _, name, topic in latest[:MOST_OLD_OPEN]]
    topics = _needed_topics(connection, firsts, wanted) if old else {}
    for name, first in firsts.items():
        earlier = messages.in_topics(name, topics[name], first) if first else ()
        unread = sum(topic not in topics[name] for _, topic in old.get(name, ()))
        yield name, chain(earlier, messages.onward(name, first)), unread


def _needed_topics(
    connection: sqlite3.Connection, firsts: Mapping[str, int], wanted: Iterable[Key]
) -> dict[str, set[str]]:
    messages, index = MessageTable(connection), RequestIndex(connection)
    beside = defaultdict[Key, list[Key]](list)
    for one, other in index.repeats():
        beside[one].append(other)
        beside[other].append(one)
    waiting = [*wanted, *index.topics_with_threads()]
    for name, first in firsts.items():
        waiting += connection.execute(_CURRENT_AND_FIRST, (name, first))
    waiting += index.topics_in_reach(set(waiting))
    needed = {name: set[str]() for name in firsts}
    while waiting:
        name, topic = waiting.pop()
        if name in needed and topic not in needed[name]:
            needed[name].add(topic)
            waiting += beside.get((name, topic), ())
            waiting += ((name, row.record.topic) for row in messages.naming(name, topic))
    return needed


def links_of_records(name: str, records: Iterable[Record], spool: Spool) -> Links:
    """Return the links of some whole topics."""
    channel = SavedChannel(name, spool)
    for record in records:
        channel.add(record)
    return channel.links(is_part=True)
