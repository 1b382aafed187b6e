"""Keeping the copy with which a Discord thread starts in step with the message that it is on.

The two are in different channels, and an export may have either without the other.
"""

from unbraid.archive.message_table import MessageTable
from unbraid.core.messages import DELETED, Message
from unbraid.readers.formats.discord_server import titled
from unbraid.requests.topic import starter_of


def copy_text(thread: str, text: str) -> str:
    """Return the text of a thread's first message, given that of the message that it is on."""
    return DELETED if text == DELETED else titled(thread, text)


def with_stored_starter(messages: MessageTable, thread: str, first: Message) -> Message:
    """Return an export's first message of a channel. A copy takes its stored original's text."""
    if not (first.speaker and (id_ := starter_of(first))):
        return first
    found = (messages.find(name, id_) for name in messages.channels() if name != thread)
    if (starter := next(filter(None, found), None)) is None:
        return first
    text = DELETED if starter.deleted else starter.record.text
    if text.strip() in (first.text.strip(), first.text.partition("\n")[2].strip()):
        return first
    return first._replace(text=copy_text(thread, text), mentions=starter.record.mentions)
