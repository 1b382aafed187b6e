"""Changing stored messages: their texts, their copies in threads, and their corrections."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

import msgspec

from unbraid.archive.corrections import CorrectionTable, Rank, link_fields
from unbraid.archive.edits import Editor
from unbraid.archive.linkers import Linkers
from unbraid.archive.message_table import MessageTable, Stored
from unbraid.archive.request_index import RequestIndex
from unbraid.archive.thread_copies import copy_text, with_stored_starter
from unbraid.core.corrections import Gold
from unbraid.core.messages import Message, is_snowflake
from unbraid.linking.settings import LinkSettings
from unbraid.requests.topic import starter_of


class Reviser:
    """Changes rows, and keeps the requests up to date. The caller holds the transaction."""

    def __init__(
        self,
        connection: sqlite3.Connection,
        settings: LinkSettings,
        linkers: Linkers,
        requests: RequestIndex,
    ) -> None:
        self._settings = settings
        self._linkers, self._requests = linkers, requests
        self._messages, self._corrections = MessageTable(connection), CorrectionTable(connection)
        self._editor = Editor(connection, settings)

    def revise(self, channel: str, messages: Sequence[Message], as_of: float) -> int:
        """See `Archive.revise`."""
        by_id, edited = {message.id: message for message in messages}, []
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
        self._note_edited(channel, edited, self._settings.window_scorer.lookahead)
        return len(edited)

    def edit(self, stored: Stored, text: str) -> None:
        """Change a message's text, and that of its copy in a thread."""
        self._editor.edit(stored, text)
        self._note_edited(stored.record.channel, [stored])
        self._edit_copy(stored.record.id, text)

    def delete(self, stored: Stored) -> None:
        """Erase a message's text, and that of its copy in a thread."""
        for each in (stored, self._copy_in_thread(stored.record.id)):
            if each and not each.deleted:
                self._delete(each)

    def correct(self, channel: str, said: Mapping[str, Mapping[Rank, Gold]]) -> None:
        """Replace all that is said of some messages, by id."""
        changes = self._corrections.replace(channel, said)
        self._requests.note_changed(channel, chain.from_iterable(changes))

    def _copy_in_thread(self, id_: str) -> Stored | None:
        """Return the copy of a message with which the Discord thread on it starts, if any."""
        key = is_snowflake(id_) and self._requests.askings.thread_on(id_)
        copy = self._messages.find(*key) if key else None
        return copy if copy and not copy.deleted else None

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

    def _note_edited(self, channel: str, rows: Iterable[Stored], lookahead: int = 0) -> None:
        """Take in that texts have changed. Give the rows as they were."""
        records = {row.position: row.record for row in rows}
        self._editor.judge_again(channel, records, lookahead=lookahead)
        # A language model's labels were of the old text. People's corrections stay.
        said = {each.id: self._corrections.of(channel, each.id) for each in records.values()}
        self.correct(channel, {i: r for i, r in said.items() if r.pop(Rank.LANGUAGE_MODEL, None)})
        if records:
            self._linkers.note_change(channel, max(records))
        self._requests.note_changed(channel, records.values())
