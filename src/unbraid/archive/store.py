"""An open archive: what can be done with it, one thing at a time."""

import sqlite3
import threading
import time
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, groupby
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from unbraid.archive import positions
from unbraid.archive.channel_table import ChannelTable
from unbraid.archive.corrections import CorrectionTable, Rank, link_fields
from unbraid.archive.database import empty_log, transaction
from unbraid.archive.edits import Editor
from unbraid.archive.late_parents import in_parts, join_orphans, late_place, orphans_of
from unbraid.archive.linkers import Linkers, StoredLinker
from unbraid.archive.marks import Mark, marked
from unbraid.archive.message_table import MessageTable, Stored
from unbraid.archive.request_index import RequestIndex
from unbraid.archive.request_list import Listed, Page, Query, RequestList
from unbraid.archive.search_index import SearchIndex
from unbraid.archive.stretches import piece_of
from unbraid.archive.thread_copies import copy_text, with_stored_starter
from unbraid.core.corrections import Gold
from unbraid.core.errors import OutputError, UnbraidError
from unbraid.core.messages import Message, is_snowflake
from unbraid.core.progress import Progress, silent
from unbraid.core.records import Record
from unbraid.core.scores import Indexes, Scores
from unbraid.insights.words.sentences import ENCODED_FOR_AN_FAQ, sentence_vectors
from unbraid.linking.context import Numbered
from unbraid.linking.pieces import Piece, score
from unbraid.linking.settings import LinkSettings
from unbraid.requests.question import Question, Status
from unbraid.requests.topic import starter_of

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
        self._editor = Editor(connection, settings)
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
                late = {m.id for m in reversed(part) if self._insert_if_late(channel, m)}
                if rest := [message for message in part if message.id not in late]:
                    records.update((each.id, each) for each in self._append(channel, rest))
                if late:
                    records = {r.record.id: r.record for r in self._messages.find_all(channel, ids)}
        return [records[id_] for id_ in ids]

    def make_room(self, channel: str, places: Indexes, moves: int) -> tuple[Indexes, int]:
        """Return free positions for an export's new messages, and the channel's count of moves."""
        with self._changing(channel):
            self.check_unmoved(channel, moves)
            self._forget(channel)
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
            piece = self._piece(channel, new, after)
        scores = score(piece, self.settings)
        with self._changing(channel):
            self.check_unmoved(channel, export.moves)
            if self._messages.positions(channel, (message.id for _, message in new)):
                raise OvertakenError
            taken = dict(self._messages.as_given(channel, new[0][0], new[-1][0] + 1))
            if posted := [at for at, _ in new if at in taken]:
                positions.move(self._db, channel, [(posted[0], export.stop - posted[0])])
                self._forget(channel)
            self._place(channel, new, scores, export.roots, export.end)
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
        by_id, edited = {message.id: message for message in messages}, []
        with self._changing(channel):
            for row in self._messages.find_all(channel, by_id):
                message, old = by_id[row.record.id], row.record
                record = msgspec.structs.replace(
                    old,
                    url=old.url or message.url,
                    channel_category=old.channel_category or message.channel_category,
                )
                if record != old:
                    self._messages.update(row._replace(record=record))
                    self._requests.forget()
                if row.position == 0:
                    message = with_stored_starter(self._messages, channel, message)
                # An export that lacks the message that a thread is on has only the thread's title.
                is_title = old.speaker and not message.speaker and starter_of(message)
                if not is_title and self._editor.is_newer(row, message.text, as_of):
                    self._editor.from_export(row, message, as_of)
                    self._edit_copy(old.id, message.text)
                    edited.append(row)
            self._note_edited(channel, edited, self.settings.window_scorer.lookahead)
        return len(edited)

    def edit(self, channel: str, id_: str, text: str) -> Record:
        """Change a message's text. Its link stays, and its old text is erased."""
        with self._changing(channel):
            stored = self._find(channel, id_)
            if stored.deleted:
                raise ConflictError(f"{channel}: the message {id_} is deleted, and stays so.")
            if text != stored.record.text:
                self._editor.edit(stored, text)
                self._note_edited(channel, [stored])
                self._edit_copy(id_, text)
            return self._find(channel, id_).record

    def delete(self, channel: str, id_: str) -> Record:
        """Erase a message's text from every file. Its id, speaker, time and link stay."""
        with self._changing(channel):
            for stored in (self._find(channel, id_), self._copy_in_thread(id_)):
                if stored and not stored.deleted:
                    self._delete(stored)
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
                self._correct(name, rows)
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
            self._correct(channel, said)

    def update_search(self, beyond: int = 0, progress: Progress = silent) -> None:
        """Store the passages of the topics that have changed, if there are more than `beyond`.

        The latest requests get their sentence vectors too, so that no report or FAQ makes them.
        """
        with self.reading():
            total = SearchIndex(self._db).count_stale()
            if total <= beyond:
                return
            gists = SearchIndex(self._db).recent_gists(ENCODED_FOR_AN_FAQ)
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
                self._forget(channel)
                raise

    def _notice_other_writers(self) -> None:
        """Drop what is held in memory if another process has changed the file since."""
        [(version,)] = self._db.execute("PRAGMA data_version")
        if version != self._data_version:
            self._data_version = version
            self._linkers.clear()
            self._requests.forget()

    def _forget(self, channel: str) -> None:
        self._linkers.drop(channel)
        self._requests.forget()

    def _find(self, channel: str, id_: str, field: str = "") -> Stored:
        stored = self._messages.find(channel, id_)
        if stored is None:
            raise NotFoundError(f"{field}{channel} has no message with the id {id_}.")
        return stored

    def _copy_in_thread(self, id_: str) -> Stored | None:
        """Return the copy of a message with which the Discord thread on it starts, if any."""
        key = is_snowflake(id_) and self._requests.askings.thread_on(id_)
        return copy if key and not (copy := self._find(*key)).deleted else None

    def _edit_copy(self, id_: str, text: str) -> None:
        if (copy := self._copy_in_thread(id_)) and copy.record.speaker:
            self._editor.edit(copy, copy_text(copy.record.channel, text))
            self._note_edited(copy.record.channel, [copy])

    def _delete(self, stored: Stored) -> None:
        channel, id_ = stored.record.channel, stored.record.id
        self._editor.delete(stored)
        # It keeps its place, but no correction keeps it a request or an answer.
        ranks = self._corrections.of(channel, id_).items()
        self._corrections.replace(channel, {id_: {r: link_fields(f) for r, f in ranks}})
        self._note_edited(channel, [stored])

    def _listed(self, stored: Stored) -> Listed | None:
        record, requests = stored.record, RequestList(self._db, self._requests)
        return requests.find(record.channel, record.topic, record.id, *stored[:2])

    def _append(self, channel: str, messages: Sequence[Message]) -> list[Record]:
        linker = self._linkers.get(channel)
        numbered = list(enumerate(messages, linker.placed))
        rows = self._store(channel, numbered, linker.push(messages), None)
        self._requests.note_added(channel, rows)
        return [row.record for row in rows]

    def _insert_if_late(self, channel: str, message: Message) -> bool:
        """Put a posted message before the stored ones that are marked as following it, if any."""
        if self.settings.ignore_replies or (at := late_place(self._db, channel, message)) is None:
            return False
        self._forget(channel)
        new = [(positions.make_room(self._db, channel, np.array([at])).item(), message)]
        self._place(channel, new, score(self._piece(channel, new, ()), self.settings), (), None)
        return True

    def _piece(self, channel: str, new: Numbered, after: Numbered) -> Piece:
        wanted, lookahead = range(new[0][0], new[-1][0] + 1), self.settings.window_scorer.lookahead
        return piece_of(self._messages, self.settings, channel, wanted, [*new, *after], lookahead)

    def _place(
        self,
        channel: str,
        new: Numbered,
        scores: Scores,
        roots: Container[str],
        as_of: float | None,
    ) -> None:
        """Link and store scored messages, which may lie between stored ones."""
        self._linkers.drop(channel)
        within = range(new[0][0], new[-1][0] + 1)
        is_at_end = self._messages.length(channel) <= within.start
        looks_back = not (is_at_end or self.settings.ignore_replies)
        orphans = orphans_of(self._db, channel, [m for _, m in new]) if looks_back else {}
        linker, rows = StoredLinker(self._db, self.settings, channel, within), list[Stored]()
        for _, members in groupby(enumerate(new), lambda each: each[1][0] - each[0]):
            run = [numbered for _, numbered in members]
            own = scores.between(run[0][0], run[-1][0] + 1)
            rows += self._store(channel, run, linker.place([m for _, m in run], own, roots), as_of)
        if is_at_end:
            self._requests.note_added(channel, rows)
            return
        changes = join_orphans(self._db, orphans, rows)
        # Whether a message is an answer depends on what it replies to.
        lookahead = self.settings.window_scorer.lookahead
        joined = (old.id for old, now in changes if old.parent != now.parent)
        at = self._messages.positions(channel, joined).values()
        self._editor.judge_again(channel, at, lookahead=lookahead)
        self._requests.note_changed(channel, chain((row.record for row in rows), *changes))

    def _store(
        self, channel: str, numbered: Numbered, given: Sequence[Record], as_of: float | None
    ) -> list[Stored]:
        records = self._corrections.following(channel, given)
        return self._messages.insert(numbered, zip(records, given, strict=True), as_of)

    def _correct(self, channel: str, said: Mapping[str, Mapping[Rank, Gold]]) -> None:
        changes = self._corrections.replace(channel, said)
        self._requests.note_changed(channel, chain.from_iterable(changes))

    def _note_edited(self, channel: str, rows: Iterable[Stored], lookahead: int = 0) -> None:
        """Take in that texts have changed. Give the rows as they were."""
        records = {row.position: row.record for row in rows}
        self._editor.judge_again(channel, records, lookahead=lookahead)
        # A language model's labels were of the old text. People's corrections stay.
        said = {each.id: self._corrections.of(channel, each.id) for each in records.values()}
        self._correct(channel, {i: r for i, r in said.items() if r.pop(Rank.LANGUAGE_MODEL, None)})
        if records:
            self._linkers.note_change(channel, max(records))
        self._requests.note_changed(channel, records.values())
