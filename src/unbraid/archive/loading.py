"""Filling an archive from an export."""

from collections.abc import Sequence

from unbraid.archive.corrections import Rank
from unbraid.archive.linkers import Rest
from unbraid.archive.store import Archive
from unbraid.core.errors import warn
from unbraid.core.log import Log
from unbraid.core.messages import Message
from unbraid.core.progress import Progress, silent
from unbraid.core.records import Record
from unbraid.core.surrogates import encodable
from unbraid.linking.marks import Marks

UNNAMED = "chat"
"""The name of a channel that has none, since a route needs one."""

_BLOCK = 8192


def load_log(archive: Archive, log: Log, progress: Progress = silent) -> int:
    """Add a log's corrections and those of its messages that are new; return how many those were.

    The messages get the links that `split` would give them.
    """
    added, done, lookahead = 0, 0, archive.settings.window_scorer.lookahead
    for channel in log.channels:
        name, own = encodable(channel.name) or UNNAMED, log.corrections.of(channel.name)
        marks = None if archive.settings.ignore_replies else Marks.of(channel.messages)
        before, clashes, corrections = archive.length(name), [], {}
        for start in range(0, len(channel.messages), _BLOCK):
            stretch = _storable(channel.messages[start : start + _BLOCK + lookahead], name)
            block, rest = stretch[:_BLOCK], Rest(stretch[_BLOCK:], marks.roots if marks else ())
            for message, record in zip(block, archive.add(name, block, rest), strict=True):
                if _differ(message, record):
                    clashes.append(message.id)
                elif gold := own.of(message):
                    corrections[message.id] = gold
            done += len(block)
            progress("Loading", done, len(log))
        if corrections:
            archive.correct(name, corrections, Rank.FILE)
        added += archive.length(name) - before
        if clashes:
            warn(
                f"{name}: {len(clashes):,} of the messages are left out, because other messages "
                f"are stored under their ids, such as {clashes[0]}. A log without ids is numbered "
                "by line, so load all of a channel's files at once, into a new database."
            )
    return added


def _storable(messages: Sequence[Message], channel: str) -> list[Message]:
    # SQLite refuses half a surrogate pair, which an export in JSON can hold.
    return [Message._make(fields)._replace(channel=channel) for fields in map(encodable, messages)]


def _differ(message: Message, stored: Record) -> bool:
    """Tell another message from one whose text was edited or whose speaker was renamed."""
    other_second = (message.time or "")[:19] != (stored.time or "")[:19]
    return other_second or (message.text != stored.text and message.speaker != stored.speaker)
