"""The stored messages with their links.

Texts lie in a table of their own, which is only appended to and overwritten in place. SQLite
can leave stray copies of a row when it moves rows between pages, and these rows never move.
"""

import sqlite3
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from unbraid.core.clock import moments
from unbraid.core.messages import SPOKEN, Message
from unbraid.core.records import Record, nested_fields
from unbraid.requests.recency import Extent

_NOT_COLUMNS = ("text", "extra_parents", "candidates")
_COLUMNS = [name for name in Record.__struct_fields__ if name not in _NOT_COLUMNS]
_NESTED = [name for name in nested_fields() if name in _COLUMNS]
_WITH_TEXT = "LEFT JOIN texts ON key = text_key"
_LINK_FIELDS = ("parent", "thread", "topic", "confidence", "source")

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
        self._db = connection

    def channels(self) -> dict[str, float]:
        """Return each channel's name, with the moment of its latest message."""
        return dict(self._db.execute("SELECT name, latest FROM channels ORDER BY name"))

    def latest(self) -> float:
        """Return the moment of the latest message of any channel."""
        return self._db.execute("SELECT coalesce(max(latest), 0) FROM channels").fetchone()[0]

    def length(self, channel: str) -> int:
        """Return how many messages a channel has."""
        query = "SELECT coalesce(max(position) + 1, 0) FROM messages WHERE channel = ?"
        return self._db.execute(query, (channel,)).fetchone()[0]

    def find(self, channel: str, id_: str) -> Stored | None:
        """Return a message's record by its id."""
        found = self._select("WHERE channel = ? AND id = ?", channel, id_)
        return found[0] if found else None

    def find_all(self, channel: str, ids: Sequence[str]) -> list[Stored]:
        """Return the records of those ids that are stored."""
        where = f"WHERE channel = ? AND id IN ({', '.join('?' * len(ids))})"
        return self._select(where, channel, *ids, index="INDEXED BY messages_by_id")

    def following(self, channel: str, position: int, limit: int) -> list[Stored]:
        """Return a channel's records from a position on."""
        where = "WHERE channel = ? AND position >= ? ORDER BY position LIMIT ?"
        return self._select(where, channel, position, limit)

    def topic(self, channel: str, topic: str) -> list[Stored]:
        """Return a topic's records in order."""
        where = "WHERE channel = ? AND topic = ? ORDER BY position"
        return self._select(where, channel, topic, index="INDEXED BY messages_by_topic")

    def naming(self, channel: str, topic: str) -> list[Stored]:
        """Return the records whose corrections name a message of a topic as their request."""
        members = "messages INDEXED BY messages_by_topic WHERE channel = ?1 AND topic = ?2"
        return [
            row
            for name, index in (("gold_answers", "answer"), ("gold_solves", "solution"))
            for row in self._select(
                "WHERE channel = ?1 AND correction IS NOT NULL "
                f"AND json_extract(correction, '$.{name}') IN (SELECT +id FROM {members})",
                *(channel, topic),
                index=f"INDEXED BY messages_by_{index}",
            )
        ]

    def topics(self, channel: str) -> list[str]:
        """Return the ids of a channel's topics."""
        query = "SELECT DISTINCT topic FROM messages INDEXED BY messages_by_topic WHERE channel = ?"
        return [topic for (topic,) in self._db.execute(query, (channel,))]

    def extents(self) -> dict[str, Extent]:
        """Return each channel's extent."""
        length = "SELECT max(position) + 1 FROM messages WHERE channel = name"
        rows = self._db.execute(f"SELECT name, ({length}), first_time, last_time FROM channels")
        return {name: Extent(*extent) for name, *extent in rows}

    def is_live(self) -> bool:
        """Say whether messages are stored as they are written, so that the chat runs until now."""
        return bool(self._db.execute("SELECT 1 FROM channels WHERE live").fetchone())

    def first_since(self, channel: str, moment: float) -> int | None:
        """Return the position of a channel's first message at or after a moment."""
        query = "SELECT min(position) FROM messages WHERE channel = ? AND moment >= ?"
        return self._db.execute(query, (channel, moment)).fetchone()[0]

    def reach(self, channel: str, stop: int, spoken: int) -> int:
        """Return the position from which a channel has so many spoken messages before `stop`."""
        row = self._db.execute(
            "SELECT position FROM messages WHERE channel = ? AND position < ? AND kind IN (?, ?) "
            "ORDER BY position DESC LIMIT 1 OFFSET ?",
            (channel, stop, *SPOKEN, max(spoken, 1) - 1),
        ).fetchone()
        return row[0] if row else 0

    def as_given(self, channel: str, start: int, stop: int) -> list[Message]:
        """Return the messages between two positions as they came, with their present texts."""
        columns = {"text": "coalesce(text, '')", "mentions": "given_mentions"}
        rows = self._db.execute(
            f"SELECT {', '.join(columns.get(name, name) for name in Message._fields)} "
            f"FROM messages {_WITH_TEXT} "
            "WHERE channel = ? AND position >= ? AND position < ? ORDER BY position",
            (channel, start, stop),
        )
        return [
            each._replace(
                bot=bool(each.bot), mentions=tuple(msgspec.json.decode(str(each.mentions)))
            )
            for each in map(Message._make, rows)
        ]

    def append(
        self,
        first: int,
        messages: Sequence[Message],
        records: Iterable[tuple[Record, Record]],
        *,
        as_written: bool,
    ) -> list[Stored]:
        """Store one channel's next messages, from the position `first` on.

        Args:
            records: Each message's record, with and without corrections.
            as_written: Whether they come from a live source, and not from an export.
        """
        keys, now = self._append_texts([message.text for message in messages]), time.time()
        dates = list(moments(m.time if "T" in (m.time or "") else None for m in messages))
        rows = [
            Stored(position, now if date is None else date, False, *both)
            for (position, date), both in zip(enumerate(dates, first), records, strict=True)
        ]
        self._db.executemany(
            "INSERT INTO messages (position, moment, text_key, given_mentions, model_link, "
            f"{', '.join(_COLUMNS)}) VALUES (?{', ?' * (4 + len(_COLUMNS))})",
            (
                (row.position, row.moment, key, _json(message.mentions), *_cells(row))
                for row, key, message in zip(rows, keys, messages, strict=True)
            ),
        )
        extent = Extent().extended([message.time for message in messages])
        is_live = as_written and dates[-1] is not None and abs(now - dates[-1]) < _LIVE_SECONDS
        self._db.execute(
            "INSERT INTO channels VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (name) DO UPDATE SET "
            "latest = max(latest, ?2), first_time = coalesce(first_time, ?3), "
            "last_time = coalesce(?4, last_time), live = ?5",
            (messages[0].channel, max(row.moment for row in rows), *extent[1:], is_live),
        )
        return rows

    def update(self, row: Stored) -> None:
        """Store a message's changed record, except for its text."""
        self._db.execute(
            f"UPDATE messages SET ({', '.join(['model_link', *_COLUMNS])}) = "
            f"(?{', ?' * len(_COLUMNS)}) WHERE channel = ? AND position = ?",
            (*_cells(row), row.record.channel, row.position),
        )

    def replace_text(self, channel: str, position: int, text: str | None) -> None:
        """Overwrite a message's text with zeros, and give it a new one. None deletes it."""
        where, place = "WHERE channel = ? AND position = ?", (channel, position)
        self._db.execute(
            "UPDATE texts SET text = zeroblob(length(CAST(text AS BLOB))) "
            f"WHERE key = (SELECT text_key FROM messages {where})",
            place,
        )
        if text is None:
            change = "text_key = NULL, given_mentions = '[]', mentions = '[]'"
            self._db.execute(f"UPDATE messages SET {change} {where}", place)
        else:
            [key] = self._append_texts([text])
            self._db.execute(f"UPDATE messages SET text_key = ? {where}", (key, *place))

    def _append_texts(self, texts: Sequence[str]) -> range:
        [(first,)] = self._db.execute("SELECT coalesce(max(key) + 1, 0) FROM texts")
        self._db.executemany("INSERT INTO texts VALUES (?, ?)", enumerate(texts, first))
        return range(first, first + len(texts))

    def _select(self, where: str, *values: Any, index: str = "") -> list[Stored]:
        rows = self._db.execute(
            "SELECT position, moment, text, model_link, "
            f"{', '.join(_COLUMNS)} FROM messages {index} {_WITH_TEXT} {where}",
            values,
        )
        return [_stored(*row) for row in rows]


def _stored(
    position: int, moment: float, text: str | None, link: str | None, *cells: Any
) -> Stored:
    fields = dict(zip(_COLUMNS, cells, strict=True), text=text or "")
    for name in _NESTED:
        fields[name] = fields[name] and msgspec.json.decode(fields[name])
    record = uncorrected = msgspec.convert(fields, Record, strict=False)
    if link or record.correction:
        model_fields: Mapping[str, Any] = msgspec.json.decode(link or "{}")
        uncorrected = msgspec.structs.replace(record, correction=None, **model_fields)
    return Stored(position, moment, text is None, record, uncorrected)


def _cells(row: Stored) -> list[Any]:
    """Return the values of `model_link` and `_COLUMNS`."""
    record, model_fields = row.record, {}
    if record is not row.uncorrected:
        given = ((name, getattr(row.uncorrected, name)) for name in _LINK_FIELDS)
        model_fields = {name: value for name, value in given if value != getattr(record, name)}
    cells = {name: getattr(record, name) for name in _COLUMNS}
    for name in _NESTED:
        cells[name] = None if cells[name] is None else _json(cells[name])
    return [_json(model_fields) if model_fields else None, *cells.values()]


def _json(value: Any) -> str:
    return msgspec.json.encode(value).decode()
