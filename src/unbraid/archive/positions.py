"""Making room between stored messages for others that were written before them."""

import json
import sqlite3
from collections.abc import Sequence

import numpy as np

from unbraid.core.scores import Indexes


def make_room(connection: sqlite3.Connection, channel: str, places: Indexes) -> Indexes:
    """Return a free position for each new message. The caller holds the transaction.

    Args:
        places: In order, and for each the position after the stored message that it follows.
    """
    following = "SELECT min(position) FROM messages WHERE channel = ? AND position >= ?"
    starts, counts = np.unique(places, return_counts=True)
    moves, firsts, moved = [], [], 0
    for place, count in zip(starts.tolist(), counts.tolist(), strict=True):
        firsts.append(place + moved)
        [(taken,)] = connection.execute(following, (channel, place))
        # A run that was killed may have left room here already.
        if taken is not None and taken - place < count:
            moved += count - (taken - place)
            moves.append((taken, moved))
    move(connection, channel, moves)
    return np.repeat(firsts, counts) + np.arange(len(places)) - places.searchsorted(places)


def move(connection: sqlite3.Connection, channel: str, moves: Sequence[tuple[int, int]]) -> None:
    """Move messages to later positions: those from each position on by the distance beside it."""
    if not moves:
        return
    starts, distances = np.array([(-1, 0), *moves]).T

    def moved(positions: Sequence[int]) -> list[int]:
        steps = starts.searchsorted(positions, side="right") - 1
        return (positions + distances[steps]).tolist()

    for table in ("messages", "requests", "askings"):
        # The last goes first, so that no two rows ever share a position.
        query = f"SELECT position FROM {table} WHERE channel = ? AND position >= ? ORDER BY 1 DESC"
        old = [position for (position,) in connection.execute(query, (channel, moves[0][0]))]
        connection.executemany(
            f"UPDATE {table} SET position = ? WHERE channel = ? AND position = ?",
            ((new, channel, position) for new, position in zip(moved(old), old, strict=True)),
        )
    threads = connection.execute(
        "SELECT name, root, members FROM marked_threads "
        "WHERE channel = ? AND json_extract(members, '$[#-1]') >= ?",
        (channel, moves[0][0]),
    )
    for name, root, members in threads.fetchall():
        root, *members = moved([root, *json.loads(members)])
        connection.execute(
            "UPDATE marked_threads SET root = ?, members = ? WHERE channel = ? AND name = ?",
            (root, json.dumps(members), channel, name),
        )
    connection.execute("UPDATE channels SET moves = moves + 1 WHERE name = ?", (channel,))
