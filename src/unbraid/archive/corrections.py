"""What people and language models have said of stored messages, and applying it to their rows."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from typing import Any

import msgspec

from unbraid.archive.message_table import MessageTable, Stored
from unbraid.core.corrections import ChannelCorrections, Correction, Gold
from unbraid.core.records import Record
from unbraid.linking.corrector import Corrector, CorrectorState, Place

_LINK_FIELDS = {"gold_parent", "gold_topic"}
_STEP = 4096


class Rank(IntEnum):
    """Who said it. Where two give the same field, the higher one wins. Users have stored these."""

    LANGUAGE_MODEL = 0
    FILE = 1
    MARK = 2


class CorrectionTable:
    """Keeps each message's row in step with its corrections. The caller holds the transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db, self._messages = connection, MessageTable(connection)

    def of(self, channel: str, id_: str) -> dict[Rank, Gold]:
        """Return what is said of a message, from the lowest rank up."""
        query = "SELECT rank, fields FROM corrections WHERE channel = ? AND id = ? ORDER BY rank"
        rows = self._db.execute(query, (channel, id_))
        return {Rank(rank): msgspec.json.decode(fields) for rank, fields in rows}

    def by_people(self) -> list[dict[str, Any]]:
        """Return what people have said, as the rows of a corrections file."""
        rows: dict[tuple[str, str], dict[str, Any]] = {}
        for channel, id_, fields in self._db.execute(
            "SELECT channel, id, fields FROM corrections CROSS JOIN messages USING (channel, id) "
            "WHERE rank > ? ORDER BY channel, position, rank",
            (Rank.LANGUAGE_MODEL,),
        ):
            row = rows.setdefault((channel, id_), {"channel": channel, "id": id_})
            row.update(msgspec.json.decode(fields))
        return list(rows.values())

    def replace(
        self, channel: str, said: Mapping[str, Mapping[Rank, Gold]]
    ) -> list[tuple[Record, Record]]:
        """Store all that is now said of some messages, by id.

        Returns:
            Each record that has changed, as it was and as it is.
        """
        rows = []
        for id_, ranks in said.items():
            self._db.execute("DELETE FROM corrections WHERE channel = ? AND id = ?", (channel, id_))
            self._db.executemany(
                "INSERT INTO corrections VALUES (?, ?, ?, ?)",
                [(channel, id_, r, msgspec.json.encode(f).decode()) for r, f in ranks.items() if f],
            )
            merged = {name: v for rank in sorted(ranks) for name, v in ranks[rank].items()}
            if (row := self._messages.find(channel, id_)) and merged != (
                row.record.correction or {}
            ):
                rows.append((row, msgspec.structs.replace(row.record, correction=merged or None)))
        changes = [self._update(row, record) for row, record in rows]
        if any(link_fields(old.correction) != link_fields(new.correction) for old, new in changes):
            changes += self._relink(channel)
        return changes

    def following(self, channel: str, records: Sequence[Record]) -> list[Record]:
        """Return the model's records of new messages, moved with any corrected ones they follow."""
        query = "SELECT 1 FROM corrections WHERE channel = ?"
        if not self._db.execute(query, (channel,)).fetchone():
            return list(records)
        ids = {id_ for each in records for id_ in (each.parent, each.thread, each.topic) if id_}
        places = {
            record.id: Place(record.thread, record.topic, given.topic)
            for *_, record, given in self._messages.find_all(channel, ids)
            if (record.thread, record.topic) != (given.thread, given.topic)
        }
        return list(map(Corrector(ChannelCorrections(), CorrectorState(places)).correct, records))

    def relink(self, channel: str) -> list[tuple[Record, Record]]:
        """Apply corrected parents and topics again, if there are any, after links have changed."""
        said = self._db.execute("SELECT fields FROM corrections WHERE channel = ?", (channel,))
        has_links = any(link_fields(msgspec.json.decode(fields)) for (fields,) in said.fetchall())
        return list(self._relink(channel)) if has_links else []

    def _relink(self, channel: str) -> Iterator[tuple[Record, Record]]:
        """Apply all of a channel's corrections to the model's links again."""
        query = "SELECT id, correction FROM messages WHERE channel = ? AND correction IS NOT NULL"
        said = self._db.execute(query, (channel,))
        rows = {id_: Correction(msgspec.json.decode(fields), channel) for id_, fields in said}
        corrector = Corrector(ChannelCorrections(rows))
        start = 0
        while block := self._messages.following(channel, start, _STEP):
            start = block[-1].position + 1
            for row in block:
                if (record := corrector.correct(row.uncorrected)) != row.record:
                    yield self._update(row, record)

    def _update(self, row: Stored, record: Record) -> tuple[Record, Record]:
        self._messages.update(row._replace(record=record))
        return row.record, record


def link_fields(gold: Gold | None) -> Gold:
    """Return what a correction says of a message's parent and topic."""
    return {name: id_ for name, id_ in (gold or {}).items() if name in _LINK_FIELDS}
