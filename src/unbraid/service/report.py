"""The report of a stored chat.

It is made in a process of its own, which this module is also the program of. In the server's, it
would hold up every other request for as long as it takes.
"""

import math
import sqlite3
import subprocess
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import msgspec

from unbraid.archive.channel_table import ChannelTable, stamp_of
from unbraid.archive.database import snapshot
from unbraid.archive.message_table import Stored
from unbraid.archive.reading import links_of_records, load_vectors, rows_since, start_of
from unbraid.archive.request_index import RequestIndex
from unbraid.archive.request_list import Query, RequestList
from unbraid.archive.store import Archive, NotFoundError
from unbraid.core.clock import start_of_future
from unbraid.core.errors import OutputError, UnbraidError
from unbraid.core.links import Links
from unbraid.core.records import Record
from unbraid.insights.period import Bound, parse_bound
from unbraid.readers.channels.store import Spool
from unbraid.requests.question import Question

_REFUSED = 3
"""The exit status with which the process gives a message for the user in place of a page."""


def report_page(archive: Archive, since: str, channel: str = "") -> bytes:
    """Return the report as HTML. Only what its period needs is read."""
    parse_bound(since, "since")
    if channel and channel not in archive.channels():
        raise NotFoundError(f"channel: there is no {channel}. GET /v1/channels lists them.")
    arguments = msgspec.json.encode([since, channel])
    # -P keeps the files of the working folder from being imported.
    command = [sys.executable, "-P", "-m", __name__, str(archive.path)]
    done = subprocess.run(command, input=arguments, stdout=subprocess.PIPE, check=False)
    if done.returncode == _REFUSED:
        raise UnbraidError(done.stdout.decode())
    if done.returncode:
        raise OutputError("The report could not be made. The server's log says why.")
    return done.stdout


def write_page(path: Path, since: str, channel: str, file: BinaryIO) -> None:
    """Write the report of a channel, or of all if `channel` is empty."""
    from unbraid.insights.report import make_report
    from unbraid.writers.report import write

    with snapshot(path) as connection:
        table, spool = ChannelTable(connection), Spool()
        latest = {n: each.latest for n, each in table.all().items() if channel in ("", n)}
        end = min(max(latest.values(), default=0), table.latest())
        start = start_of(since, end)
        starts = dict.fromkeys(latest, start)
        channels = [
            replace(links_of_records(name, _dated(rows, end), spool), unread_open=unread)
            for name, rows, unread in rows_since(connection, starts)
        ]
        questions = _questions(connection, channel, start, channels)
        load_vectors(connection)
    write(make_report(channels, since=since, questions=questions), file, to="html")


def _questions(
    connection: sqlite3.Connection, channel: str, start: float, read: Iterable[Links]
) -> list[Question]:
    """Return the requests from a moment on, and the earlier open ones in what has been read."""
    topics = {(own.channel.name, own.id_of(root)) for own in read for root in set(own.topics.data)}
    requests = RequestList(connection, RequestIndex(connection))
    recent = Query(
        channel=channel or None, since=Bound(math.floor(start), False), limit=sys.maxsize
    )
    waiting = Query(["open"], channel or None, limit=sys.maxsize, topics=topics)
    listed = (
        each.question for query in (waiting, recent) for each in requests.page(query).requests
    )
    return list({(each.channel, each.id): each for each in listed}.values())


def _dated(rows: Iterable[Stored], end: float) -> Iterator[Record]:
    """Give each record a date: its time of arrival if it has none, and none after `end`."""
    # Beside a time of arrival, the times of a chat whose clock runs ahead would look mistyped.
    is_ahead = end > start_of_future()
    for _, moment, _, record, _ in rows:
        if "T" not in (record.time or "") or moment > end:
            time = stamp_of(end if is_ahead else min(moment, end))
            record = msgspec.structs.replace(record, time=time)
        yield record


if __name__ == "__main__":
    try:
        since, channel = msgspec.json.decode(sys.stdin.buffer.read())
        write_page(Path(sys.argv[1]), since, channel, sys.stdout.buffer)
    except UnbraidError as error:
        sys.stdout.buffer.write(str(error).encode())
        sys.exit(_REFUSED)
