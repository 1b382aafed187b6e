"""The archive's `Ledger`, from which repeated requests and their threads are found."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import msgspec

from unbraid.requests.repeats import REACH, Asking, Key
from unbraid.requests.topic import TopicRequests

_SELECT = f"SELECT {', '.join(Asking._fields)} FROM askings"
_ORDER = ("moment", "channel", "position", "id")


class AskingTable:
    """Reads and writes the tables `askings` and `starters`. The caller holds the transaction.

    Args:
        topic: Gives a stored topic by its channel and id.
    """

    def __init__(
        self, connection: sqlite3.Connection, topic: Callable[[str, str], TopicRequests]
    ) -> None:
        self._db, self._topic = connection, topic

    def clear(self) -> None:
        """Drop every request."""
        self._db.execute("DELETE FROM askings")
        self._db.execute("DELETE FROM starters")

    def topic_of(self, key: Key) -> TopicRequests | None:
        """Return the topic that a message is in."""
        found = self.topic_key(key)
        return self._topic(*found) if found else None

    def topic_key(self, key: Key) -> Key | None:
        """Return the channel and the id of a message's topic, without reading the topic."""
        query = "SELECT channel, topic FROM messages WHERE channel = ? AND id = ?"
        return self._db.execute(query, key).fetchone()

    def get(self, key: Key) -> Asking | None:
        """Return what is stored of a request."""
        return next(iter(self._select("WHERE channel = ? AND id = ?", *key)), None)

    def put(self, asking: Asking) -> None:
        """Store a request."""
        nested = (msgspec.json.encode(each).decode() for each in asking[-2:])
        self._db.execute(
            "INSERT INTO askings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (*asking[:-2], *nested)
        )
        self._db.executemany(
            "INSERT OR IGNORE INTO starters VALUES (?, ?, ?)",
            [(id_, *asking.key) for id_ in asking.starters],
        )

    def remove(self, asking: Asking) -> None:
        """Drop a request."""
        self._db.execute("DELETE FROM askings WHERE channel = ? AND id = ?", asking.key)
        self._db.executemany(
            "DELETE FROM starters WHERE starter = ? AND channel = ? AND id = ?",
            [(id_, *asking.key) for id_ in asking.starters],
        )

    def before(self, asking: Asking) -> Sequence[Asking]:
        """Return the `REACH` requests of the same asker before this one, in order."""
        return self._beside(asking, "<", "DESC", REACH)[::-1]

    def onward(self, asking: Asking) -> Iterator[Asking]:
        """Yield the same asker's requests from this one's place on."""
        comparison = ">="
        while found := self._beside(asking, comparison, "ASC", REACH + 1):
            yield from found
            asking, comparison = found[-1], ">"

    def text_of(self, asking: Asking) -> str:
        """Return the words that state a request."""
        query = (
            "SELECT text FROM messages JOIN texts ON key = text_key WHERE channel = ? AND id = ?"
        )
        rows = (self._db.execute(query, (asking.channel, id_)) for id_ in asking.stated)
        return "\n".join(text for row in rows for (text,) in row)

    def request_stated_by(self, starter: str) -> Key | None:
        """Return the request that has this id among its `starters`."""
        query = "SELECT channel, id FROM starters WHERE starter = ?"
        return self._db.execute(query, (starter,)).fetchone()

    def thread_on(self, starter: str) -> Key | None:
        """Return the first message of the thread that was opened on this one."""
        query = "SELECT channel, id FROM messages WHERE position = 0 AND reply_to = ?"
        return self._db.execute(f"{query} AND channel_category NOT NULL", (starter,)).fetchone()

    def _beside(self, asking: Asking, comparison: str, direction: str, limit: int) -> list[Asking]:
        return self._select(
            f"WHERE asker = ? AND ({', '.join(_ORDER)}) {comparison} (?, ?, ?, ?) "
            f"ORDER BY {', '.join(f'{name} {direction}' for name in _ORDER)} LIMIT {limit}",
            *asking[:5],
        )

    def _select(self, where: str, *values: Any) -> list[Asking]:
        return [
            Asking._make((*row[:-2], _ids(row[-2]), _ids(row[-1]) or None))
            for row in self._db.execute(f"{_SELECT} {where}", values)
        ]


def _ids(cell: str) -> tuple[str, ...]:
    return tuple(msgspec.json.decode(cell) or ())
