"""Joining stored replies to the message that they are marked as following, once it arrives."""

import json
import sqlite3
from collections.abc import Iterator, Sequence

import msgspec

from unbraid.archive.corrections import CorrectionTable
from unbraid.archive.message_table import MessageTable, Stored
from unbraid.core.corrections import ChannelCorrections, Correction
from unbraid.core.messages import Message
from unbraid.core.records import Record
from unbraid.linking.corrector import Corrector, CorrectorState, Place


def in_parts(messages: Sequence[Message]) -> Iterator[Sequence[Message]]:
    """Cut a batch before each message that an earlier one of its part is marked as following."""
    start, named = 0, set[str | None]()
    for at, message in enumerate(messages):
        if message.id in named:
            yield messages[start:at]
            start, named = at, set()
        named.update((message.reply_to, message.export_thread))
    yield messages[start:]


def late_place(connection: sqlite3.Connection, channel: str, message: Message) -> int | None:
    """Return the position of the first stored message that is marked as following a new one.

    None if there is none, or if the new one is itself marked as following that or a later one.
    """
    is_member = message.export_thread not in (None, message.id)
    orphans = (
        _replies_to(connection, channel, message)
        if is_member
        else orphans_of(connection, channel, [message])
    )
    if not orphans:
        return None
    named = filter(None, (message.reply_to, message.export_thread))
    earliest = max(MessageTable(connection).positions(channel, named).values(), default=-1) + 1
    return min(orphans) if min(orphans) >= earliest else None


def orphans_of(
    connection: sqlite3.Connection, channel: str, messages: Sequence[Message]
) -> dict[int, str]:
    """Return the stored messages whose marks name one of some new ones.

    Returns:
        By position, the id of the new message that should be its parent.
    """
    orphans: dict[int, str] = {}
    first_members = {m.export_thread or m.id: m.id for m in reversed(messages)}
    for name, id_ in first_members.items():
        query = "SELECT members FROM marked_threads WHERE channel = ? AND name = ?"
        for (members,) in connection.execute(query, (channel, name)):
            orphans[json.loads(members)[0]] = id_
    for message in messages:
        orphans |= _replies_to(connection, channel, message)
    return orphans


def _replies_to(connection: sqlite3.Connection, channel: str, message: Message) -> dict[int, str]:
    replies = connection.execute(
        "SELECT position, export_thread FROM messages INDEXED BY messages_by_missing_parent "
        "WHERE channel = ? AND reply_to = ? AND source != 'export'",
        (channel, message.id),
    )
    # A member of a marked thread stays in it, whatever it replies to.
    within = (None, message.export_thread or message.id)
    return {position: message.id for position, name in replies if name in within}


def join_orphans(
    connection: sqlite3.Connection, orphans: dict[int, str], added: Sequence[Stored]
) -> list[tuple[Record, Record]]:
    """Give each of `orphans_of` that lies after its parent that parent, and move its replies too.

    Returns:
        Each record that has changed, as it was and as it is.
    """
    channel, messages = added[0].record.channel, MessageTable(connection)
    new = {row.record.id: row for row in added}
    joined = [
        (messages.following(channel, position, 1)[0], new[parent].uncorrected)
        for position, parent in sorted(orphans.items())
        if position > new[parent].position
    ]
    if not joined:
        return []
    # To the rest of a thread, a new parent does what a corrected one would.
    rows = {row.record.id: Correction({"gold_parent": to.id}, channel) for row, to in joined}
    places = {to.id: Place(to.thread, to.topic, to.topic) for _, to in joined}
    corrector = Corrector(ChannelCorrections(rows), CorrectorState(places))
    threads, changes = {row.uncorrected.thread for row, _ in joined}, []
    for row in messages.in_threads(channel, joined[0][0].position, threads):
        if (given := corrector.correct(row.uncorrected)) == row.uncorrected:
            continue
        source = "export" if given.parent == given.reply_to is not None else row.uncorrected.source
        given = msgspec.structs.replace(given, correction=None, source=source)
        record = msgspec.structs.replace(given, correction=row.record.correction)
        messages.update(row._replace(record=record, uncorrected=given))
        changes.append((row.record, record))
    for name, thread in {new.export_thread: new.thread for _, new in reversed(changes)}.items():
        connection.execute(
            "UPDATE marked_threads SET root = ? WHERE channel = ? AND name = ?",
            (messages.positions(channel, [thread])[thread], channel, name),
        )
    return changes + CorrectionTable(connection).relink(channel)
