"""One message of a chat, the same whatever export it came from."""

import re
from collections.abc import Iterable
from itertools import repeat
from typing import Any, Literal, NamedTuple

Kind = Literal["message", "action", "reaction", "system"]

SPOKEN: frozenset[Kind] = frozenset({"message", "action"})
"""The kinds that a person or a bot wrote. Only these are scored."""

DELETED = "[deleted]"
"""The text of a message that an export shows as deleted."""

REPLIES_MISSING = "\n[The export lacks the replies to this message.]"
"""Ends the text of a message that others are known to have replied to. It is taken for no request,
since what became of it cannot be told."""


class Message(NamedTuple):
    """A message or a system line. Give every field after `text` by name.

    Attributes:
        speaker: The name as a person would read it; empty if a system line has none.
        text: The words as a person would read them.
        id: Unique in its channel. Left empty, it becomes the message's position, from 0.
        time: ISO 8601: UTC with `Z` for an instant, without a zone if the export gives none,
            `HH:MM:SS` if it gives no date.
        channel: No link crosses channels.
        speaker_id: The export's id for the speaker. Where given, it tells speakers apart.
        mentions: Those whom the export says the text addresses, named as in their `speaker`.
        url: A permalink.
        reply_to: The id that the export names as the message replied to, in the log or not.
        export_thread: The id of the root of the thread that the export puts the message in.
            A root carries its own id.
        channel_category: What its channel lies in, outermost first, as in `Support / help` for a
            thread of the channel `help`.
    """

    speaker: str
    text: str
    id: str = ""
    time: str | None = None
    channel: str = ""
    kind: Kind = "message"
    speaker_id: str | None = None
    bot: bool = False
    mentions: tuple[str, ...] = ()
    url: str | None = None
    reply_to: str | None = None
    export_thread: str | None = None
    channel_category: str | None = None


def from_columns(columns: Iterable[Iterable[Any]], *, strict: bool = True) -> list[Message]:
    """Make messages from a column for each field, which is much faster than one by one.

    Args:
        strict: If false, a column may be endless, as `repeat` is.
    """
    return list(map(tuple.__new__, repeat(Message), zip(*columns, strict=strict)))


def is_snowflake(id_: str) -> bool:
    """Say whether an id is of Discord's kind, which no message of another channel can have."""
    return 15 <= len(id_) <= 20 and id_.isdecimal()


def unmarked(message: Message) -> Message:
    """Return a message without its marks, or the mentions that only its being a reply added."""
    if message.reply_to is None and message.export_thread is None:
        return message
    mentions = message.mentions
    # An "@" may start a handle that only the export can match with a name.
    if mentions and message.reply_to is not None and "@" not in message.text:
        mentions = tuple(name for name in mentions if is_named(name, message.text))
    return message._replace(reply_to=None, export_thread=None, mentions=mentions)


def is_named(name: str, text: str) -> bool:
    """Say whether a name stands in a text, in any case and not as part of a longer word."""
    pattern = rf"(?<![a-z0-9]){re.escape(name.casefold())}(?![a-z0-9])"
    return name.casefold() in text.casefold() and bool(re.search(pattern, text.casefold()))
