"""Listing the archive's requests, a page at a time."""

import base64
import sqlite3
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter, gt, lt
from typing import Any, Literal, NamedTuple

import msgspec

from unbraid.archive.channel_table import ChannelTable, Now
from unbraid.archive.corrections import CorrectionTable
from unbraid.archive.marks import Mark, mark_of
from unbraid.archive.request_index import RequestIndex
from unbraid.core.errors import InputError
from unbraid.insights.period import Bound
from unbraid.requests.order import urgency
from unbraid.requests.question import Question, Status
from unbraid.requests.recency import Recency, silences

Order = Literal["oldest", "newest", "surest"]

LISTED: tuple[Status, ...] = ("open", "answered", "solved", "handled")
"""The statuses of what counts as a request."""

_ROUGH_ORDERS = {
    "oldest": "moment",
    "newest": "moment DESC",
    "surest": "status != 'open', waiting DESC",
}
"""The part of each order that SQLite can give, so that a page needs only the first rows."""


@dataclass(frozen=True)
class Query:
    """Which requests to list.

    Attributes:
        since: Counts back from the archive's `Now`, if it is a length.
        after: The `next` of the page before.
        topics: Keeps only the requests in these, each given by its channel and id.
    """

    statuses: Sequence[Status] = LISTED
    channel: str | None = None
    since: Bound | None = None
    order: Order = "oldest"
    after: str | None = None
    limit: int = 100
    topics: Container[tuple[str, str]] | None = None


class Listed(NamedTuple):
    """A request, with the number of messages in its topic and the text of the first.

    Attributes:
        age_seconds: The time from it to the archive's `Now`.
    """

    question: Question
    topic_size: int
    topic_opening: str
    age_seconds: int
    mark: Mark | None


class Page(NamedTuple):
    """Part of a list, the `after` of the next part if there is one, and the whole list's length."""

    requests: list[Listed]
    next: str | None
    total: int
    now: Now


class _Row(NamedTuple):
    moment: float
    channel: str
    position: int
    id: str
    topic: str
    time: str | None
    waiting: float
    status: Status


class RequestList:
    """Reads the requests as they stand now. Make a new one after any change."""

    def __init__(self, connection: sqlite3.Connection, index: RequestIndex) -> None:
        self._db, self._index, channels = connection, index, ChannelTable(connection)
        self._now = now = channels.now()
        extents = channels.extents(now)
        quiet = silences(list(extents.values()), now=now.seconds if now.is_live else None)
        self._recency = {
            name: Recency(extent, silence, index.waits(name, extent.length))
            for (name, extent), silence in zip(extents.items(), quiet, strict=True)
        }

    def page(self, query: Query) -> Page:
        """Return the requests that a query asks for."""
        where, values = self._conditions(query)
        columns, order = ", ".join(_Row._fields), _ROUGH_ORDERS[query.order]
        select = f"SELECT {columns} FROM requests WHERE {where} ORDER BY {order}"
        with closing(self._db.execute(select, values)) as found:
            rows: Iterable[_Row] = map(_Row._make, found)
            if query.topics is None:
                count = f"SELECT count(*) FROM requests WHERE {where}"
                [total] = self._db.execute(count, values).fetchone()
            else:
                rows = [row for row in rows if (row.channel, row.topic) in query.topics]
                total = len(rows)
            keyed = sorted(self._candidates(rows, query), reverse=query.order == "newest")
        chosen = keyed[: query.limit]
        listed = (
            self.find(row.channel, row.topic, row.id, row.position, row.moment) for _, row in chosen
        )
        following = _written_key(chosen[-1][0]) if len(keyed) > len(chosen) else None
        return Page(list(filter(None, listed)), following, total, self._now)

    def find(
        self, channel: str, topic_id: str, id_: str, position: int, moment: float
    ) -> Listed | None:
        """Return the request that a message opens, if it opens one."""
        topic = self._index.topic(channel, topic_id)
        if (question := self._index.question(channel, id_)) is None:
            return None
        question = self._recency[channel].marked(position, question)
        mark = mark_of(topic.records[id_], question, CorrectionTable(self._db).of)
        age = max(round(self._now.seconds - moment), 0)
        return Listed(question, len(topic.records), topic.records[topic_id].text, age, mark)

    def _conditions(self, query: Query) -> tuple[str, list[Any]]:
        where = f"status IN ({', '.join('?' * len(query.statuses))})"
        values: list[Any] = [*query.statuses]
        since = query.since
        start = since and since.moment(self._now.seconds)
        for test, value in (("channel = ?", query.channel), ("moment >= ?", start)):
            if value is not None:
                where += f" AND {test}"
                values.append(value)
        return where, values

    def _candidates(
        self, rows: Iterable[_Row], query: Query
    ) -> Iterator[tuple[tuple[Any, ...], _Row]]:
        """Yield keys and rows after `query.after`, until no later row could be on the page."""
        last = _read_key(query.after, query.order) if query.after else None
        is_surest, follows = query.order == "surest", lt if query.order == "newest" else gt
        in_place = 0
        for _, tied in groupby(rows, attrgetter("waiting" if is_surest else "moment")):
            if in_place > query.limit:
                return
            for row in tied:
                key = self._urgency(row) if is_surest else row[:3]
                if last is None or follows(key, last):
                    # A request that is too recent comes later than the rough order has it.
                    in_place += not (is_surest and self._is_too_recent(row))
                    yield key, row

    def _is_too_recent(self, row: _Row) -> bool:
        recency = self._recency[row.channel]
        return row.status == "open" and recency.is_too_recent(row.position, row.time)

    def _urgency(self, row: _Row) -> tuple[Any, ...]:
        too_recent = self._is_too_recent(row)
        key = urgency(row.status, row.waiting, row.time, row.channel, too_recent=too_recent)
        return *key, row.position


def _written_key(key: Sequence[Any]) -> str:
    return base64.urlsafe_b64encode(msgspec.json.encode(key)).decode().rstrip("=")


def _read_key(written: str, order: Order) -> tuple[Any, ...]:
    kind = tuple[bool, bool, float, str, str, int] if order == "surest" else tuple[float, str, int]
    try:
        return msgspec.json.decode(base64.urlsafe_b64decode(f"{written}=="), type=kind)
    except ValueError:
        raise InputError(
            "after: not the `next` of an earlier page in this order. Leave it out to start."
        ) from None
