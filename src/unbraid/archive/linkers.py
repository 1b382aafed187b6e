"""The engine of each busy channel, rebuilt from the database whenever it is not in memory.

The rows are the only saved state. So nothing large is rewritten for a request, the state cannot
disagree with what was acknowledged, and a text has only one place from which to be erased.
"""

import json
import sqlite3
from collections import OrderedDict
from collections.abc import Container, Sequence

from unbraid.archive.message_table import MessageTable
from unbraid.core.messages import Message
from unbraid.core.records import Record
from unbraid.core.scores import Scores
from unbraid.linking.engine import ChannelLinker
from unbraid.linking.marks import MarkedThread, Marks
from unbraid.linking.settings import LinkSettings

MOST_CHANNELS = 200
MOST_CHARACTERS = 50_000_000
"""Past either limit, the channels that have been silent longest leave memory."""

_FORGET_EVERY = 1000
"""Messages after which an engine drops the ids that have left its window."""


class StoredLinker:
    """Places one channel's messages at once, and looks up in the database what their marks name.

    Args:
        within: The positions that `place` will be given scores of. Without it, the linker stands
            at the channel's end, for `push`.

    Attributes:
        characters: At least as many as the texts that it holds have.
    """

    def __init__(
        self,
        connection: sqlite3.Connection,
        settings: LinkSettings,
        name: str,
        within: range | None = None,
    ) -> None:
        self._db, self._messages, self._name = connection, MessageTable(connection), name
        self._marks = None if settings.ignore_replies else Marks()
        self._linker = ChannelLinker(settings, self._marks)
        self._later_members: dict[str, list[int]] = {}
        stop = within.start if within else self._messages.length(name)
        start = self._messages.reach(name, stop, settings.window_scorer.reach_back)
        self._recall(start, within.stop if within else stop)
        if not within:
            recent = dict(self._messages.as_given(name, start, stop))
            visible = settings.visible(list(recent.values()))
            self._linker.recent.restore(list(zip(recent, visible, strict=True)))
            self._linker.placed = stop
            self._forget()

    @property
    def placed(self) -> int:
        """The position of the message that `push` gets next."""
        return self._linker.placed

    def remembers(self, position: int) -> bool:
        """Say whether later scores may depend on the message at a position."""
        recent = self._linker.recent.numbered()
        return bool(recent) and position >= recent[0][0]

    def push(self, messages: Sequence[Message]) -> list[Record]:
        """Return the model's records of the next messages, and store their marked threads."""
        self._load_marks(messages, self.placed, frozenset())
        links = self._linker.push(messages)
        assert links is not None, "at lookahead 0, no message waits"
        self._store_marks()
        self.characters += sum(len(message.text) for message in messages)
        if self.placed >= self._forget_at:
            self._forget()
        return list(links)

    def place(
        self, messages: Sequence[Message], scores: Scores, roots: Container[str]
    ) -> list[Record]:
        """Do the same for consecutive messages that have been scored, wherever they belong.

        Args:
            roots: The ids that are known to open a marked thread.
        """
        self._load_marks(messages, scores.first, roots)
        links = self._linker.place(messages, scores)
        self._store_marks()
        return list(links)

    def _forget(self) -> None:
        self._linker.forget(keep=())
        self._forget_at = self.placed + _FORGET_EVERY
        self.characters: int = sum(len(each.text) for _, each in self._linker.recent.numbered())

    def _load_marks(self, messages: Sequence[Message], first: int, roots: Container[str]) -> None:
        if (marks := self._marks) is None:
            return
        marks.roots = roots
        marks.index_of.update((m.id, at) for at, m in enumerate(messages, first))
        threads = {m.export_thread for m in messages if m.export_thread is not None}
        replies = {m.reply_to for m in messages if m.reply_to is not None}
        named = self._messages.positions(self._name, (threads | replies) - marks.index_of.keys())
        marks.index_of.update(named)
        for position in named.values():
            self._recall(position, position + 1)
        for name in threads | {m.id for m in messages if m.id in roots}:
            query = "SELECT root, members FROM marked_threads WHERE channel = ? AND name = ?"
            for root, written in self._db.execute(query, (self._name, name)).fetchall():
                self._later_members[name] = [at for at in json.loads(written) if at > first]
                for at in [at for at in json.loads(written) if at < first]:
                    thread = marks.threads.setdefault(name, MarkedThread(root, []))
                    thread.members += self._messages.as_given(self._name, at, at + 1)
                    self._recall(at, at + 1)

    def _store_marks(self) -> None:
        if (marks := self._marks) is None:
            return
        for name, thread in marks.threads.items():
            members = [at for at, _ in thread.members] + self._later_members.get(name, [])
            self._db.execute(
                "INSERT OR REPLACE INTO marked_threads VALUES (?, ?, ?, ?)",
                (self._name, name, thread.root, json.dumps(members)),
            )
        marks.threads.clear()
        marks.index_of.clear()
        self._later_members.clear()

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

    def clear(self) -> None:
        """Forget every engine."""
        self._held.clear()

    def note_change(self, channel: str, position: int) -> None:
        """Have the engine read its window again, if a changed message lies within it."""
        if channel in self._held and self._held[channel].remembers(position):
            self.drop(channel)
