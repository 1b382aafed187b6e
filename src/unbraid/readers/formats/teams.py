"""Microsoft Teams messages as Microsoft Graph returns them, and as its export tool saves them."""

import re
from collections import defaultdict
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from unbraid.core.messages import Message
from unbraid.readers.context import ReadContext
from unbraid.readers.files.html_text import Element, parse_snippet, visible_text
from unbraid.readers.files.json_text import parse_at
from unbraid.readers.formats.json_base import (
    DELETED,
    Document,
    JsonFormat,
    as_lines,
    by_channel,
    field_of,
    needed_id,
    placeholder,
    side_file,
    strings_under,
    with_replies,
)
from unbraid.readers.tables.values import as_id, as_text
from unbraid.readers.times.timestamps import from_iso

_OWN_FIELDS = frozenset({"messageType", "channelIdentity", "chatId", "replyToId"})
_EVENT_NAME = re.compile(r"(?:.*\.)?(\w*?)(?:EventMessageDetail)?")
_IN_CHAT = quote('{"contextType":"chat"}')


def matches(header: dict[str, Any], record: dict[str, Any]) -> bool:
    """Say whether a record is a `chatMessage`."""
    keys = set(map(_camel_case, record))
    return {"createdDateTime", "body"} <= keys and ("from" in keys or bool(keys & _OWN_FIELDS))


def read(context: ReadContext, document: Document) -> None:
    """Read the messages of one or more channels or chats."""
    roots: dict[str, set[str]] = defaultdict(set)

    def in_channel(record: dict[str, Any]) -> tuple[str, Message]:
        channel = field_of(record, "channelIdentity", "channelId") or field_of(record, "chatId")
        message = _message(record)
        if message.export_thread:
            roots[channel].add(message.export_thread)
        return channel, message

    records = with_replies(map(_in_camel_case, document.records), "replies")
    names = _channel_names(context)
    for channel, fragment in by_channel(context, "teams", records, in_channel).items():
        fragment.mark_roots(roots[channel])
        fragment.name_speakers()
        fragment.name = names.get(channel, fragment.name)


def _channel_names(context: ReadContext) -> dict[str, str]:
    """Return the names in the list that the export tool saves beside a team's messages."""
    kind, _, team = context.stem.partition("_")
    listed = (
        _in_camel_case(side_file(context, f"channels_{team}.json")) if kind == "messages" else []
    )
    pairs = ((field_of(each, "id"), field_of(each, "displayName")) for each in listed or ())
    return {id_: name for id_, name in pairs if name} if isinstance(listed, list) else {}


def _camel_case(key: str) -> str:
    return key[:1].lower() + key[1:]


def _in_camel_case(value: Any) -> Any:
    """Spell the keys as Graph does. The export tool and PowerShell start them with a capital."""
    if isinstance(value, dict):
        return {_camel_case(key): _in_camel_case(item) for key, item in value.items()}
    return list(map(_in_camel_case, value)) if isinstance(value, list) else value


def _message(record: dict[str, Any]) -> Message:
    id_, chat, sender = (
        needed_id(record["id"]),
        field_of(record, "chatId"),
        record.get("from") or {},
    )
    application = field_of(sender, "application", "id") or field_of(
        sender, "application", "displayName"
    )
    author = (sender.get("application") if application else sender.get("user")) or {}
    link = chat and f"https://teams.microsoft.com/l/message/{quote(chat)}/{id_}?context={_IN_CHAT}"
    message = Message(
        as_text(author.get("displayName")).strip(),
        "",
        id_,
        from_iso(record["createdDateTime"]),
        kind="system",
        speaker_id=as_id(author.get("id")),
        bot=bool(application),
        url=field_of(record, "webUrl") or link or None,
        export_thread=as_id(record.get("replyToId")),
    )
    if record.get("deletedDateTime"):
        return message._replace(text=DELETED)
    content, type_ = as_text(record["body"]["content"]), field_of(record, "messageType").lower()
    # Without a special header, Graph gives newer types of event as "unknownFutureValue".
    is_event = type_ in ("systemeventmessage", "chatevent", "typing")
    if (
        is_event
        or "<systemEventMessage" in content
        or (not author and type_ == "unknownfuturevalue")
    ):
        event = _EVENT_NAME.fullmatch(field_of(record, "eventDetail", "@odata.type")[:200])
        return message._replace(text=re.sub("([A-Z])", r" \1", event[1] if event else "").lower())
    return _spoken(message, record, content)


def _spoken(message: Message, record: dict[str, Any], content: str) -> Message:
    people = {field_of(each, "id"): _mentioned(each) for each in record.get("mentions") or ()}
    attachments = record.get("attachments") or ()
    targets = [
        _target(each) for each in attachments if each.get("contentType") == "messageReference"
    ]
    media = [field_of(each, "name") for each in attachments]
    if field_of(record, "body", "contentType").lower() != "text":
        content = _html_text(content, people, targets, media)
    return message._replace(
        text=as_lines(as_text(record.get("subject")), content.strip())
        or as_lines(*map(_attached_words, attachments))
        or placeholder(*media),
        kind="message",
        mentions=tuple(dict.fromkeys(name for id_, name in people.values() if id_ and name)),
        reply_to=next(filter(None, targets), None),
    )


def _mentioned(mention: dict[str, Any]) -> tuple[str, str]:
    """Return the id and the name of the person or bot. A mention of a whole team has no id."""
    holder = mention.get("mentioned") or {}
    who = holder.get("user") or holder.get("application")
    return field_of(who, "id"), field_of(who, "displayName")


def _html_text(
    html: str, people: dict[str, tuple[str, str]], targets: list[str], media: list[str]
) -> str:
    """Return a body's text. Add the ids that it quotes to `targets`, and pictures to `media`."""

    def person(element: Element | None) -> str | None:
        if element is None or element.tag != "at":
            return None
        return people.get(element.get("id", ""), ("", ""))[0]

    def continues(element: Element) -> bool:
        # Teams often splits a name into a mention for each word.
        before = element.getprevious()
        is_adjacent = before is not None and not (before.tail or "").strip(" \xa0,")
        return is_adjacent and person(before) == person(element)

    def spell(element: Element) -> str | None:
        kind = element.get("itemtype", "")
        if element.tag == "at":
            return ("" if continues(element) else "@") + visible_text(element)
        if element.tag == "customemoji":
            return f":{element.get('alt', '')}:"
        if element.tag == "emoji" or (element.tag == "img" and kind.endswith("/Emoji")):
            return element.get("alt", "")
        if element.tag == "img":
            media.append("image")
        elif element.tag == "blockquote" and kind.endswith("/Reply"):
            targets.append(element.get("itemid", ""))
            return ""
        return None

    body = parse_snippet(html)
    # Each word of a split name may have only that word as its name, so the words are joined.
    words: list[Element] = []
    for element in body.iter("at"):
        words = [*words[-7:], element] if continues(element) else [element]
        if (id_ := person(element)) and people[element.get("id", "")][1] == visible_text(element):
            name = " ".join(map(visible_text, words))
            people.update((word.get("id", ""), (id_, name)) for word in words)
    return visible_text(body, spell)


def _content_of(attachment: dict[str, Any]) -> Any:
    """Return an attachment's content, which is usually JSON inside a string."""
    content = attachment.get("content")
    with suppress(ValueError):
        return parse_at(content.strip())[0] if isinstance(content, str) else content
    return None


def _target(attachment: dict[str, Any]) -> str:
    return field_of(_content_of(attachment), "messageId") or field_of(attachment, "id")


def _attached_words(attachment: dict[str, Any]) -> str:
    """Return the words on a bot's card, or those of a forwarded message."""
    content = _content_of(attachment)
    if forwarded := field_of(content, "originalMessageContent"):
        return visible_text(parse_snippet(forwarded))
    return as_lines(*strings_under(content, {"title", "text", "activityTitle", "value"}))


FORMAT = JsonFormat("teams", matches=matches, read=read)
