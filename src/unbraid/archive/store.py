"""An open archive: what can be done with it, one thing at a time."""

import sqlite3
import threading
import time
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from unbraid.archive import positions
from unbraid.archive.channel_table import ChannelTable
from unbraid.archive.corrections import CorrectionTable, Rank
from unbraid.archive.database import empty_log, transaction
from unbraid.archive.inserting import Inserter
from unbraid.archive.late_parents import in_parts
from unbraid.archive.linkers import Linkers
from unbraid.archive.marks import Mark, marked
from unbraid.archive.message_table import MessageTable, Stored
from unbraid.archive.request_index import RequestIndex
from unbraid.archive.request_list import Listed, Page, Query, RequestList
from unbraid.archive.revising import Reviser
from unbraid.archive.search_index import SearchIndex
from unbraid.archive.thread_copies import with_stored_starter
from unbraid.core.corrections import Gold
from unbraid.core.errors import OutputError, UnbraidError
from unbraid.core.messages import Message
from unbraid.core.progress import Progress, silent
from unbraid.core.records import Record
from unbraid.core.scores import Indexes
from unbraid.insights.words.sentences import ENCODED_FOR_A_REPORT, sentence_vectors
from unbraid.linking.context import Numbered
from unbraid.linking.pieces import score
from unbraid.linking.settings import LinkSettings
from unbraid.requests.question import Question, Status

ERASING_SECONDS = 15.0
"""How long erasing a text waits for other programs that are reading the archive."""

_TOPICS_AT_ONCE = 500
"""Posts wait while this many topics are indexed."""


class NotFoundError(UnbraidError):
    """A request names a channel, a message, a topic or a question that is not stored."""


class ConflictError(UnbraidError):
    """A request would bring a deleted message back, or undo a change that it has not seen."""


class OvertakenError(Exception):
    """Another process has changed a channel, so an export has to be compared with it again."""


class Export(NamedTuple):
    """What is known of one channel of an export while it is being added.

    Attributes:
        end: When its last message was sent, in seconds since 1970.
        roots: The ids that open a marked thread.
        stop: The position after that of its last new message.
        moves: The channel's count of moves, for which the positions hold.
    """

    end: float
    roots: Container[str]
    stop: int
    moves: int


class Archive:
    """Links and stores messages. Any thread may call it, and a change is on disk once it returns.

    Other processes may change the same file meanwhile.

    Attributes:
        settings: Those of a stream at lookahead 0.
    """

    def __init__(self, connection: sqlite3.Connection, settings: LinkSettings) -> None:
        self._db, self.settings = connection, settings
        self.path = Path(connection.execute("PRAGMA database_list").fetchone()[2])
        self._lock, self._data_version = threading.Lock(), None
        self._messages, self._channels = MessageTable(connection), ChannelTable(connection)
        self._corrections = CorrectionTable(connection)
        self._requests = RequestIndex(connection)
        self._linkers = Linkers(connection, settings)
        self._inserter = Inserter(connection, settings, self._linkers, self._requests)
        self._reviser = Reviser(connection, settings, self._linkers, self._requests)
        if self._requests.is_outdated():
            with transaction(connection):
                self._requests.rebuild()
        if SearchIndex(connection).is_outdated():
            with transaction(connection):
                SearchIndex(connection).reset()

    def add(self, channel: str, messages: Sequence[Message]) -> list[Record]:
        """Place messages as they come, and return their records. A stored id changes nothing."""
        ids = [message.id for message in messages]
        with self._changing(channel):
            records = {row.record.id: row.record for row in self._messages.find_all(channel, ids)}
            first_uses = {message.id: message for message in reversed(messages)}
            new = [first_uses[id_] for id_ in dict.fromkeys(ids) if id_ not in records]
            for part in in_parts(new):
                late = {m.id for m in reversed(part) if self._inserter.insert_if_late(channel, m)}
                if rest := [message for message in part if message.id not in late]:
                    records.update((each.id, each) for each in self._inserter.append(channel, rest))
                if late:
                    records = {r.record.id: r.record for r in self._messages.find_all(channel, ids)}
        return [records[id_] for id_ in ids]

    def make_room(self, channel: str, places: Indexes, moves: int) -> tuple[Indexes, int]:
        """Return free positions for an export's new messages, and the channel's count of moves."""
        with self._changing(channel):
            self.check_unmoved(channel, moves)
            self._inserter.forget(channel)
            return positions.make_room(self._db, channel, places), self._channels.moves(channel)

    def insert(self, channel: str, new: Numbered, after: Numbered, export: Export) -> Export:
        """Store a stretch of an export with the links of `split`.

        Args:
            after: The export's next new messages, as far as the scorer looks ahead.

        Raises:
            OvertakenError: The positions are no longer right, or one of the ids is stored by now.
        """
        # The scores are worked out with no lock held, so that a server can go on storing posts.
        with self.reading():
            if new[0][0] == 0:
                new = [(0, with_stored_starter(self._messages, channel, new[0][1])), *new[1:]]
            piece = self._inserter.piece(channel, new, after)
        scores = score(piece, self.settings)
        with self._changing(channel):
            self.check_unmoved(channel, export.moves)
            if self._messages.positions(channel, (message.id for _, message in new)):
                raise OvertakenError
            taken = dict(self._messages.as_given(channel, new[0][0], new[-1][0] + 1))
            if posted := [at for at, _ in new if at in taken]:
                positions.move(self._db, channel, [(posted[0], export.stop - posted[0])])
                self._inserter.forget(channel)
            self._inserter.place(channel, new, scores, export.roots, export.end)
            return export._replace(moves=self._channels.moves(channel))

    def check_unmoved(self, channel: str, moves: int) -> None:
        """Raise `OvertakenError` unless a channel's count of moves is this. Hold `reading`."""
        if self._channels.moves(channel) != moves:
            raise OvertakenError

    def describe(self, channel: str, lasting_key: str, *, numbered: bool) -> None:
        """Keep what an export says of a channel, by which a later export finds it."""
        with self._changing(channel):
            self._channels.describe(channel, lasting_key, numbered=numbered)

    def revise(self, channel: str, messages: Sequence[Message], as_of: float) -> int:
        """Take an export's newer texts, and missing details. Return how many texts changed."""
        with self._changing(channel):
            return self._reviser.revise(channel, messages, as_of)

    def edit(self, channel: str, id_: str, text: str) -> Record:
        """Change a message's text. Its link stays, and its old text is erased."""
        with self._changing(channel):
            stored = self._find(channel, id_)
            if stored.deleted:
                raise ConflictError(f"{channel}: the message {id_} is deleted, and stays so.")
            if text != stored.record.text:
                self._reviser.edit(stored, text)
            return self._find(channel, id_).record

    def delete(self, channel: str, id_: str) -> Record:
        """Erase a message's text from every file. Its id, speaker, time and link stay."""
        with self._changing(channel):
            self._reviser.delete(self._find(channel, id_))
            record = self._find(channel, id_).record
        self.erase_old_texts()
        return record

    def erase_old_texts(self) -> None:
        """Remove deleted and replaced texts from the write-ahead log, once nobody is reading it."""
        deadline = time.monotonic() + ERASING_SECONDS
        while True:
            with self._lock:
                if empty_log(self._db):
                    return
            if time.monotonic() >= deadline:
                raise OutputError(
                    "The change is stored, but another program is reading the archive, so the "
                    "erased text is still on disk. Try again when it has finished."
                )
            time.sleep(0.2)

    def mark(self, channel: str, id_: str, mark: Mark, if_status: Status | None = None) -> Listed:
        """Mark a request, and return it. With `if_status`, only if that is still its status."""
        with self._changing(channel):
            stored = self._find(channel, id_)
            if (before := self._listed(stored)) is None:
                raise NotFoundError(f"{channel}: the message {id_} does not open a request.")
            if if_status not in (None, before.question.status):
                raise ConflictError(
                    f"This request is {before.question.status} by now, so it was left as it is. "
                    "Look at it again."
                )
            said = marked(
                stored.record, before.question, mark, self._corrections.of, self._requests.topic
            )
            for name, rows in said.items():
                self._reviser.correct(name, rows)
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
            self._reviser.correct(channel, said)

    def update_search(
        self, beyond: int = 0, progress: Progress = silent, encoded: int = ENCODED_FOR_A_REPORT
    ) -> None:
        """Store the passages of the topics that have changed, if there are more than `beyond`.

        The `encoded` latest requests get their sentence vectors too, which then need not be made
        again for each report or FAQ.
        """
        with self.reading():
            total = SearchIndex(self._db).count_stale()
            if total <= beyond:
                return
            gists = SearchIndex(self._db).recent_gists(encoded)
        # These are made while others can write, and are stored with their topics below.
        sentence_vectors(gists, progress)
        for done in range(0, total, _TOPICS_AT_ONCE):
            progress("Indexing", done, total)
            with self._lock, transaction(self._db):
                index = SearchIndex(self._db)
                for _, channel, topic in index.stale(limit=_TOPICS_AT_ONCE):
                    index.store(channel, topic)

    def records(self, channel: str, after: str | None, limit: int) -> list[Record]:
        """Return a channel's records in order, from the one after an id or from the first."""
        with self.reading():
            start = 0 if after is None else self._find(channel, after, "after: ").position + 1
            rows = self._messages.following(channel, start, limit)
        if not (rows or start):
            raise NotFoundError(f"{channel}: no such channel. GET /v1/channels lists them.")
        return [row.record for row in rows]

    def latest_records(self) -> list[Record]:
        """Return each channel's last record."""
        with self.reading():
            ends = ((name, self._messages.length(name) - 1) for name in self._messages.channels())
            return [row.record for end in ends for row in self._messages.following(*end, 1)]

    def records_with_id(self, id_: str) -> list[Record]:
        """Return the records of any channel that have an id."""
        with self.reading():
            found = (self._messages.find(name, id_) for name in self._messages.channels())
            return [row.record for row in found if row]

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
        with self.reading():
            rows = self._messages.topic(channel, self._find(channel, id_).record.topic)
        return [row.record for row in rows]

    def questions(self, query: Query) -> Page:
        """Return a page of requests."""
        with self.reading():
            return RequestList(self._db, self._requests).page(query)

    def corrections(self) -> list[dict[str, Any]]:
        """Return what people have said, as the rows of a corrections file."""
        with self.reading():
            return self._corrections.by_people()

    def channels(self) -> dict[str, float]:
        """Return each channel's name, with the time of its latest message in seconds since 1970."""
        with self.reading():
            return self._messages.channels()

    def length(self, channel: str) -> int:
        """Return the position after a channel's last message."""
        with self.reading():
            return self._messages.length(channel)

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """Hold the connection, on which no other thread or process changes anything meanwhile."""
        with self._lock, self._db:
            self._db.execute("BEGIN")
            self._notice_other_writers()
            yield self._db

    @contextmanager
    def _changing(self, channel: str) -> Iterator[None]:
        with self._lock:
            try:
                with transaction(self._db):
                    self._notice_other_writers()
                    yield
            except (NotFoundError, ConflictError):
                raise
            except BaseException:
                self._inserter.forget(channel)
                raise

    def _notice_other_writers(self) -> None:
        """Drop what is held in memory if another process has changed the file since."""
        [(version,)] = self._db.execute("PRAGMA data_version")
        if version != self._data_version:
            self._data_version = version
            self._linkers.clear()
            self._requests.forget()

    def _find(self, channel: str, id_: str, field: str = "") -> Stored:
        stored = self._messages.find(channel, id_)
        if stored is None:
            raise NotFoundError(f"{field}{channel} has no message with the id {id_}.")
        return stored

    def _listed(self, stored: Stored) -> Listed | None:
        record, requests = stored.record, RequestList(self._db, self._requests)
        return requests.find(record.channel, record.topic, record.id, *stored[:2])
