"""An open archive: what can be done with it, one thing at a time."""

import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import Any, Literal

import msgspec

from unbraid.archive.corrections import CorrectionTable, Rank, link_fields
from unbraid.archive.database import empty_log, transaction
from unbraid.archive.linkers import Linkers, Rest
from unbraid.archive.message_table import MessageTable, Stored
from unbraid.archive.request_index import RequestIndex
from unbraid.archive.request_list import Listed, Page, Query, RequestList
from unbraid.core.corrections import LAST, Gold
from unbraid.core.errors import OutputError, UnbraidError
from unbraid.core.messages import Message
from unbraid.core.records import Record
from unbraid.linking.edits import roles_after_edit
from unbraid.linking.settings import LinkSettings
from unbraid.requests.question import Question

Mark = Literal["open", "handled", "dismissed"]
"""What a person says of a request. `open` takes back what was said."""

_STEP = 500
"""Records that a long read takes at a time."""


class NotFoundError(UnbraidError):
    """A request names a channel, a message, a topic or a question that is not stored."""


class DeletedError(UnbraidError):
    """A request would bring a deleted message back."""


class Archive:
    """Links and stores messages. Any thread may call it, and a change is on disk once it returns.

    Attributes:
        settings: Those of a stream at lookahead 0.
    """

    def __init__(self, connection: sqlite3.Connection, settings: LinkSettings) -> None:
        self._db, self.settings = connection, settings
        self._lock = threading.Lock()
        self._messages = MessageTable(connection)
        self._corrections = CorrectionTable(connection)
        self._requests = RequestIndex(connection)
        self._linkers = Linkers(connection, settings)
        if self._requests.is_outdated():
            with transaction(connection):
                self._requests.rebuild()

    def add(
        self, channel: str, messages: Sequence[Message], rest: Rest | None = None
    ) -> list[Record]:
        """Return a record for each message. One whose id is stored already changes nothing.

        Args:
            rest: Given for part of an export. Without it, each message is placed as it comes.
        """
        with self._changing(channel):
            known = self._messages.find_all(channel, [message.id for message in messages])
            records = {stored.record.id: stored.record for stored in known}
            new: dict[str, Message] = {}
            for message in messages:
                if message.id not in records:
                    new.setdefault(message.id, message)
            if new:
                records.update(
                    zip(new, self._append(channel, list(new.values()), rest), strict=True)
                )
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

    def mark(self, channel: str, id_: str, mark: Mark) -> Listed:
        """Mark a request, and return it."""
        with self._changing(channel):
            stored = self._find(channel, id_)
            if (before := self._listed(stored)) is None:
                raise NotFoundError(f"{channel}: the message {id_} does not open a request.")
            ranks = _with_mark(self._corrections.of(channel, id_), id_, mark)
            self._replace_corrections(channel, {id_: ranks})
            # Without its mark, a message that has been edited since may be no request at all.
            return self._listed(stored) or before

    def correct(self, channel: str, rows: Mapping[str, Gold], rank: Rank) -> None:
        """Add corrections, by id. Those of messages that are deleted or not stored are left out."""
        with self._changing(channel):
            said = {}
            for id_, gold in rows.items():
                if (stored := self._messages.find(channel, id_)) and not stored.deleted:
                    ranks = self._corrections.of(channel, id_)
                    said[id_] = ranks | {rank: {**ranks.get(rank, {}), **gold}}
            self._replace_corrections(channel, said)

    def records(self, channel: str, after: str | None, limit: int) -> list[Record]:
        """Return a channel's records in order, from the one after an id or from the first."""
        with self._lock:
            start = 0 if after is None else self._find(channel, after, "after: ").position + 1
            rows = self._messages.following(channel, start, limit)
        if not (rows or start):
            raise NotFoundError(f"{channel}: no such channel. GET /v1/channels lists them.")
        return [row.record for row in rows]

    def stretch(self, channel: str, moment: float) -> Iterator[Stored]:
        """Yield a channel from its last message before a moment on, letting other callers in."""
        with self._lock:
            first, stop = (
                self._messages.first_since(channel, moment),
                self._messages.length(channel),
            )
        for position in range(max((stop if first is None else first) - 1, 0), stop, _STEP):
            with self._lock:
                rows = self._messages.following(channel, position, _STEP)
            yield from rows

    def all_questions(self, query: Query) -> Iterator[Question]:
        """Yield the requests of every page of a query, letting other callers in between pages."""
        while True:
            page = self.questions(query)
            yield from (each.question for each in page.requests)
            if page.next is None:
                return
            query = replace(query, after=page.next)

    def topic(self, channel: str, id_: str) -> list[Record]:
        """Return the records of the topic that a message opens, or is in."""
        with self._lock:
            rows = self._messages.topic(channel, self._find(channel, id_).record.topic)
        return [row.record for row in rows]

    def questions(self, query: Query) -> Page:
        """Return a page of requests."""
        with self._lock:
            return RequestList(self._db, self._requests).page(query)

    def corrections(self) -> list[dict[str, Any]]:
        """Return what people have said, as the rows of a corrections file."""
        with self._lock:
            return self._corrections.by_people()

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
                self._requests.forget()
                raise

    def _find(self, channel: str, id_: str, field: str = "") -> Stored:
        stored = self._messages.find(channel, id_)
        if stored is None:
            raise NotFoundError(f"{field}{channel} has no message with the id {id_}.")
        return stored

    def _listed(self, stored: Stored) -> Listed | None:
        record = stored.record
        requests = RequestList(self._db, self._requests)
        return requests.find(record.channel, record.topic, record.id, stored.position)

    def _append(self, channel: str, messages: Sequence[Message], rest: Rest | None) -> list[Record]:
        linker = self._linkers.get(channel)
        first, given = linker.placed, linker.link(messages, rest)
        records = self._corrections.following(channel, given)
        both = zip(records, given, strict=True)
        rows = self._messages.append(first, messages, both, as_written=rest is None)
        self._requests.note_added(channel, rows)
        return records

    def _replace_corrections(self, channel: str, said: Mapping[str, Mapping[Rank, Gold]]) -> None:
        changes = self._corrections.replace(channel, said)
        self._requests.note_changed(channel, chain.from_iterable(changes))

    def _replace_text(self, stored: Stored, text: str | None) -> None:
        channel, id_, position = stored.record.channel, stored.record.id, stored.position
        self._messages.replace_text(channel, position, text)
        start = self._messages.reach(channel, position, self.settings.window_scorer.reach_back)
        context = self._messages.as_given(channel, start, position + 1) if text else []
        edited = self._find(channel, id_)
        roles = roles_after_edit(self.settings, edited.record, list(enumerate(context, start)))
        self._messages.update(
            edited._replace(record=msgspec.structs.replace(edited.record, **roles))
        )
        self._linkers.note_change(channel, position)
        if text is None:
            # A deleted message keeps its place, but no correction keeps it a request or an answer.
            ranks = self._corrections.of(channel, id_).items()
            self._corrections.replace(channel, {id_: {r: link_fields(f) for r, f in ranks}})
        self._requests.note_changed(channel, [stored.record])


def _with_mark(ranks: Mapping[Rank, Gold], id_: str, mark: Mark) -> dict[Rank, Gold]:
    """Return what is said of a request once a person has marked it."""
    # The earlier mark's limit stays, or a later request would be merged into this one.
    fields = {name: id_ for name, id_ in ranks.get(Rank.MARK, {}).items() if name == LAST}
    if mark == "handled":
        return {**ranks, Rank.MARK: {"gold_request": True, "gold_solves": id_, **fields}}
    if mark == "dismissed":
        return {**ranks, Rank.MARK: {"gold_request": False, **fields}}
    # A mark that came in a corrections file is taken back too.
    marks = [("gold_request", False), ("gold_solves", id_)]
    filed = {name: v for name, v in ranks.get(Rank.FILE, {}).items() if (name, v) not in marks}
    return {**ranks, Rank.FILE: filed, Rank.MARK: fields}
