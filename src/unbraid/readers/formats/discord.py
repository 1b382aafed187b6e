"""Discord channels as DiscordChatExporter writes them in JSON."""

import re
from collections.abc import Mapping
from typing import Any, TypedDict

from unbraid.core.messages import Kind, Message, is_named
from unbraid.readers.context import ReadContext
from unbraid.readers.formats.discord_server import About, permalink
from unbraid.readers.formats.json_base import (
    Document,
    JsonFormat,
    as_lines,
    by_handle,
    field_of,
    needed_id,
    parse_each,
    placeholder,
)
from unbraid.readers.tables.values import as_id, as_text
from unbraid.readers.times.timestamps import from_iso

_REPLY_TYPES = ("Reply", "19")
# The exporter writes a type that it has no name for as digits; 20 and 23 answer a command.
_SPOKEN_TYPES = frozenset(
    {"Default", "0", *_REPLY_TYPES, "20", "23", "ChatInputCommand", "ContextMenuCommand"}
)
_MARKUP = re.compile(r"<@!?(\d+)>|<a?(:\w+:)\d+>")
_DISCRIMINATOR = re.compile(r"(?<=.)#\d{4}$")

_POLL_RESULT = re.compile(r"poll_question_text\n(.*?)\n(?:victor_answer|total)_votes\n\d", re.S)

LATER_PART = re.compile(r"\[part (?!1\])\d+\]")
"""In the name of a file that goes on from another."""

FILE_NAME = re.compile(r"(?:.* - )?(.+?) \[(\d{15,20})\].*")
"""The stem of an exported file, with the channel's name and id."""

NOTICE = re.compile(
    r"Joined the server\.|Pinned a message\.|Started a thread\.|Left the group\."
    r"|(?:Added|Removed) .{1,80} (?:to|from) the group\.|(?:Added|Removed) a recipient\."
    r"|Started a call that lasted [\d,.]+ minutes\.|Changed the channel (?:icon\.|name(?:\.|: .*))"
    r"|Ended the poll: .*"
)
"""The exporter's words for events, which some of its formats do not tell from messages."""


class _User(TypedDict, total=False):
    id: Any
    name: Any
    nickname: Any
    isBot: Any


class _Record(TypedDict, total=False):
    """Every field that is read. The others, such as roles and reactions, are most of a file."""

    id: Any
    type: Any
    timestamp: Any
    content: Any
    author: _User
    mentions: list[_User]
    interaction: Any
    reference: Any
    attachments: Any
    stickers: Any
    embeds: Any
    forwardedMessage: Any


def handle_of(written: str) -> str:
    """Return a handle without the `#1234` that it had until 2023, which mentions leave out."""
    return _DISCRIMINATOR.sub("", written)


def matches(header: dict[str, Any], record: dict[str, Any]) -> bool:
    """Say whether a record is a message of DiscordChatExporter's."""
    author = record.get("author")
    if not ({"timestamp", "content"} <= record.keys() and isinstance(author, dict)):
        return False
    return "guild" in header or ("isBot" in author and "isPinned" in record)


def read(context: ReadContext, document: Document) -> None:
    """Read a channel or a thread, or one part of it."""
    header, names = document.header, dict[str, str]()
    fragment = context.fragment("discord")
    # With its channel's name from the start, a message seldom has to be made again later.
    name = field_of(header, "channel", "name") or fragment.name
    category = field_of(header, "channel", "category") or None
    fragment.about = about = _about(header, context.stem)
    link = about.id and permalink(about.server, about.id, "")

    def parse(record: dict[str, Any]) -> Message:
        message = _message(names, name, category, link, record)
        if about.is_thread and str(record.get("type")) in ("21", "ThreadStarterMessage"):
            about.stand_in = message.id
            return message._replace(reply_to=field_of(record, "reference", "messageId") or None)
        return message

    fragment.store.extend(parse_each(document.records, parse, context.problems))
    fragment.name = field_of(header, "channel", "name") or fragment.name
    if channel := field_of(header, "channel", "id"):
        fragment.key = ("discord", channel)


def _about(header: dict[str, Any], stem: str) -> About:
    return About(
        field_of(header, "guild", "id").lstrip("0") or "@me",
        field_of(header, "channel", "id"),
        field_of(header, "channel", "categoryId"),
        is_thread=field_of(header, "channel", "type").endswith("Thread"),
        is_partial=bool(field_of(header, "dateRange", "after") or LATER_PART.search(stem)),
    )


def _message(
    names: dict[str, str], channel: str, category: str | None, link: str, record: dict[str, Any]
) -> Message:
    id_, author, type_ = needed_id(record["id"]), record["author"], str(record.get("type", 0))
    speaker = _name(author, names)
    mentions = [_name(user, names) for user in users] if (users := record.get("mentions")) else []
    if (command := record.get("interaction")) and (user := command.get("user")):
        mentions.append(_name(user, names))
    text = plain(as_text(record.get("content")) or _without_words(record), names, mentions)
    if mentions and type_ in _REPLY_TYPES:
        mentions = typed_mentions(mentions, text, names)
    # If the export lists mentions, "@ana" may be only the start of a listed nickname.
    if not mentions:
        mentions = by_handle(text, names)
    time = from_iso(record["timestamp"])
    kind: Kind = "message" if type_ in _SPOKEN_TYPES else "system"
    speaker_id, bot = as_id(author.get("id")), bool(author.get("isBot"))
    named = tuple(dict.fromkeys(mentions)) if mentions else ()
    url = link + id_ if link else None
    reference = type_ in _REPLY_TYPES and record.get("reference")
    reply_to = as_id(reference.get("messageId")) if reference else None
    return Message(
        speaker,
        text,
        id_,
        time,
        channel,
        kind,
        speaker_id,
        bot,
        named,
        url,
        reply_to,
        None,
        category,
    )


def _name(user: dict[str, Any], names: dict[str, str]) -> str:
    """Return a user's display name, and note it under their id and their handle."""
    name = as_text(user.get("nickname") or user["name"])
    names[str(user.get("id"))] = names[str(user.get("name")).lower()] = name
    return name


def plain(text: str, names: Mapping[str, str], mentions: list[str]) -> str:
    """Spell out raw mentions and emoji, and add the names of those mentioned to `mentions`."""

    def shown(found: re.Match[str]) -> str:
        if found[1] in names:
            mentions.append(names[found[1]])
            return f"@{mentions[-1]}"
        return found[2] or found[0]

    return _MARKUP.sub(shown, text) if "<" in text else text


def typed_mentions(mentions: list[str], text: str, names: Mapping[str, str]) -> list[str]:
    """Return the mentions that a reply's text makes.

    Discord also lists the author of the message replied to, which would give a hidden mark away.
    """
    typed = by_handle(text, names)
    return [name for name in mentions if name in typed or is_named(f"@{name}", text)]


def embedded_words(embeds: Any) -> str:
    """Return the title, the description and the fields of each embed."""
    lines: list[str] = []
    for embed in embeds or ():
        lines += (field_of(embed, "title"), field_of(embed, "description"))
        for each in embed.get("fields") or ():
            lines += (field_of(each, "name"), field_of(each, "value"))
    return as_poll_result(as_lines(*lines))


def as_poll_result(embedded: str) -> str:
    """Return a notice for the embed in which Discord reports on a poll, and any other as it is."""
    found = _POLL_RESULT.match(embedded)
    return f"Ended the poll: {' '.join(found[1].split())}" if found else embedded


def _without_words(record: dict[str, Any]) -> str:
    media = [field_of(each, "fileName") or "file" for each in record.get("attachments") or ()]
    media += [field_of(each, "name") or "sticker" for each in record.get("stickers") or ()]
    forwarded = record.get("forwardedMessage")
    return (
        (forwarded and (field_of(forwarded, "content") or _without_words(forwarded)))
        or embedded_words(record.get("embeds"))
        or placeholder(*media)
    )


FORMAT = JsonFormat("discord", matches=matches, read=read, fields=_Record)
