"""The stored messages with their links.

Texts lie in a table of their own, which is only appended to and overwritten in place. SQLite
can leave stray copies of a row when it moves rows between pages, and these rows never move.
"""

import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

import msgspec

from unbraid.archive.channel_table import ChannelTable
from unbraid.core.clock import moments
from unbraid.core.messages import SPOKEN, Message
from unbraid.core.records import OtherParent, Record, nested_fields
from unbraid.linking.context import Numbered

_NOT_COLUMNS = ("text", "extra_parents", "candidates")
_COLUMNS = [name for name in Record.__struct_fields__ if name not in _NOT_COLUMNS]
_column_values = attrgetter(*_COLUMNS)
_NESTED_COLUMNS = [_COLUMNS.index(name) for name in nested_fields() if name in _COLUMNS]
_SELECTED = ", ".join(
    "NULL" if name in _NOT_COLUMNS[1:] else name for name in Record.__struct_fields__
)
_NESTED_FIELDS = [
    (at, each.default, msgspec.json.Decoder(each.type))
    for at, each in enumerate(msgspec.structs.fields(Record))
    if each.name in nested_fields()
]
_TEXT, _BOT = map(Record.__struct_fields__.index, ("text", "bot"))
_WITH_TEXT = "LEFT JOIN texts ON key = text_key"
_LINK_FIELDS = ("parent", "thread", "topic", "confidence", "source", "may_answer")
_NAMING = (
    ("correction", "gold_answers", "answer"),
    ("correction", "gold_solves", "solution"),
    ("may_answer", "id", "other_parent"),
)
"""Where a record can name a message of another topic: a column, its field, and the index."""

_LIVE_SECONDS = 3600
"""A message that is stored within this time of being written shows that its channel is live."""


class Stored(NamedTuple):
    """A record, with its place in its channel's order and its time in seconds since 1970.

    Attributes:
        uncorrected: The record as the model gave it.
    """

    position: int
    moment: float
    deleted: bool
    record: Record
    uncorrected: Record


class MessageTable:
    """Reads and writes messages. The caller holds the transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db, self._channels = connection, ChannelTable(connection)

    def channels(self) -> dict[str, float]:
        """Return each channel's name, with the moment of its latest message."""
        return {name: each.latest for name, each in self._channels.all().items()}

    def length(self, channel: str) -> int:
        """Return the position after a channel's last message."""
        query = "SELECT coalesce(max(position) + 1, 0) FROM messages WHERE channel = ?"
        return self._db.execute(query, (channel,)).fetchone()[0]

    def find(self, channel: str, id_: str) -> Stored | None:
        """Return a message's record by its id."""
        return next(self._select("WHERE channel = ? AND id = ?", channel, id_), None)

    def find_all(self, channel: str, ids: Iterable[str]) -> list[Stored]:
        """Return the records of those ids that are stored. There may be a few thousand."""
        ids = list(ids)
        where = f"WHERE channel = ? AND id IN ({', '.join('?' * len(ids))})"
        return list(self._select(where, channel, *ids, index="INDEXED BY messages_by_id"))

    def positions(self, channel: str, ids: Iterable[str]) -> dict[str, int]:
        """Return the position of each of those ids that is stored."""
        query = "SELECT id, position FROM messages WHERE channel = ? AND id = ?"
        return dict(row for id_ in ids for row in self._db.execute(query, (channel, id_)))

    def following(self, channel: str, position: int, limit: int) -> list[Stored]:
        """Return some of a channel's records, from a position on."""
        where = "WHERE channel = ? AND position >= ? ORDER BY position LIMIT ?"
        return list(self._select(where, channel, position, limit))

    def onward(self, channel: str, position: int = 0) -> Iterator[Stored]:
        """Yield all of a channel's records from a position on. Change no row meanwhile."""
        return self._select(
            "WHERE channel = ? AND position >= ? ORDER BY position", channel, position
        )

    def topic(self, channel: str, topic: str) -> list[Stored]:
        """Return a topic's records in order."""
        where = "WHERE channel = ? AND topic = ? ORDER BY position"
        return list(self._select(where, channel, topic, index="INDEXED BY messages_by_topic"))

    def in_topics(self, channel: str, topics: Iterable[str], stop: int) -> Iterator[Stored]:
        """Yield the records of some topics that lie before a position, in order."""
        where = (
            "WHERE channel = ?1 AND position IN (SELECT position FROM json_each(?2) CROSS JOIN "
            "messages INDEXED BY messages_by_topic ON channel = ?1 AND topic = value "
            "WHERE position < ?3) ORDER BY position"
        )
        return self._select(where, channel, _json(list(topics)), stop)

    def in_threads(self, channel: str, position: int, threads: Iterable[str]) -> list[Stored]:
        """Return the records from a position on that the model put in one of some threads."""
        threads = list(threads)
        where = (
            "WHERE channel = ? AND position >= ? AND "
            "coalesce(json_extract(model_link, '$.thread'), thread) "
            f"IN ({', '.join('?' * len(threads))}) ORDER BY position"
        )
        return list(self._select(where, channel, position, *threads))

    def naming(self, channel: str, topic: str) -> list[Stored]:
        """Return the records that name a message of a topic in a correction or in `may_answer`."""
        members = "messages INDEXED BY messages_by_topic WHERE channel = ?1 AND topic = ?2"
        return [
            row
            for column, name, index in _NAMING
            for row in self._select(
                f"WHERE channel = ?1 AND {column} IS NOT NULL "
                f"AND json_extract({column}, '$.{name}') IN (SELECT +id FROM {members})",
                *(channel, topic),
                index=f"INDEXED BY messages_by_{index}",
            )
        ]

    def topics(self, channel: str) -> list[str]:
        """Return the ids of a channel's topics."""
        query = "SELECT DISTINCT topic FROM messages INDEXED BY messages_by_topic WHERE channel = ?"
        return [topic for (topic,) in self._db.execute(query, (channel,))]

    def span(self, channel: str, start: float, stop: float) -> range:
        """Return the positions from the first to the last message sent between two moments.

        If there is none, the range is empty, and starts where such a message would belong.
        """
        rows = "FROM messages INDEXED BY messages_by_moment WHERE channel = ? AND moment"
        query = f"SELECT min(position), max(position) {rows} BETWEEN ? AND ?"
        first, last = self._db.execute(query, (channel, start, stop)).fetchone()
        if first is not None:
            return range(first, last + 1)
        query = f"SELECT position + 1 {rows} < ? ORDER BY moment DESC, position DESC LIMIT 1"
        (place,) = self._db.execute(query, (channel, start)).fetchone() or (0,)
        return range(place, place)

    def reach(self, channel: str, stop: int, spoken: int) -> int:
        """Return the position from which a channel has so many spoken messages before `stop`."""
        row = self._db.execute(
            "SELECT position FROM messages WHERE channel = ? AND position < ? AND kind IN (?, ?) "
            "ORDER BY position DESC LIMIT 1 OFFSET ?",
            (channel, stop, *SPOKEN, max(spoken, 1) - 1),
        ).fetchone()
        return row[0] if row else 0

    def as_given(
        self, channel: str, start: int, stop: int, *, if_deleted: str = ""
    ) -> Iterator[tuple[int, Message]]:
        """Yield the messages between two positions as they came, with their present texts."""
        columns = {"text": "coalesce(text, ?)", "mentions": "given_mentions"}
        rows = self._db.execute(
            f"SELECT position, {', '.join(columns.get(name, name) for name in Message._fields)} "
            f"FROM messages {_WITH_TEXT} "
            "WHERE channel = ? AND position >= ? AND position < ? ORDER BY position",
            (if_deleted, channel, start, stop),
        )
        bot, mentions = map(Message._fields.index, ("bot", "mentions"))
        for position, *cells in rows:
            cells[bot], cells[mentions] = bool(cells[bot]), _names(cells[mentions])
            yield position, Message._make(cells)

    def insert(
        self, numbered: Numbered, records: Iterable[tuple[Record, Record]], as_of: float | None
    ) -> list[Stored]:
        """Store some of one channel's messages at positions that are free.

        Args:
            records: Each message's record, with and without corrections.
            as_of: When their export ends. None if they come from a live source.
        """
        messages, now = [message for _, message in numbered], time.time()
        keys = self._append_texts([message.text for message in messages])
        dates = list(moments(m.time if "T" in (m.time or "") else None for m in messages))
        moment, rows = now if as_of is None else next(filter(None, dates), as_of or now), []
        for (position, _), date, both in zip(numbered, dates, records, strict=True):
            # In an export, a line without a date was written with the one before it.
            moment = date if date is not None else now if as_of is None else moment
            rows.append(Stored(position, moment, False, *both))
        self._db.executemany(
            "INSERT INTO messages (position, moment, as_of, text_key, given_mentions, model_link, "
            f"{', '.join(_COLUMNS)}) VALUES (?{', ?' * (5 + len(_COLUMNS))})",
            (
                (row.position, row.moment, as_of, key, _json(message.mentions), *_cells(row))
                for row, key, message in zip(rows, keys, messages, strict=True)
            ),
        )
        self._channels.note_added(
            messages[0].channel,
            has_times=any(message.time for message in messages),
            is_live=abs(now - moment) < _LIVE_SECONDS if as_of is None else None,
        )
        return rows

    def update(self, row: Stored) -> None:
        """Store a message's changed record, except for its text."""
        self._db.execute(
            f"UPDATE messages SET ({', '.join(['model_link', *_COLUMNS])}) = "
            f"(?{', ?' * len(_COLUMNS)}) WHERE channel = ? AND position = ?",
            (*_cells(row), row.record.channel, row.position),
        )

    def replace_text(
        self, channel: str, position: int, text: str | None, mentions: Sequence[str] = ()
    ) -> None:
        """Overwrite a message's text with zeros, and give it a new one. None deletes it."""
        where, place = "WHERE channel = ? AND position = ?", (channel, position)
        self._db.execute(
            "UPDATE texts SET text = zeroblob(length(CAST(text AS BLOB))) "
            f"WHERE key = (SELECT text_key FROM messages {where})",
            place,
        )
        [key] = [None] if text is None else self._append_texts([text])
        self._db.execute(
            f"UPDATE messages SET text_key = ?, given_mentions = ?, mentions = ? {where}",
            (key, *[_json(mentions)] * 2, *place),
        )
        if text is None:
            self._channels.update_latest(channel)

    def _append_texts(self, texts: Sequence[str]) -> range:
        [(first,)] = self._db.execute("SELECT coalesce(max(key) + 1, 0) FROM texts")
        self._db.executemany("INSERT INTO texts VALUES (?, ?)", enumerate(texts, first))
        return range(first, first + len(texts))

    def _select(self, where: str, *values: Any, index: str = "") -> Iterator[Stored]:
        rows = self._db.execute(
            f"SELECT position, moment, model_link, {_SELECTED} "
            f"FROM messages {index} {_WITH_TEXT} {where}",
            values,
        )
        return map(_stored, rows)


def _stored(row: Sequence[Any]) -> Stored:
    position, moment, link, *cells = row
    deleted = cells[_TEXT] is None
    cells[_TEXT], cells[_BOT] = cells[_TEXT] or "", bool(cells[_BOT])
    for at, default, decoder in _NESTED_FIELDS:
        cells[at] = default if cells[at] is None else decoder.decode(cells[at])
    record = uncorrected = Record(*cells)
    if link or record.correction:
        model_fields = msgspec.json.decode(link or "{}")
        if other := model_fields.get("may_answer"):
            model_fields["may_answer"] = OtherParent(**other)
        uncorrected = msgspec.structs.replace(record, correction=None, **model_fields)
    return Stored(position, moment, deleted, record, uncorrected)


def _cells(row: Stored) -> list[Any]:
    """Return the values of `model_link` and `_COLUMNS`."""
    record, model_fields = row.record, {}
    if record is not row.uncorrected:
        given = ((name, getattr(row.uncorrected, name)) for name in _LINK_FIELDS)
        model_fields = {name: value for name, value in given if value != getattr(record, name)}
    cells = list(_column_values(record))
    for at in _NESTED_COLUMNS:
        cells[at] = None if cells[at] is None else _json(cells[at])
    return [_json(model_fields) if model_fields else None, *cells]


@lru_cache(maxsize=1024)
def _names(written: str) -> tuple[str, ...]:
    return tuple(msgspec.json.decode(written))


def _json(value: Any) -> str:
    return msgspec.json.encode(value).decode()
