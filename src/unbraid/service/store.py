"""A live chat in a database: what the routes do, one request at a time."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count, repeat
from typing import Any

from unbraid.core.clock import moments
from unbraid.core.errors import OutputError, UnbraidError
from unbraid.core.messages import Message
from unbraid.core.records import Record
from unbraid.insights.question import Question
from unbraid.linking.settings import LinkSettings
from unbraid.live.edits import CONTEXT, roles_after_edit
from unbraid.service.database import empty_log, transaction
from unbraid.service.linkers import Linkers
from unbraid.service.message_table import MessageTable, Stored
from unbraid.service.question_table import QuestionTable, Search

_STEP = 500
"""Records that a long read takes at a time."""


class NotFoundError(UnbraidError):
    """A request names a channel, a message, a topic or a question that is not stored."""


class DeletedError(UnbraidError):
    """A request would bring a deleted message back."""


class ChatStore:
    """Links and stores messages. Any thread may call it, and a change is on disk once it returns.

    Attributes:
        settings: Those of a stream at lookahead 0.
    """

    def __init__(self, connection: sqlite3.Connection, settings: LinkSettings) -> None:
        self._db, self.settings = connection, settings
        self._lock = threading.Lock()
        self._messages = MessageTable(connection)
        self._questions = QuestionTable(connection)
        self._linkers = Linkers(connection, settings)

    def add(self, channel: str, messages: Sequence[Message]) -> list[Record]:
        """Return a record for each message. One whose id is stored already changes nothing."""
        with self._changing(channel):
            known = self._messages.find_all(channel, [message.id for message in messages])
            records = {stored.record.id: stored.record for stored in known}
            new: dict[str, Message] = {}
            for message in messages:
                if message.id not in records:
                    new.setdefault(message.id, message)
            if new:
                records.update(zip(new, self._append(channel, list(new.values())), strict=True))
        return [records[message.id] for message in messages]

    def edit(self, channel: str, id_: str, text: str) -> Record:
        """Change a message's text. Its link stays, and its old text is erased."""
        with self._changing(channel):
            stored = self._find(channel, id_)
            if stored.deleted:
                raise DeletedError(f"{channel}: the message {id_} is deleted, and stays so.")
            if text != stored.record.text:
                self._replace_text(stored, text)
            return self._find(channel, id_).record

    def delete(self, channel: str, id_: str) -> Record:
        """Erase a message's text from every file. Its id, speaker, time and link stay."""
        with self._changing(channel):
            if not (stored := self._find(channel, id_)).deleted:
                self._replace_text(stored, None)
            record = self._find(channel, id_).record
        with self._lock:
            if not empty_log(self._db):
                raise OutputError(
                    f"{channel}: the message {id_} is deleted, but another program is reading the "
                    "database, so its text is still on disk. Send the deletion again."
                )
        return record

    def set_status(self, channel: str, id_: str, status: str) -> dict[str, Any]:
        """Mark a request as `handled` or `dismissed`, or take that back with `open`."""
        with self._changing(channel):
            question = self._questions.set_status(self._find(channel, id_), status)
        if question is None:
            raise NotFoundError(f"{channel}: the message {id_} does not open a request.")
        return question

    def records(self, channel: str, after: str | None, limit: int) -> list[Record]:
        """Return a channel's records in order, from the one after an id or from the first."""
        with self._lock:
            start = 0 if after is None else self._find(channel, after, "after: ").position + 1
            rows = self._messages.following(channel, start, limit)
        if not (rows or start):
            raise NotFoundError(f"{channel}: no such channel. GET /v1/channels lists them.")
        return [row.record for row in rows]

    def stretch(self, channel: str, moment: float) -> Iterator[Stored]:
        """Yield a channel from its last message before a moment on, letting other requests in."""
        with self._lock:
            first, stop = (
                self._messages.first_since(channel, moment),
                self._messages.length(channel),
            )
        for position in range(max((stop if first is None else first) - 1, 0), stop, _STEP):
            with self._lock:
                rows = self._messages.following(channel, position, _STEP)
            yield from rows

    def questions_since(self, channel: str, moment: float) -> Iterator[Question]:
        """Yield a channel's requests from a moment on, letting other requests in."""
        with self._lock:
            self._catch_up()
            topics = self._questions.topics_since(channel, moment)
        for topic in topics:
            with self._lock:
                questions = self._questions.in_topic(channel, topic, moment)
            yield from questions

    def topic(self, channel: str, id_: str) -> list[Record]:
        """Return the records of the topic that a message opens, or is in."""
        with self._lock:
            rows = self._messages.topic(channel, self._find(channel, id_).record.topic)
        return [row.record for row in rows]

    def questions(self, search: Search) -> dict[str, Any]:
        """Return a page of requests. See `QuestionTable.search`."""
        with self._lock:
            self._catch_up()
            return self._questions.search(search)

    def corrections(self) -> list[dict[str, Any]]:
        """Return people's marks as the rows of a corrections file."""
        with self._lock:
            return self._questions.corrections()

    def channels(self) -> dict[str, float]:
        """Return each channel's name, with the time of its latest message in seconds since 1970."""
        with self._lock:
            return self._messages.channels()

    def length(self, channel: str) -> int:
        """Return how many messages a channel has."""
        with self._lock:
            return self._messages.length(channel)

    def latest(self) -> float:
        """Return the time of the latest message of any channel, in seconds since 1970."""
        with self._lock:
            return self._messages.latest()

    @contextmanager
    def _changing(self, channel: str) -> Iterator[None]:
        with self._lock:
            try:
                with transaction(self._db):
                    yield
            except (NotFoundError, DeletedError):
                raise
            except BaseException:
                self._linkers.drop(channel)
                raise

    def _catch_up(self) -> None:
        if self._questions.is_stale():
            with transaction(self._db):
                self._questions.catch_up()

    def _find(self, channel: str, id_: str, field: str = "") -> Stored:
        stored = self._messages.find(channel, id_)
        if stored is None:
            raise NotFoundError(f"{field}{channel} has no message with the id {id_}.")
        return stored

    def _append(self, channel: str, messages: Sequence[Message]) -> list[Record]:
        linker = self._linkers.get(channel)
        first, now = linker.placed, time.time()
        records = linker.link(messages)
        dates = (each.time if "T" in (each.time or "") else None for each in messages)
        seconds = [now if each is None else each for each in moments(dates)]
        self._messages.append(first, messages, records, seconds)
        rows = map(Stored, count(first), seconds, repeat(False), records)
        self._questions.note_added(channel, rows)
        return records

    def _replace_text(self, stored: Stored, text: str | None) -> None:
        channel, position = stored.record.channel, stored.position
        self._messages.replace_text(channel, position, text)
        if stored.record.request_probability is not None:
            context = self._messages.as_given(channel, position - CONTEXT, position + 1)
            if roles := roles_after_edit(self.settings, text or "", context):
                self._messages.set_roles(channel, position, roles)
        self._linkers.note_change(channel, position)
        self._questions.note_change(channel, stored.record.topic)
