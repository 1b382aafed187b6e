"""The report of a stored chat."""

from collections.abc import Iterable
from datetime import UTC, datetime
from io import BytesIO
from itertools import chain

import msgspec

from unbraid.core.links import Links
from unbraid.insights.period import parse_bound
from unbraid.insights.report import make_report
from unbraid.readers.channels.saved_channel import SavedChannel, SavedRecord
from unbraid.readers.channels.store import Spool
from unbraid.readers.times.timestamps import iso
from unbraid.service.message_table import Stored
from unbraid.service.store import ChatStore, NotFoundError
from unbraid.writers.report import write


def report_page(store: ChatStore, since: str, channel: str = "") -> bytes:
    """Return the report as HTML. Only its period and the equally long one before are read."""
    latest = store.channels()
    if channel:
        if channel not in latest:
            raise NotFoundError(f"channel: there is no {channel}. GET /v1/channels lists them.")
        latest = {channel: latest[channel]}
    end, (seconds, from_end) = max(latest.values(), default=0), parse_bound(since, "since")
    start = end - 2 * (seconds if from_end else max(end - seconds, 0))
    # The requests are read first, so that each is among the records even if more come meanwhile.
    questions = list(chain.from_iterable(store.questions_since(name, start) for name in latest))
    spool, page = Spool(), BytesIO()
    channels = [_links(name, store.stretch(name, start), spool) for name in latest]
    write(make_report(channels, since=since, questions=questions), page, to="html")
    return page.getvalue()


def _links(name: str, rows: Iterable[Stored], spool: Spool) -> Links:
    channel, ids = SavedChannel(name, spool), set[str]()
    for _, moment, _, record in rows:
        saved = msgspec.convert(record, SavedRecord, from_attributes=True)
        saved.parent = saved.parent if saved.parent in ids else None
        saved.time = saved.time or iso(datetime.fromtimestamp(moment, UTC))
        ids.add(record.id)
        channel.add(saved)
    return channel.links()
