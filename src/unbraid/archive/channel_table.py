"""What is stored of each channel as a whole, and the archive's clock."""

import math
import sqlite3
import time
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from unbraid.core.clock import are_mistyped, moments, start_of_future
from unbraid.core.messages import SPOKEN
from unbraid.readers.times.timestamps import iso
from unbraid.requests.recency import Extent


class StoredChannel(NamedTuple):
    """A row of the table `channels`. See `schema.py`."""

    name: str
    latest: float
    first_time: str | None
    last_time: str | None
    lasting_key: str
    numbered: bool
    moves: int


class Now(NamedTuple):
    """The time from which periods and ages count back.

    Attributes:
        seconds: Since 1970.
        is_live: Whether that is the present, and not the time of the latest message.
    """

    seconds: float
    is_live: bool


class ChannelTable:
    """Reads and writes the table `channels`. The caller holds the transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def all(self) -> dict[str, StoredChannel]:
        """Return the channels by name, in order."""
        query = f"SELECT {', '.join(StoredChannel._fields)} FROM channels ORDER BY name"
        return {row[0]: StoredChannel(*row) for row in self._db.execute(query)}

    def categories(self) -> dict[str, str | None]:
        """Return what each channel lies in, as its last message has it."""
        last = "SELECT channel_category FROM messages WHERE channel = name ORDER BY position DESC"
        rows = self._db.execute(f"SELECT name, ({last} LIMIT 1) FROM channels ORDER BY name")
        return dict(rows)

    def sizes(self) -> dict[str, int]:
        """Return how many messages were written in each channel that has any."""
        where = f"kind IN ({', '.join('?' * len(SPOKEN))})"
        query = f"SELECT channel, count(*) FROM messages WHERE {where} GROUP BY channel"
        return dict(self._db.execute(query, tuple(SPOKEN)))

    def moves(self, name: str) -> int:
        """Return how often a channel's messages have been given other positions."""
        query = "SELECT coalesce(max(moves), 0) FROM channels WHERE name = ?"
        return self._db.execute(query, (name,)).fetchone()[0]

    def extents(self, now: Now) -> dict[str, Extent]:
        """Return each channel's extent, which ends no later than `now`."""
        length = "SELECT max(position) + 1 FROM messages WHERE channel = name"
        rows = self._db.execute(f"SELECT name, ({length}), first_time, last_time FROM channels")
        return {name: Extent(n, first, at_most(last, now.seconds)) for name, n, first, last in rows}

    def now(self) -> Now:
        """Return the present if messages are stored as they are written, or else the latest."""
        is_live = bool(self._db.execute("SELECT 1 FROM channels WHERE live").fetchone())
        return Now(max(self.latest(), time.time() if is_live else -math.inf), is_live)

    def latest(self) -> float:
        """Return the moment of the latest message, unless that is one with a mistyped year."""
        [(latest,)] = self._db.execute("SELECT coalesce(max(latest), 0) FROM channels")
        if latest <= (horizon := start_of_future()):
            return latest
        nearest = (
            "SELECT {}((SELECT moment FROM messages WHERE channel = name AND moment {} ? "
            "AND text_key IS NOT NULL AND time LIKE '%T%' ORDER BY moment {} LIMIT 1)) "
            "FROM channels WHERE last_time LIKE '%T%'"
        )
        [(past,)] = self._db.execute(nearest.format("max", "<=", "DESC"), (horizon,))
        [(future,)] = self._db.execute(nearest.format("min", ">", "ASC"), (horizon,))
        is_apart = past is not None and are_mistyped(future or math.inf, past)
        return past if is_apart else latest

    def note_added(self, name: str, *, has_times: bool, is_live: bool | None) -> None:
        """Take in that a channel has more messages. With None, it stays as live as it was."""
        self._db.execute("INSERT OR IGNORE INTO channels (name, latest) VALUES (?, 0)", (name,))
        self._db.execute(
            "UPDATE channels SET live = coalesce(?, live) WHERE name = ?", (is_live, name)
        )
        self.update_latest(name)
        if has_times:
            timed = "SELECT time FROM messages WHERE channel = name AND time IS NOT NULL"
            self._db.execute(
                f"UPDATE channels SET first_time = ({timed} ORDER BY position LIMIT 1), "
                f"last_time = ({timed} ORDER BY position DESC LIMIT 1) WHERE name = ?",
                (name,),
            )

    def update_latest(self, name: str) -> None:
        """Find again when the latest of a channel's messages that are not deleted was sent."""
        self._db.execute(
            "UPDATE channels SET latest = coalesce((SELECT moment FROM messages WHERE channel = "
            "name AND text_key IS NOT NULL ORDER BY moment DESC LIMIT 1), 0) WHERE name = ?",
            (name,),
        )

    def describe(self, name: str, lasting_key: str, *, numbered: bool) -> None:
        """Keep what an export says of a channel, by which a later export finds it."""
        self._db.execute(
            "UPDATE channels SET lasting_key = coalesce(nullif(lasting_key, ''), ?), "
            "numbered = max(numbered, ?) WHERE name = ?",
            (lasting_key, numbered, name),
        )


def at_most(stamp: str | None, seconds: float) -> str | None:
    """Return a message's time, or the given moment if the time has a date and lies after it."""
    [own] = moments([stamp if stamp and "T" in stamp else None])
    return stamp if own is None or own <= seconds else stamp_of(seconds)


def stamp_of(seconds: float) -> str:
    """Write seconds since 1970 as a message's time."""
    # On Windows, `fromtimestamp` refuses a time before 1970.
    return iso(datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=int(seconds)))
