"""Filling a store from an export."""

from unbraid.core.errors import warn
from unbraid.core.log import Log
from unbraid.core.messages import Message
from unbraid.core.progress import Progress, silent
from unbraid.core.records import Record
from unbraid.scorers.base import BLOCK
from unbraid.service.store import ChatStore

UNNAMED = "chat"
"""The name of a channel that has none, since a route needs one."""


def load_history(store: ChatStore, log: Log, progress: Progress = silent) -> int:
    """Add the messages of a log that the store lacks, and return how many they were."""
    added = done = 0
    for channel in log.channels:
        name = channel.name or UNNAMED
        before, clashes = store.length(name), list[str]()
        for start in range(0, len(channel.messages), BLOCK):
            block = [m._replace(channel=name) for m in channel.messages[start : start + BLOCK]]
            pairs = zip(block, store.add(name, block), strict=True)
            clashes += (message.id for message, record in pairs if _differ(message, record))
            done += len(block)
            progress("Loading", done, len(log))
        added += store.length(name) - before
        if clashes:
            warn(
                f"{name}: {len(clashes):,} of the messages are left out, because other messages "
                f"are stored under their ids, such as {clashes[0]}. A log without ids is numbered "
                "by line, so load all of a channel's files at once, into a new database."
            )
    return added


def _differ(message: Message, stored: Record) -> bool:
    """Tell another message from one whose text was edited or whose speaker was renamed."""
    other_second = (message.time or "")[:19] != (stored.time or "")[:19]
    return other_second or (message.text != stored.text and message.speaker != stored.speaker)
