"""Changing stored texts: which version stands, and what follows from a new one."""

import json
import math
import re
import sqlite3
import time
import zlib
from collections.abc import Iterable

import msgspec

from unbraid.archive.message_table import MessageTable, Stored
from unbraid.archive.stretches import piece_of, stretches
from unbraid.core.links import ROLE_DIGITS
from unbraid.core.messages import DELETED, Message, is_named
from unbraid.core.records import ROLE_FIELDS
from unbraid.linking.pieces import score
from unbraid.linking.settings import LinkSettings

_HANDLE = re.compile(r"@\w+")
_WHERE = "WHERE channel = ? AND position = ?"


class Editor:
    """Replaces texts. The caller holds the transaction."""

    def __init__(self, connection: sqlite3.Connection, settings: LinkSettings) -> None:
        self._db, self._messages, self._settings = connection, MessageTable(connection), settings

    def is_newer(self, row: Stored, text: str, as_of: float) -> bool:
        """Say whether an export that ends at `as_of` has a later version of a stored text."""
        if row.deleted or row.record.text in (text, DELETED):
            return False
        stored_as_of, replaced = self._history(row)
        if text == DELETED or as_of > stored_as_of:
            return True
        # Two exports can end with the same message. A text that it had before is the older one.
        return as_of == stored_as_of and _checksum(text) not in replaced

    def from_export(self, row: Stored, message: Message, as_of: float) -> None:
        """Take a message's text and mentions from a newer export."""
        self._replace(row, message.text, message.mentions, as_of)

    def edit(self, row: Stored, text: str) -> None:
        """Take a text that was edited just now, so that no export so far can have it."""
        channel = row.record.channel
        [(_, old)] = self._messages.as_given(channel, row.position, row.position + 1)
        latest = self._messages.channels()[channel]
        as_of = math.nextafter(max(time.time(), latest, self._history(row)[0]), math.inf)
        self._replace(row, text, _still_mentioned(old, text), as_of)

    def delete(self, row: Stored) -> None:
        """Erase a text, with all that is kept of its earlier versions."""
        place = row.record.channel, row.position
        self._messages.replace_text(*place, None)
        self._db.execute(f"UPDATE messages SET replaced_texts = NULL {_WHERE}", place)

    def judge_again(self, channel: str, positions: Iterable[int], *, lookahead: int) -> None:
        """Have the model say again what some messages are, and whom they address."""
        for stretch in stretches(sorted(positions)):
            wanted = range(stretch[0], stretch[-1] + 1)
            piece = piece_of(self._messages, self._settings, channel, wanted, (), lookahead)
            scores = score(piece, self._settings)
            for position in stretch:
                [row], at = self._messages.following(channel, position, 1), position - wanted.start
                fields: dict[str, object] = {}
                if row.record.request_probability is not None:
                    roles = () if scores.roles is None else scores.roles[at].tolist()
                    shares = roles if row.record.text.strip() else [0.0] * len(ROLE_FIELDS)
                    rounded = (round(each, ROLE_DIGITS) for each in shares)
                    fields.update(zip(ROLE_FIELDS, rounded, strict=False))
                if scores.mentions is not None and not row.deleted:
                    fields["mentions"] = scores.mentions[at]
                record = msgspec.structs.replace(row.record, **fields)
                self._messages.update(row._replace(record=record))

    def _history(self, row: Stored) -> tuple[float, list[int]]:
        query = (
            f"SELECT coalesce(as_of, moment), coalesce(replaced_texts, '[]') FROM messages {_WHERE}"
        )
        as_of, replaced = self._db.execute(query, (row.record.channel, row.position)).fetchone()
        return as_of, json.loads(replaced)

    def _replace(self, row: Stored, text: str, mentions: Iterable[str], as_of: float) -> None:
        place = row.record.channel, row.position
        replaced = [] if text == DELETED else [*self._history(row)[1], _checksum(row.record.text)]
        self._messages.replace_text(*place, text, tuple(mentions))
        self._db.execute(
            f"UPDATE messages SET as_of = ?, replaced_texts = ? {_WHERE}",
            (as_of, json.dumps(sorted(set(replaced))), *place),
        )


def _checksum(text: str) -> int:
    # Sixteen bits tell a few versions apart, and are too few to give an erased text away.
    return zlib.crc32(text.encode()) & 0xFFFF


def _still_mentioned(old: Message, text: str) -> list[str]:
    """Return those of the mentions that a message came with that hold for its new text."""
    # A mention that is not spelled out comes from a reply, or from a handle that is not the name.
    keeps_handles = set(_HANDLE.findall(old.text)) <= set(_HANDLE.findall(text))
    return [
        name
        for name in old.mentions
        if is_named(name, text) or (keeps_handles and not is_named(name, old.text))
    ]
