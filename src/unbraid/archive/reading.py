"""Reading an archive as the links of its channels: all of it, or what a period needs."""

import math
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from unbraid.archive.channel_table import ChannelTable
from unbraid.archive.database import snapshot
from unbraid.archive.message_table import MessageTable, Stored
from unbraid.archive.request_index import RequestIndex
from unbraid.core.errors import InputError
from unbraid.core.links import Links
from unbraid.core.progress import Progress, silent
from unbraid.core.records import Record
from unbraid.insights.arguments import When
from unbraid.insights.period import parse_bound
from unbraid.readers.channels.saved_channel import SavedChannel
from unbraid.readers.channels.store import Spool
from unbraid.readers.choice import ChannelChoice

READ_WHOLE = 20_000
"""An archive of at most so many messages is read whole for any period, since that is quick."""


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
        if since is not None and dated and total > READ_WHOLE:
            latest = max(channels[name].latest for name in dated)
            start = start_of(since, min(latest, ChannelTable(connection).latest()))
        spool, found, done = Spool(), [], 0
        for name in names:
            rows = rows_since(connection, name, start if name in dated else -math.inf)
            found.append(links_of_records(name, (row.record for row in rows), spool))
            progress("Reading", done := done + messages.length(name), total)
    return found


def start_of(since: When, end: float) -> float:
    """Return when the period starts that a report compares the one from `since` to `end` with."""
    seconds, from_end = parse_bound(since, "since")
    return end - 2 * (seconds if from_end else max(end - seconds, 0))


def rows_since(connection: sqlite3.Connection, channel: str, start: float) -> Iterator[Stored]:
    """Yield a channel from a moment on, in order, and the earlier topics that a report needs.

    Those are the topics that go on after it, those with an open or repeated request, the
    channel's first and last, which tell what time it covers, and those with answers to any of them.
    """
    messages = MessageTable(connection)
    if start == -math.inf or not (first := messages.span(channel, start, math.inf).start):
        return messages.onward(channel)
    topics = connection.execute(
        "SELECT topic FROM messages WHERE channel = ?1 AND position >= ?2 - 1 UNION "
        "SELECT * FROM (SELECT topic FROM messages WHERE channel = ?1 ORDER BY position LIMIT 1)",
        (channel, first),
    )
    index = RequestIndex(connection)
    wanted = {topic for (topic,) in topics} | index.open_topics(channel, first)
    wanted |= index.repeated_topics(channel, start)
    added = wanted
    while added := {r.record.topic for t in added for r in messages.naming(channel, t)} - wanted:
        wanted |= added
    earlier = messages.in_topics(channel, wanted, first)
    return chain(earlier, messages.onward(channel, first))


def links_of_records(name: str, records: Iterable[Record], spool: Spool) -> Links:
    """Return the links of some whole topics."""
    channel = SavedChannel(name, spool)
    for record in records:
        channel.add(record)
    return channel.links(is_part=True)
