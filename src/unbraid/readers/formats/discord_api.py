"""Discord messages as its API returns them."""

from functools import partial
from typing import Any

from unbraid.core.messages import Message
from unbraid.readers.context import ReadContext
from unbraid.readers.formats.discord import embedded_words, plain, typed_mentions
from unbraid.readers.formats.discord_server import as_starter, permalink
from unbraid.readers.formats.json_base import (
    Document,
    JsonFormat,
    as_lines,
    by_channel,
    by_handle,
    field_of,
    needed_id,
    placeholder,
    strings_under,
)
from unbraid.readers.tables.values import as_id, as_text
from unbraid.readers.times.timestamps import from_iso

STAND_IN = 21
"""The type of the empty message that stands in a thread for the one that it was opened on."""

_REPLY = 19
_SPOKEN_TYPES = (0, _REPLY, 20, 23)  # The last two answer a command.
_NOTICES = {
    1: "Added a recipient.",
    2: "Removed a recipient.",
    3: "Started a call.",
    4: "Changed the channel name:",
    5: "Changed the channel icon.",
    6: "Pinned a message.",
    7: "Joined the server.",
    18: "Started a thread:",
}


def matches(header: dict[str, Any], record: dict[str, Any]) -> bool:
    """Say whether a record is a message object of Discord's."""
    if not ({"id", "timestamp"} <= record.keys() and field_of(record, "author", "username")):
        return False
    own_fields = ("mention_everyone", "mention_roles", "edited_timestamp", "tts", "embeds")
    is_typed = "channel_id" in record and isinstance(record.get("type"), int)
    return is_typed or any(key in record for key in own_fields)


def read(context: ReadContext, document: Document) -> None:
    """Read the messages of one or more channels."""
    names: dict[str, str] = {}
    guilds: dict[str, str] = {}

    def in_channel(record: dict[str, Any]) -> tuple[str, Message]:
        channel, reference = field_of(record, "channel_id"), record.get("message_reference")
        # A message names its server only in passing, in a reference to another of its channel.
        for holder in (reference, record):
            if field_of(holder, "channel_id") == channel and field_of(holder, "guild_id"):
                guilds[channel] = field_of(holder, "guild_id")
        return channel, message_of(record, names)

    for channel, fragment in by_channel(context, "discord", document.records, in_channel).items():
        if channel and channel in guilds:
            fragment.revise(partial(_with_link, guilds[channel], channel))


def _with_link(server: str, channel: str, message: Message) -> Message:
    return message._replace(url=permalink(server, channel, message.id))


def message_of(record: dict[str, Any], names: dict[str, str]) -> Message:
    """Read a message object. `names` gathers display names, by id and by lower-case handle."""
    author, type_ = record["author"], int(record.get("type", 0))
    speaker = _name(author, names)
    mentions = [_name(user, names) for user in record.get("mentions") or ()]
    text = plain(_words(record), names, mentions)
    if type_ == _REPLY:
        mentions = typed_mentions(mentions, text, names)
    if user := (record.get("interaction_metadata") or record.get("interaction") or {}).get("user"):
        mentions.append(_name(user, names))
    reference = (type_ in (_REPLY, STAND_IN) and record.get("message_reference")) or {}
    message = Message(
        speaker,
        f"{_NOTICES[type_]} {text}".strip() if type_ in _NOTICES else text,
        needed_id(record["id"]),
        from_iso(record["timestamp"]),
        kind="message" if type_ in _SPOKEN_TYPES else "system",
        speaker_id=as_id(author.get("id")),
        bot=bool(author.get("bot")),
        mentions=tuple(dict.fromkeys(mentions or by_handle(text, names))),
        reply_to=as_id(reference.get("message_id")),
    )
    starter = type_ == STAND_IN and record.get("referenced_message")
    return as_starter(message, message_of(starter, names)) if starter else message


def _name(user: dict[str, Any], names: dict[str, str]) -> str:
    """Return a user's display name, and note it under their id and their handle."""
    name = as_text(user.get("global_name") or user["username"])
    names[field_of(user, "id")] = names[field_of(user, "username").lower()] = name
    return name


def _words(record: dict[str, Any]) -> str:
    """Return the text, or else what stands in for it: a forward, embeds, a poll or files."""
    if text := as_text(record.get("content")):
        return text
    forwarded = (_words(each["message"]) for each in record.get("message_snapshots") or ())
    files = [field_of(each, "filename") or "file" for each in record.get("attachments") or ()]
    files += [field_of(each, "name") or "sticker" for each in record.get("sticker_items") or ()]
    return as_lines(
        *forwarded,
        embedded_words(record.get("embeds")),
        *strings_under(record.get("components"), {"content"}),
        *strings_under(record.get("poll"), {"text"}),
    ) or placeholder(*files)


FORMAT = JsonFormat("discord", matches=matches, read=read)
