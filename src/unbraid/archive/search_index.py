"""The stored passages of each topic, and which topics have changed since theirs were made.

Passages hold a chat's words, so they are stored as its texts are: in rows that are only appended
and overwritten in place. Triggers zero a topic's row in the statement that edits, deletes or moves
one of its messages. Its requests' sentence vectors are stored and zeroed in the same way, and also
with any other topic that holds one of their answers. The tables follow from the messages, so they
need no migration.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from unbraid.archive.message_table import MessageTable
from unbraid.archive.request_index import RequestIndex
from unbraid.core.records import Record
from unbraid.insights.answers import gist_of
from unbraid.insights.search import passages
from unbraid.insights.search.passages import Passage, Request, passages_of
from unbraid.insights.words.sentences import (
    ENCODED_FOR_AN_FAQ,
    Gist,
    cache_packed,
    packed_if_cached,
)
from unbraid.requests import RULES_VERSION

_VERSION = 1000 * passages.VERSION + RULES_VERSION


def _zeroing(keys: str, tables: Sequence[str] = ("search_passages", "search_vectors")) -> list[str]:
    change = f"SET data = zeroblob(length(data)) WHERE key IN (SELECT key FROM {keys});"
    return [f"UPDATE {table} {change}" for table in tables]


def _stale(row: str) -> str:
    values = f"{row}.channel, {row}.topic"
    return f"INSERT OR REPLACE INTO search_stale (channel, topic) VALUES ({values});"


_OLD = "WHERE channel = old.channel AND topic = old.topic"
_ERASED = f"""
    {" ".join(_zeroing(f"search_topics {_OLD}"))}
    DELETE FROM search_topics {_OLD};
    {" ".join(_zeroing(f"search_answers {_OLD}", ["search_vectors"]))}
    DELETE FROM search_answers {_OLD};
    {_stale("old")}
"""
_TABLES = (
    "search_passages (key INTEGER PRIMARY KEY, data BLOB NOT NULL)",
    "search_vectors (key INTEGER PRIMARY KEY, data BLOB NOT NULL)",
    "search_topics (channel TEXT, topic TEXT, key INTEGER, PRIMARY KEY (channel, topic)) "
    "WITHOUT ROWID",
    # The keys of other topics' vectors that were made from this topic's answers.
    "search_answers (channel TEXT, topic TEXT, key INTEGER, PRIMARY KEY (channel, topic, key)) "
    "WITHOUT ROWID",
    # The key rises with each change, by which a reader knows what it has yet to take in.
    "search_stale (key INTEGER PRIMARY KEY AUTOINCREMENT, channel TEXT, topic TEXT, "
    "UNIQUE (channel, topic))",
)
_TRIGGERS = {
    "added": f"AFTER INSERT ON messages BEGIN {_stale('new')} END",
    "changed": f"AFTER UPDATE OF topic, text_key, channel ON messages BEGIN {_stale('new')} END",
    "erased": "AFTER UPDATE OF topic, text_key, channel ON messages WHEN (old.channel, old.topic, "
    f"old.text_key) IS NOT (new.channel, new.topic, new.text_key) BEGIN {_ERASED} END",
    "removed": f"AFTER DELETE ON messages BEGIN {_ERASED} END",
    "request_added": f"AFTER INSERT ON requests BEGIN {_stale('new')} END",
    "request_removed": f"AFTER DELETE ON requests BEGIN {_stale('old')} END",
}


class Indexed(NamedTuple):
    """A topic's passages, each with its time in seconds since 1970."""

    channel: str
    topic: str
    passages: list[tuple[Passage, float]]


_decode = msgspec.msgpack.Decoder(Indexed).decode


class SearchIndex:
    """Reads and writes the passages. The caller holds the transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db, self._messages = connection, MessageTable(connection)
        self._requests = RequestIndex(connection)

    def is_outdated(self) -> bool:
        """Say whether the index was made by other rules than this release's, or not at all."""
        query = "SELECT version FROM indexes WHERE name = 'search'"
        return self._db.execute(query).fetchone() != (_VERSION,)

    def reset(self) -> None:
        """Make the tables if they are missing, and take every topic as changed."""
        for table in _TABLES:
            self._db.execute(f"CREATE TABLE IF NOT EXISTS {table}")
        for name, trigger in _TRIGGERS.items():
            self._db.execute(f"DROP TRIGGER IF EXISTS search_{name}")
            self._db.execute(f"CREATE TRIGGER search_{name} {trigger}")
        for statement in _zeroing("search_topics"):
            self._db.execute(statement)
        self._db.execute("DELETE FROM search_topics")
        self._db.execute(
            "INSERT OR REPLACE INTO search_stale (channel, topic) "
            "SELECT DISTINCT channel, topic FROM messages"
        )
        self._db.execute("INSERT OR REPLACE INTO indexes VALUES ('search', ?)", (_VERSION,))

    def count_stale(self) -> int:
        """Return how many topics have changed since their passages were made."""
        return self._db.execute("SELECT count(*) FROM search_stale").fetchone()[0]

    def stale(self, after: int = 0, limit: int = -1) -> list[tuple[int, str, str]]:
        """Return the key, channel and id of the topics that have changed, from after a key on."""
        query = "SELECT key, channel, topic FROM search_stale WHERE key > ? ORDER BY key LIMIT ?"
        return self._db.execute(query, (after, limit)).fetchall()

    def store(self, channel: str, topic: str) -> None:
        """Make a topic's passages again, and keep those of its vectors that are at hand."""
        where, place = "WHERE channel = ? AND topic = ?", (channel, topic)
        self.load_vectors(place)
        records, requests = self.read(channel, topic)
        for statement in _zeroing(f"search_topics {where}"):
            self._db.execute(statement, place)
        data = msgspec.msgpack.encode(self._indexed(channel, topic, records, requests))
        key = self._db.execute("INSERT INTO search_passages (data) VALUES (?)", (data,)).lastrowid
        if vectors := packed_if_cached(_gists(records, requests)):
            self._db.execute("INSERT INTO search_vectors VALUES (?, ?)", (key, vectors))
            answering = {(r.channel, r.topic) for each in requests for r in each.answer} - {place}
            query = "INSERT INTO search_answers VALUES (?, ?, ?)"
            self._db.executemany(query, ((*other, key) for other in answering))
        self._db.execute("INSERT OR REPLACE INTO search_topics VALUES (?, ?, ?)", (*place, key))
        self._db.execute(f"DELETE FROM search_stale {where}", place)

    def recent_gists(self, count: int) -> list[Gist]:
        """Return what the requests say in the changed topics of the `count` latest requests."""
        query = (
            "SELECT DISTINCT channel, topic FROM (SELECT channel, topic FROM requests "
            "WHERE status NOT IN ('repeated', 'dismissed') ORDER BY moment DESC LIMIT ?) "
            "JOIN search_stale USING (channel, topic)"
        )
        gists = []
        for place in self._db.execute(query, (count,)).fetchall():
            self.load_vectors(place)
            gists += _gists(*self.read(*place))
        return gists

    def load_vectors(self, place: tuple[str, str] | None = None) -> None:
        """Put a topic's stored vectors into the process's cache, or else the latest topics'."""
        query = "SELECT data FROM search_vectors"
        if place:
            query += " JOIN search_topics USING (key) WHERE channel = ? AND topic = ?"
        else:
            query += f" ORDER BY key DESC LIMIT {ENCODED_FOR_AN_FAQ}"
        rows = self._db.execute(query, place or ()).fetchall()
        cache_packed(b"".join(data for (data,) in reversed(rows) if any(data)))

    def last_key(self) -> int:
        """Return the key of the passages that were stored last."""
        return self._db.execute("SELECT coalesce(max(key), 0) FROM search_passages").fetchone()[0]

    def stored(self, after: int) -> Iterator[Indexed]:
        """Yield the passages that were stored after a key, and have not been erased."""
        rows = self._db.execute("SELECT data FROM search_passages WHERE key > ?", (after,))
        return (_decode(data) for (data,) in rows if data[0])

    def every_topic(self) -> list[tuple[str, str]]:
        """Return the channel and the id of each topic."""
        return self._db.execute("SELECT DISTINCT channel, topic FROM messages").fetchall()

    def indexed(self, channel: str, topic: str) -> Indexed:
        """Return a topic's passages as its messages are now. One that is gone has none."""
        return self._indexed(channel, topic, *self.read(channel, topic))

    def _indexed(
        self, channel: str, topic: str, records: Sequence[Record], requests: Sequence[Request]
    ) -> Indexed:
        query = (
            "SELECT id, moment FROM messages INDEXED BY messages_by_topic "
            "WHERE channel = ? AND topic = ?"
        )
        moments = dict(self._db.execute(query, (channel, topic)))
        found = passages_of(records, requests) if moments else ()
        return Indexed(channel, topic, [(each, moments[each.first]) for each in found])

    def read(self, channel: str, topic: str) -> tuple[list[Record], list[Request]]:
        """Return a topic's records and its requests, each with its thread and its repeats."""
        records = self._requests.topic(channel, topic).records
        query = (
            "SELECT id FROM messages INDEXED BY messages_by_topic "
            "WHERE channel = ?1 AND topic = ?2 AND "
            "(SELECT status FROM requests WHERE channel = ?1 AND position = messages.position) "
            "NOT IN ('repeated', 'dismissed') ORDER BY position"
        )
        ids = self._db.execute(query, (channel, topic)).fetchall()
        questions = (self._requests.question(channel, id_) for (id_,) in ids)
        return list(records.values()), [Request.of(each) for each in questions if each]


def _gists(records: Sequence[Record], requests: Sequence[Request]) -> list[Gist]:
    own = {each.id: each for each in records}
    return [gist_of(asked, answer, own[asked.id].mentions) for asked, answer, _ in requests]
