"""The engine of each busy channel, rebuilt from the database whenever it is not in memory.

The rows are the only saved state. So nothing large is rewritten for a request, the state cannot
disagree with what was acknowledged, and a text has only one place from which to be erased.
"""

import json
import sqlite3
from collections import OrderedDict
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from unbraid.archive.message_table import MessageTable
from unbraid.core.links import Links
from unbraid.core.messages import Message
from unbraid.core.records import Record
from unbraid.linking.engine import ChannelLinker
from unbraid.linking.marks import MarkedThread, Marks
from unbraid.linking.pieces import Piece, score
from unbraid.linking.settings import LinkSettings

MOST_CHANNELS = 200
MOST_CHARACTERS = 50_000_000
"""Past either limit, the channels that have been silent longest leave memory."""

_FORGET_EVERY = 1000
"""Messages after which an engine drops the ids that have left its window."""


class Rest(NamedTuple):
    """What the rest of an export tells of some of its messages.

    Attributes:
        after: The messages that follow them, as far as the scorer looks ahead.
        roots: The ids that open a marked thread.
    """

    after: Sequence[Message]
    roots: Container[str]


class StoredLinker:
    """Places one channel's messages at once, and looks up in the database what their marks name.

    Attributes:
        characters: At least as many as the texts that it holds have.
    """

    def __init__(self, connection: sqlite3.Connection, settings: LinkSettings, name: str) -> None:
        self._db, self._messages, self._name = connection, MessageTable(connection), name
        self._settings = settings
        self._marks = None if settings.ignore_replies else Marks()
        self._linker = ChannelLinker(settings, self._marks)
        stop = self._messages.length(name)
        start = self._messages.reach(name, stop, settings.window_scorer.reach_back)
        recent = self._messages.as_given(name, start, stop)
        self._linker.recent.restore(list(enumerate(settings.visible(recent), start)))
        self._linker.placed = stop
        self._recall(start, stop)
        self._forget()

    @property
    def placed(self) -> int:
        """How many messages the channel has."""
        return self._linker.placed

    def remembers(self, position: int) -> bool:
        """Say whether later scores may depend on the message at a position."""
        recent = self._linker.recent.numbered()
        return bool(recent) and position >= recent[0][0]

    def link(self, messages: Sequence[Message], rest: Rest | None = None) -> list[Record]:
        """Return the model's records of new messages, and store the marked threads they are in.

        Args:
            rest: Given for part of an export, which is then linked as `split` would link it.
        """
        if self._marks:
            self._marks.roots = rest.roots if rest else frozenset()
            self._load_marks(self._marks, messages)
        if rest:
            piece = Piece(messages, self.placed, self._linker.recent.numbered(), rest.after)
            links: Links | None = self._linker.place(messages, score(piece, self._settings))
        else:
            links = self._linker.push(messages)
        assert links is not None, "at lookahead 0, no message waits"
        if self._marks:
            self._store_marks(self._marks)
        self.characters += sum(len(message.text) for message in messages)
        if self.placed >= self._forget_at:
            self._forget()
        return list(links)

    def _forget(self) -> None:
        self._linker.forget(keep=())
        self._forget_at = self.placed + _FORGET_EVERY
        self.characters: int = sum(len(each.text) for _, each in self._linker.recent.numbered())

    def _load_marks(self, marks: Marks, messages: Sequence[Message]) -> None:
        marks.index_of.update((m.id, at) for at, m in enumerate(messages, self.placed))
        threads = {m.export_thread for m in messages if m.export_thread is not None}
        replies = {m.reply_to for m in messages if m.reply_to is not None}
        marks.index_of.update(self._recall_ids((threads | replies) - marks.index_of.keys()))
        for name in threads:
            query = "SELECT root, members FROM marked_threads WHERE channel = ? AND name = ?"
            for root, members in self._db.execute(query, (self._name, name)).fetchall():
                marks.threads[name] = thread = MarkedThread(root, [])
                for position in json.loads(members):
                    [member] = self._messages.as_given(self._name, position, position + 1)
                    thread.members.append((position, member))
                    self._recall(position, position + 1)

    def _store_marks(self, marks: Marks) -> None:
        self._db.executemany(
            "INSERT OR REPLACE INTO marked_threads VALUES (?, ?, ?, ?)",
            (
                (self._name, name, thread.root, json.dumps([at for at, _ in thread.members]))
                for name, thread in marks.threads.items()
            ),
        )
        marks.threads.clear()
        marks.index_of.clear()

    def _recall_ids(self, ids: Iterable[str]) -> dict[str, int]:
        """Recall those of the messages that are stored, and return their positions."""
        query = "SELECT id, position FROM messages WHERE channel = ? AND id = ?"
        found = dict(row for id_ in ids for row in self._db.execute(query, (self._name, id_)))
        for position in found.values():
            self._recall(position, position + 1)
        return found

    def _recall(self, start: int, stop: int) -> None:
        """Enter stored messages in the engine's index, where the model placed them."""
        index = self._linker.index
        rows = self._db.execute(
            """
            SELECT own.position, own.id, thread.position, thread.id, topic.position, topic.id,
                EXISTS (SELECT 1 FROM marked_threads WHERE channel = ?1 AND root = thread.position)
            FROM messages own
            CROSS JOIN messages thread ON thread.channel = ?1
                AND thread.id = coalesce(json_extract(own.model_link, '$.thread'), own.thread)
            CROSS JOIN messages topic ON topic.channel = ?1
                AND topic.id = coalesce(json_extract(own.model_link, '$.topic'), own.topic)
            WHERE own.channel = ?1 AND own.position >= ?2 AND own.position < ?3
            """,
            (self._name, start, stop),
        )
        for position, id_, thread, thread_id, topic, topic_id, is_claimed in rows:
            index.ids.update({position: id_, thread: thread_id, topic: topic_id})
            index.threads[position], index.topics[position] = thread, topic
            if is_claimed and self._marks:
                self._marks.claimed.add(thread)


class Linkers:
    """The engines of the channels that were written to most lately."""

    def __init__(self, connection: sqlite3.Connection, settings: LinkSettings) -> None:
        self._db, self._settings = connection, settings
        self._held: OrderedDict[str, StoredLinker] = OrderedDict()

    def get(self, channel: str) -> StoredLinker:
        """Return a channel's engine, making room for it if need be."""
        held = self._held
        linker = held.pop(channel, None) or StoredLinker(self._db, self._settings, channel)
        characters = linker.characters + sum(each.characters for each in held.values())
        while held and (len(held) >= MOST_CHANNELS or characters > MOST_CHARACTERS):
            characters -= held.popitem(last=False)[1].characters
        held[channel] = linker
        return linker

    def drop(self, channel: str) -> None:
        """Forget a channel's engine, so that it is rebuilt from the stored rows."""
        self._held.pop(channel, None)

    def note_change(self, channel: str, position: int) -> None:
        """Have the engine read its window again, if a changed message lies within it."""
        if channel in self._held and self._held[channel].remembers(position):
            self.drop(channel)
