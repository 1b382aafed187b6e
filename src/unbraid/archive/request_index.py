"""Keeping the index of requests in step with the stored messages."""

import sqlite3
from collections import OrderedDict
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import islice

from unbraid.archive.asking_table import AskingTable
from unbraid.archive.corrections import CorrectionTable
from unbraid.archive.message_table import MessageTable, Stored
from unbraid.core.corrections import LAST
from unbraid.core.records import Record
from unbraid.requests import RULES_VERSION
from unbraid.requests.listing import Listing
from unbraid.requests.question import Question
from unbraid.requests.recency import RECENT_MESSAGES
from unbraid.requests.repeats import REACH, WEEK, Key
from unbraid.requests.topic import TopicRequests, messages_named_by

MOST_RECORDS = 30_000
"""The topics that were used last stay in memory, up to about this many records in all."""

_REPEATS = """
SELECT own.channel, own.topic, first.channel, first.topic FROM askings asking
CROSS JOIN requests own ON own.channel = asking.channel AND own.position = asking.position
CROSS JOIN messages first ON first.channel = json_extract(original, '$[0]')
    AND first.id = json_extract(original, '$[1]')
WHERE original != 'null'
"""

_WITH_THREADS = """
SELECT own.channel, own.topic FROM messages thread INDEXED BY messages_by_starter
CROSS JOIN starters ON starter = thread.reply_to
CROSS JOIN messages own ON own.channel = starters.channel AND own.id = starters.id
WHERE thread.position = 0
"""


class RequestIndex:
    """Finds requests again in the topics that change. The caller holds the transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db, self._messages = connection, MessageTable(connection)
        self._corrections = CorrectionTable(connection)
        self._held: OrderedDict[tuple[str, str], TopicRequests] = OrderedDict()
        self._size = 0
        self.askings = AskingTable(connection, self.topic)
        self._listing = Listing(self.askings)

    def is_outdated(self) -> bool:
        """Say whether the index was made by other rules than this release's, or not at all."""
        query = "SELECT version FROM indexes WHERE name = 'requests'"
        return self._db.execute(query).fetchone() != (RULES_VERSION,)

    def rebuild(self) -> None:
        """Index every topic."""
        self.forget()
        self._db.execute("DELETE FROM requests")
        self.askings.clear()
        for channel in self._messages.channels():
            for topic_id in self._messages.topics(channel):
                topic = self.topic(channel, topic_id)
                self._store(channel, [each.id for _, each in topic.questions()])
        self._db.execute("INSERT OR REPLACE INTO indexes VALUES ('requests', ?)", (RULES_VERSION,))

    def topic(self, channel: str, topic_id: str) -> TopicRequests:
        """Return the requests of a stored topic."""
        topic = self._take(channel, topic_id) or self._read(channel, topic_id)
        self._hold(channel, topic_id, topic)
        return topic

    def open_topics(self, channel: str, stop: int) -> list[tuple[float, str]]:
        """Return the moment and the topic of each open request before a position."""
        query = (
            "SELECT moment, topic FROM requests "
            "WHERE channel = ? AND position < ? AND status = 'open'"
        )
        return self._db.execute(query, (channel, stop)).fetchall()

    def repeats(self) -> Iterator[tuple[Key, Key]]:
        """Yield the topic of each repeat, and that of what it repeats, by channel and id."""
        return ((row[:2], row[2:]) for row in self._db.execute(_REPEATS))

    def topics_in_reach(self, topics: Container[Key]) -> Iterator[Key]:
        """Yield the topics that fill the `REACH` of the open requests in these topics.

        Without them, requests of a busy asker that lie too far apart would be taken for repeats.
        """
        query = "SELECT channel, topic, id FROM requests WHERE status = 'open'"
        for channel, topic, id_ in self._db.execute(query).fetchall():
            if (channel, topic) in topics and (own := self.askings.get((channel, id_))):
                later = list(islice(self.askings.onward(own), 1, REACH + 1))
                for side in (self.askings.before(own), later) if own.asker else ():
                    if sum(abs(each.moment - own.moment) <= WEEK for each in side) == REACH:
                        yield from filter(None, (self.askings.topic_key(e.key) for e in side))

    def topics_with_threads(self) -> set[Key]:
        """Return the topics with a request that a Discord thread was opened on."""
        return set(self._db.execute(_WITH_THREADS))

    def waits(self, channel: str, length: int) -> Iterator[tuple[int, int | None]]:
        """Yield the position and the wait of each recent request of a channel of this length."""
        query = "SELECT position, wait_seconds FROM requests WHERE channel = ? AND position >= ?"
        yield from self._db.execute(
            f"{query} AND status NOT IN ('dismissed', 'repeated')",
            (channel, length - RECENT_MESSAGES),
        )

    def question(self, channel: str, id_: str) -> Question | None:
        """Return the request that a message opens, with its thread and whatever repeats it."""
        return self._listing.question((channel, id_))

    def note_added(self, channel: str, added: Sequence[Stored]) -> None:
        """Take in the new messages at a channel's end, which have no corrections yet."""
        by_topic: dict[str, list[Stored]] = {}
        for row in added:
            by_topic.setdefault(row.record.topic, []).append(row)
        changed: set[str] = set()
        for topic_id, rows in by_topic.items():
            topic = self._take(channel, topic_id)
            if topic is None:
                is_new = rows[0].record.id == topic_id
                topic = (
                    TopicRequests() if is_new else self._read(channel, topic_id, rows[0].position)
                )
            for row in rows:
                if extended := topic.extended_mark(row.record):
                    self._limit_mark(channel, *extended)
                    topic = self._read(channel, topic_id, row.position)
                changed |= topic.add(row.position, row.record)
            self._hold(channel, topic_id, topic)
        for row in added:
            for named in self._named_by(row.record):
                changed |= self.topic(channel, named).add_naming(row.position, row.record)
        self._store(channel, changed)

    def note_changed(self, channel: str, records: Iterable[Record]) -> None:
        """Take in that messages have changed. Give each one's record as it was and as it is."""
        topic_ids = set()
        for record in records:
            topic_ids |= {record.topic, *self._named_by(record)}
        for topic_id in topic_ids:
            self._take(channel, topic_id)
        changed = set(topic_ids)
        for topic in (self.topic(channel, topic_id) for topic_id in topic_ids):
            changed.update(
                id_
                for id_ in topic.records
                if topic.question(id_) or self.askings.get((channel, id_))
            )
        self._store(channel, changed)

    def forget(self) -> None:
        """Drop the topics in memory, which may hold changes that were not stored after all."""
        self._held.clear()
        self._size = 0

    def _named_by(self, record: Record) -> set[str]:
        """Return the topics of the messages that a record names."""
        ids = messages_named_by(record)
        rows = self._messages.find_all(record.channel, ids) if ids else ()
        return {row.record.topic for row in rows}

    def _limit_mark(self, channel: str, id_: str, last: str) -> None:
        ranks = self._corrections.of(channel, id_)
        ranks[max(ranks)] = {**ranks[max(ranks)], LAST: last}
        self._corrections.replace(channel, {id_: ranks})

    def _read(self, channel: str, topic_id: str, stop: float = float("inf")) -> TopicRequests:
        rows = self._messages.topic(channel, topic_id)
        topic = TopicRequests((row.position, row.record) for row in rows if row.position < stop)
        for row in self._messages.naming(channel, topic_id):
            topic.add_naming(row.position, row.record)
        return topic

    def _take(self, channel: str, topic_id: str) -> TopicRequests | None:
        if topic := self._held.pop((channel, topic_id), None):
            self._size -= len(topic.records)
        return topic

    def _hold(self, channel: str, topic_id: str, topic: TopicRequests) -> None:
        while self._held and self._size + len(topic.records) > MOST_RECORDS:
            self._take(*next(iter(self._held)))
        self._held[channel, topic_id] = topic
        self._size += len(topic.records)

    def _store(self, channel: str, ids: Iterable[str]) -> None:
        """Write or remove the index's rows for some messages, and for all that they affect."""
        message = "FROM messages WHERE channel = ?1 AND id = ?2"
        for key in self._listing.update((channel, id_) for id_ in ids):
            if question := self._listing.question(key):
                status = "repeated" if self._listing.is_repeat(key) else question.status
                self._db.execute(
                    "INSERT OR REPLACE INTO requests "
                    f"SELECT channel, position, id, topic, time, moment, ?3, ?4, ?5 {message}",
                    (*key, question.waiting, question.wait_seconds, status),
                )
            else:
                where = f"channel = ?1 AND position = (SELECT position {message})"
                self._db.execute(f"DELETE FROM requests WHERE {where}", key)
