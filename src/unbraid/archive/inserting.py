"""Linking and storing new messages, at a channel's end or between its stored ones."""

import sqlite3
from collections.abc import Container, Sequence
from itertools import chain, groupby

import numpy as np

from unbraid.archive import positions
from unbraid.archive.corrections import CorrectionTable
from unbraid.archive.edits import Editor
from unbraid.archive.late_parents import join_orphans, late_place, orphans_of
from unbraid.archive.linkers import Linkers, StoredLinker
from unbraid.archive.message_table import MessageTable, Stored
from unbraid.archive.request_index import RequestIndex
from unbraid.archive.stretches import piece_of
from unbraid.core.messages import Message
from unbraid.core.records import Record
from unbraid.core.scores import Scores
from unbraid.linking.context import Numbered
from unbraid.linking.pieces import Piece, score
from unbraid.linking.settings import LinkSettings


class Inserter:
    """Adds rows, and keeps the requests up to date. The caller holds the transaction."""

    def __init__(
        self,
        connection: sqlite3.Connection,
        settings: LinkSettings,
        linkers: Linkers,
        requests: RequestIndex,
    ) -> None:
        self._db, self._settings = connection, settings
        self._linkers, self._requests = linkers, requests
        self._messages, self._corrections = MessageTable(connection), CorrectionTable(connection)
        self._editor = Editor(connection, settings)

    def append(self, channel: str, messages: Sequence[Message]) -> list[Record]:
        """Link and store messages at a channel's end, each as a stream would at once."""
        linker = self._linkers.get(channel)
        numbered = list(enumerate(messages, linker.placed))
        rows = self._store(channel, numbered, linker.push(messages), None)
        self._requests.note_added(channel, rows)
        return [row.record for row in rows]

    def insert_if_late(self, channel: str, message: Message) -> bool:
        """Put a posted message before the stored ones that are marked as following it, if any."""
        if self._settings.ignore_replies or (at := late_place(self._db, channel, message)) is None:
            return False
        self.forget(channel)
        new = [(positions.make_room(self._db, channel, np.array([at])).item(), message)]
        self.place(channel, new, score(self.piece(channel, new, ()), self._settings), (), None)
        return True

    def piece(self, channel: str, new: Numbered, after: Numbered) -> Piece:
        """Return new messages with the stored ones around them, ready to be scored."""
        wanted, lookahead = range(new[0][0], new[-1][0] + 1), self._settings.window_scorer.lookahead
        return piece_of(self._messages, self._settings, channel, wanted, [*new, *after], lookahead)

    def place(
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
        looks_back = not (is_at_end or self._settings.ignore_replies)
        orphans = orphans_of(self._db, channel, [m for _, m in new]) if looks_back else {}
        linker, rows = StoredLinker(self._db, self._settings, channel, within), list[Stored]()
        for _, members in groupby(enumerate(new), lambda each: each[1][0] - each[0]):
            run = [numbered for _, numbered in members]
            own = scores.between(run[0][0], run[-1][0] + 1)
            rows += self._store(channel, run, linker.place([m for _, m in run], own, roots), as_of)
        if is_at_end:
            self._requests.note_added(channel, rows)
            return
        changes = join_orphans(self._db, orphans, rows)
        # Whether a message is an answer depends on what it replies to.
        lookahead = self._settings.window_scorer.lookahead
        joined = (old.id for old, now in changes if old.parent != now.parent)
        at = self._messages.positions(channel, joined).values()
        self._editor.judge_again(channel, at, lookahead=lookahead)
        self._requests.note_changed(channel, chain((row.record for row in rows), *changes))

    def _store(
        self, channel: str, numbered: Numbered, given: Sequence[Record], as_of: float | None
    ) -> list[Stored]:
        records = self._corrections.following(channel, given)
        return self._messages.insert(numbered, zip(records, given, strict=True), as_of)

    def forget(self, channel: str) -> None:
        """Drop what is held in memory of a channel whose rows have moved or been rolled back."""
        self._linkers.drop(channel)
        self._requests.forget()
