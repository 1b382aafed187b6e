"""Filling a store from an export."""

import sqlite3
from dataclasses import replace

from unbraid.core.errors import warn
from unbraid.core.log import Log
from unbraid.core.messages import Message
from unbraid.core.progress import Progress, silent
from unbraid.core.records import Record
from unbraid.linking.settings import LinkSettings
from unbraid.scorers.base import BLOCK
from unbraid.service.store import ChatStore
from unbraid.writers.surrogates import encodable

UNNAMED = "chat"
"""The name of a channel that has none, since a route needs one."""


def load_history(
    connection: sqlite3.Connection, settings: LinkSettings, log: Log, progress: Progress = silent
) -> int:
    """Add the messages of a log that are not stored yet, and return how many they were."""
    added = done = 0
    for channel in log.channels:
        name, own = encodable(channel.name) or UNNAMED, log.corrections.of(channel.name)
        corrections = replace(log.corrections, channels={name: own} if own else {})
        store = ChatStore(connection, replace(settings, corrections=corrections))
        before, clashes, uncorrected = store.length(name), [], 0
        for start in range(0, len(channel.messages), BLOCK):
            # SQLite refuses half a surrogate pair, which an export in JSON can hold.
            given = map(encodable, channel.messages[start : start + BLOCK])
            block = [Message._make(fields)._replace(channel=name) for fields in given]
            for message, record in zip(block, store.add(name, block), strict=True):
                if _differ(message, record):
                    clashes.append(message.id)
                elif record.text and own.of(message) not in ({}, record.correction):
                    uncorrected += 1
            done += len(block)
            progress("Loading", done, len(log))
        added += store.length(name) - before
        if clashes:
            warn(
                f"{name}: {len(clashes):,} of the messages are left out, because other messages "
                f"are stored under their ids, such as {clashes[0]}. A log without ids is numbered "
                "by line, so load all of a channel's files at once, into a new database."
            )
        if uncorrected:
            warn(
                f"{name}: {uncorrected:,} of the corrections are not applied, because their "
                "messages were stored already. To apply them, load into a new database."
            )
    return added


def _differ(message: Message, stored: Record) -> bool:
    """Tell another message from one whose text was edited or whose speaker was renamed."""
    other_second = (message.time or "")[:19] != (stored.time or "")[:19]
    return other_second or (message.text != stored.text and message.speaker != stored.speaker)
