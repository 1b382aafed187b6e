"""The report of a stored chat."""

from collections.abc import Iterable
from datetime import UTC, datetime
from io import BytesIO

import msgspec

from unbraid.archive.message_table import Stored
from unbraid.archive.request_list import Query
from unbraid.archive.store import Archive, NotFoundError
from unbraid.core.links import Links
from unbraid.insights.period import parse_bound
from unbraid.insights.report import make_report
from unbraid.readers.channels.saved_channel import SavedChannel
from unbraid.readers.channels.store import Spool
from unbraid.readers.times.timestamps import iso
from unbraid.writers.report import write

_PAGE = 2000
"""Requests that are read at a time."""


def report_page(archive: Archive, since: str, channel: str = "") -> bytes:
    """Return the report as HTML. Only its period and the equally long one before are read."""
    latest = archive.channels()
    if channel:
        if channel not in latest:
            raise NotFoundError(f"channel: there is no {channel}. GET /v1/channels lists them.")
        latest = {channel: latest[channel]}
    end, (seconds, from_end) = max(latest.values(), default=0), parse_bound(since, "since")
    start = end - 2 * (seconds if from_end else max(end - seconds, 0))
    # The requests are read first, so that each is among the records even if more come meanwhile.
    query = Query(channel=channel or None, since=start, limit=_PAGE)
    questions = list(archive.all_questions(query))
    spool, page = Spool(), BytesIO()
    channels = [_links(name, archive.stretch(name, start), spool) for name in latest]
    write(make_report(channels, since=since, questions=questions), page, to="html")
    return page.getvalue()


def _links(name: str, rows: Iterable[Stored], spool: Spool) -> Links:
    channel, ids = SavedChannel(name, spool), set[str]()
    for _, moment, _, record, _ in rows:
        parent = record.parent if record.parent in ids else None
        time = record.time or iso(datetime.fromtimestamp(moment, UTC))
        ids.add(record.id)
        channel.add(msgspec.structs.replace(record, parent=parent, time=time))
    return channel.links()
