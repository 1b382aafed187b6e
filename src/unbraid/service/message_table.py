"""The stored messages with their links.

Texts lie in a table of their own, which is only appended to and overwritten in place. SQLite
can leave stray copies of a row when it moves rows between pages, and these rows never move.
"""

import sqlite3
from collections.abc import Sequence
from operator import attrgetter
from typing import Any, NamedTuple

import msgspec

from unbraid.core.messages import SPOKEN, Message
from unbraid.core.records import ROLE_FIELDS, Record

_PLAIN = (
    *("channel", "id", "time", "speaker", "speaker_id", "url", "kind", "reply_to"),
    *("export_thread", "parent", "thread", "topic", "confidence", "source"),
    *ROLE_FIELDS,
)
"""The fields of a record that are stored as they are."""

_plain_values = attrgetter(*_PLAIN)
_WITH_TEXT = "LEFT JOIN texts ON key = text_key"
_RECORD = (
    "channel, id, time, speaker, coalesce(text, ''), speaker_id, bot, mentions, url, kind, "
    "reply_to, export_thread, parent, thread, confidence, source, topic, "
    f"{', '.join(ROLE_FIELDS)}, correction"
)
_MESSAGE = (
    "speaker, coalesce(text, ''), id, time, channel, kind, speaker_id, bot, "
    "given_mentions, url, reply_to, export_thread"
)
_names_from_json = msgspec.json.Decoder(tuple[str, ...]).decode


class Stored(NamedTuple):
    """A record, with its place in its channel's order and its time in seconds since 1970."""

    position: int
    moment: float
    deleted: bool
    record: Record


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

    def topic_exceeds(self, channel: str, topic: str, size: int) -> bool:
        """Say whether a topic has more messages than this."""
        query = (
            "SELECT 1 FROM messages INDEXED BY messages_by_topic "
            "WHERE channel = ? AND topic = ? LIMIT 1 OFFSET ?"
        )
        return bool(self._db.execute(query, (channel, topic, size)).fetchone())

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
        rows = self._db.execute(
            f"SELECT {_MESSAGE} FROM messages {_WITH_TEXT} "
            "WHERE channel = ? AND position >= ? AND position < ? ORDER BY position",
            (channel, start, stop),
        )
        return [
            Message._make((*row[:7], bool(row[7]), _names_from_json(row[8]), *row[9:]))
            for row in rows
        ]

    def append(
        self,
        first: int,
        messages: Sequence[Message],
        records: Sequence[Record],
        moments: Sequence[float],
    ) -> None:
        """Store one channel's next messages, from the position `first` on."""
        keys = self._append_texts([message.text for message in messages])
        self._db.executemany(
            "INSERT INTO messages (position, moment, text_key, bot, given_mentions, mentions, "
            f"correction, {', '.join(_PLAIN)}) VALUES (?{', ?' * (6 + len(_PLAIN))})",
            (
                (
                    *(first + at, moments[at], keys[at], record.bot),
                    *(_as_json(messages[at].mentions), _as_json(record.mentions)),
                    _as_json(record.correction) if record.correction else None,
                    *_plain_values(record),
                )
                for at, record in enumerate(records)
            ),
        )
        self._db.execute(
            "INSERT INTO channels VALUES (?, ?) "
            "ON CONFLICT (name) DO UPDATE SET latest = max(latest, excluded.latest)",
            (messages[0].channel, max(moments)),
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
            change = "text_key = NULL, given_mentions = '[]', mentions = '[]', correction = NULL"
            self._db.execute(f"UPDATE messages SET {change} {where}", place)
        else:
            [key] = self._append_texts([text])
            self._db.execute(f"UPDATE messages SET text_key = ? {where}", (key, *place))

    def set_roles(self, channel: str, position: int, roles: Sequence[float]) -> None:
        """Store what the model makes of a message's new text."""
        self._db.execute(
            "UPDATE messages SET request_probability = ?, answer_probability = ?, "
            "solution_probability = ? WHERE channel = ? AND position = ?",
            (*roles, channel, position),
        )

    def _append_texts(self, texts: Sequence[str]) -> range:
        [(first,)] = self._db.execute("SELECT coalesce(max(key) + 1, 0) FROM texts")
        self._db.executemany("INSERT INTO texts VALUES (?, ?)", enumerate(texts, first))
        return range(first, first + len(texts))

    def _select(self, where: str, *values: Any, index: str = "") -> list[Stored]:
        rows = self._db.execute(
            f"SELECT position, moment, text_key IS NULL, {_RECORD} "
            f"FROM messages {index} {_WITH_TEXT} {where}",
            values,
        )
        return [Stored(row[0], row[1], bool(row[2]), _record_of(row[3:])) for row in rows]


def _record_of(row: tuple[Any, ...]) -> Record:
    """Make a record of the columns in `_RECORD`. Giving them by name would take twice as long."""
    bot, mentions, correction = bool(row[6]), _names_from_json(row[7]), row[-1]
    gold = correction and msgspec.json.decode(correction)
    values: tuple[Any, ...] = (*row[:6], bot, mentions, *row[8:16], (), (), *row[16:-1], gold)
    return Record(*values)


def _as_json(value: Any) -> str:
    return msgspec.json.encode(value).decode()
