"""Comparing a channel of an export with what is stored: which channel it is, and what is new."""

import re
import sqlite3
from array import array
from collections.abc import Container, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from unbraid.archive.channel_table import ChannelTable, StoredChannel
from unbraid.archive.message_table import MessageTable
from unbraid.core.log import Channel
from unbraid.core.messages import DELETED, Message
from unbraid.core.scores import Indexes
from unbraid.core.surrogates import encodable
from unbraid.readers.channels.overlap import (
    LARGEST_ZONE_GAP,
    NO_COPY,
    Sketch,
    copies_by_content,
    copies_by_id,
    is_global_id,
    is_same_chat,
    shared_time,
)

_PROBES = 24
"""How many of an export's messages are looked up to find where it might lie."""

_FEWEST_CONFLICTING = 5
"""Channels of one name are two if each has so many messages in a time in which they share none."""


class Match(NamedTuple):
    """How the messages of an export relate to a stored channel, with a cell for each.

    Attributes:
        name: The stored channel's, or that of a new one.
        positions: Of the stored message that each repeats, or `NO_COPY`.
        places: For a new one, the position after the stored message that it follows.
        differ: Whether a repeated one has another text than the stored one.
        overlap: The fewer of either side's messages in the time that both cover.
        is_same_chat: Whether they share so much that their names do not matter.
        moves: The channel's count of moves. The positions hold only while that stays.
    """

    name: str
    positions: Indexes
    places: Indexes
    differ: np.ndarray
    overlap: int
    is_same_chat: bool
    moves: int

    @property
    def shared(self) -> int:
        """How many of the messages are stored already."""
        return int((self.positions != NO_COPY).sum())


class Matcher:
    """Compares one channel of an export, whose messages are storable, with the stored ones.

    Attributes:
        end: When its last message was sent, in seconds since 1970; 0 if it has no dates.
    """

    def __init__(self, connection: sqlite3.Connection, channel: Channel) -> None:
        self._db, self._channel = connection, channel
        self._messages, self._channels = MessageTable(connection), ChannelTable(connection)
        self._sketch = Sketch(map(storable, channel.messages))
        self._dates = self._sketch.seconds[self._sketch.dated]
        self.end = float(self._dates.max(initial=0))
        self._has_global_ids = not channel.origin.numbered and is_global_id(channel.messages[0].id)

    def best(self, name: str, taken: Container[str]) -> Match:
        """Match with the stored channel that this one continues, or else with a new one.

        Args:
            taken: The stored channels that the same export has as channels of their own.
        """
        channels, key = self._channels.all(), self._channel.origin.lasting_key
        for each in channels.values():
            if key and each.lasting_key == key:
                return self.with_channel(each.name)
        free = [each for each in channels.values() if each.name not in taken]
        rivals = [each for each in free if not _differ_by_key(each.lasting_key, key)]
        numbered_name = re.compile(rf"{re.escape(name)}( \(\d+\))?")
        namesakes = [self.with_channel(e.name) for e in rivals if numbered_name.fullmatch(e.name)]
        if any(each.shared for each in namesakes):
            return max(namesakes, key=lambda each: each.shared)
        if self._channel.origin.named_after_file or self._has_global_ids:
            # A channel's id can be a guess, but its messages' ids are not.
            suspects = filter(self._may_overlap, free if self._has_global_ids else rivals)
            others = (self.with_channel(each.name) for each in suspects)
            if renamed := next(filter(self._is_renamed, others), None):
                return renamed
        for found in namesakes:
            if found.name == name and (found.overlap < _FEWEST_CONFLICTING or self._has_global_ids):
                return found
        names = (name if number == 1 else f"{name} ({number})" for number in count(1))
        return self.with_channel(next(n for n in names if n not in channels and n not in taken))

    def with_channel(self, name: str) -> Match:
        """Match with the stored channel of a name. There need not be one."""
        window, own, cells = self._window(name), self._sketch, array("q")

        def stored_messages() -> Iterator[Message]:
            rows = self._messages.as_given(name, window.start, window.stop, if_deleted=DELETED)
            for position, message in rows:
                cells.append(position)
                yield message

        stored = Sketch(stored_messages())
        copies = self._copies(name, stored)
        is_new, positions = copies == NO_COPY, np.array(cells, np.int64)
        return Match(
            name,
            np.append(positions, NO_COPY)[copies],
            np.append(window.start, positions + 1)[_slots(stored, own, copies)],
            ~is_new & (np.append(stored.texts, 0)[copies] != own.texts),
            shared_time(stored, own),
            is_same_chat(stored, own, copies),
            self._channels.moves(name),
        )

    def _copies(self, name: str, stored: Sketch) -> Indexes:
        if not self._channel.origin.numbered:
            by_id = copies_by_id(stored, self._sketch, are_global=self._has_global_ids)
            query = "SELECT 1 FROM channels WHERE name = ? AND numbered"
            if by_id is not None and not self._db.execute(query, (name,)).fetchone():
                return by_id
            if by_id is not None and (by_id != NO_COPY).any():
                by_content = copies_by_content(stored, self._sketch)
                return np.where((by_id == NO_COPY) & ~np.isin(by_content, by_id), by_content, by_id)
        return copies_by_content(stored, self._sketch)

    def _window(self, name: str) -> range:
        """Return the positions among which the export's messages can be, or belong."""
        length, size = self._messages.length(name), len(self._sketch)
        if not length or (length <= 2 * size and not self.end):
            return range(length)
        found: list[int] = []
        if not self._channel.origin.numbered:
            ids = (encodable(message.id) for message in self._channel.messages)
            found += self._messages.positions(name, ids).values()
        if self.end:
            start = int(self._dates.min()) - LARGEST_ZONE_GAP
            span = self._messages.span(name, start, self.end + LARGEST_ZONE_GAP)
            ends = [span.start, span.stop, *found, *(at + 1 for at in found)]
            return range(min(ends), max(ends))
        found += self._probed(name)
        return (
            range(max(min(found) - size, 0), max(found) + size + 1)
            if found
            else range(length, length)
        )

    def _probes(self) -> list[Message]:
        """Return messages from both ends of the export and from between them."""
        size = len(self._sketch)
        ends = [*range(min(_PROBES // 3, size)), *range(max(size - _PROBES // 3, 0), size)]
        chosen = {*ends, *range(0, size, 1 + size // _PROBES)}
        return [storable(self._channel.messages[at]) for at in sorted(chosen)]

    def _probed(self, name: str) -> list[int]:
        """Return the positions of the stored messages that say what a probe says, at its time."""
        probes = self._probes()
        marks = ", ".join("?" * len(probes))
        rows = self._db.execute(
            "SELECT position, coalesce(time, ''), speaker, text FROM messages "
            "LEFT JOIN texts ON key = text_key WHERE channel = ? "
            f"AND coalesce(time, '') IN ({marks}) AND speaker IN ({marks})",
            (name, *(m.time or "" for m in probes), *(m.speaker for m in probes)),
        )
        said = {(m.time or "", m.speaker, text) for m in probes for text in (m.text, None)}
        return [position for position, *fields in rows if tuple(fields) in said]

    def _may_overlap(self, other: StoredChannel) -> bool:
        """Rule most other channels out without reading them."""
        if not self.end:
            return "T" not in (other.last_time or "")
        if other.latest < self._dates.min() - LARGEST_ZONE_GAP:
            return False
        if self._has_global_ids:
            return bool(self._messages.positions(other.name, (m.id for m in self._probes())))
        return True

    def _is_renamed(self, match: Match) -> bool:
        length = self._messages.length(match.name)
        if self._has_global_ids:
            # A thread starts with a copy of one message of the channel that it is in.
            return match.shared >= min(2, length)
        return match.is_same_chat or match.shared == len(self._sketch) == length


def storable(message: Message) -> Message:
    """Return a message without half a surrogate pair, which JSON can hold and SQLite refuses."""
    try:
        "".join([*(each for each in message if type(each) is str), *message.mentions]).encode()
    except UnicodeEncodeError:
        return Message._make(encodable(message))
    return message


def _differ_by_key(one: str, other: str) -> bool:
    """Say whether two lasting keys are one platform's ids of different channels."""
    return one != other and one.partition(" ")[0] == other.partition(" ")[0]


def _slots(stored: Sketch, own: Sketch, copies: Indexes) -> Indexes:
    """Return, for each of an export's messages, how many of the stored ones come before it."""
    is_copy = copies != NO_COPY
    lowest = np.maximum.accumulate(copies + 1)
    highest = np.minimum.accumulate(np.where(is_copy, copies, len(stored))[::-1])[::-1]
    if own.dated.any() and stored.dated.any():
        # One message with a wrong time must not draw all that is new to its place.
        times = np.where(stored.dated, stored.seconds, np.iinfo(np.int64).max)
        by_time = np.minimum.accumulate(times[::-1])[::-1].searchsorted(own.seconds, "right")
        slots = np.where(own.dated, by_time, 0)
    else:
        slots = np.where(lowest > 0, lowest, highest)
    return np.maximum.accumulate(np.maximum(np.minimum(slots, highest), lowest))


def free_suffix(connection: sqlite3.Connection, name: str, ids: Sequence[str]) -> str:
    """Return what has to follow some new ids so that no stored message has any of them."""
    query = "SELECT 1 FROM messages WHERE channel = ? AND id = ?"
    suffixes = (f"~{number}" if number > 1 else "" for number in count(1))
    return next(
        suffix
        for suffix in suffixes
        if not any(connection.execute(query, (name, id_ + suffix)).fetchone() for id_ in ids)
    )
