"""Skype's export, whose `messages.json` lists every conversation with its messages."""

import re
from typing import Any

from unbraid.core.messages import Message
from unbraid.readers.context import ReadContext
from unbraid.readers.files.html_text import Element, parse_snippet, visible_text
from unbraid.readers.formats.json_base import (
    DELETED,
    Document,
    JsonFormat,
    field_of,
    needed_id,
    parse_each,
    placeholder,
)
from unbraid.readers.tables.values import as_text
from unbraid.readers.times.timestamps import from_iso

_ACCOUNT_TYPE = re.compile(r"^\d+:(?:live:)?")
_BOT_ACCOUNT = "28:"
_SPOKEN_TYPES = ("RichText", "Text", "Poll", "EndToEndEncryption")


def matches(header: dict[str, Any], record: dict[str, Any]) -> bool:
    """Say whether a record is a Skype message."""
    return {"originalarrivaltime", "messagetype", "from"} <= record.keys()


def read(context: ReadContext, document: Document) -> None:
    """Read one conversation."""
    # Skype keeps the earlier versions of an edited message, as copies that the server made.
    current = (
        record
        for record in document.records
        if field_of(record, "properties", "isserversidegenerated").lower() != "true"
        or not field_of(record, "messagetype").startswith(_SPOKEN_TYPES)
    )
    fragment = context.fragment("skype")
    for message in parse_each(current, _message, context.problems):
        fragment.add(message)
    fragment.name_speakers(_account_name)
    if id_ := field_of(document.header, "id"):
        fragment.key = ("skype", id_)
        fragment.name = field_of(document.header, "displayName") or _account_name(id_)


def _account_name(id_: str) -> str:
    return _ACCOUNT_TYPE.sub("", id_)


def _message(record: dict[str, Any]) -> Message:
    # Newer exports give the sender as a URL that ends in the id.
    sender, type_ = needed_id(record["from"]).rpartition("/")[2], as_text(record["messagetype"])
    id_, time = needed_id(record["id"]), from_iso(record["originalarrivaltime"])
    if not type_.startswith(_SPOKEN_TYPES) or type_ == "RichText/Media_Album":
        return Message("", type_, id_, time, kind="system")
    name, bot = field_of(record, "displayName"), sender.startswith(_BOT_ACCOUNT)
    message = Message(name, as_text(record["content"]), id_, time, speaker_id=sender, bot=bot)
    if field_of(record, "properties", "deletetime") or not message.text:
        return message._replace(text=DELETED, kind="system")
    if type_.startswith("EndToEndEncryption"):
        return message._replace(text=placeholder("encrypted"))
    return message if type_ == "Text" else _without_markup(message)


def _without_markup(message: Message) -> Message:
    mentions: list[str] = []
    quoted: list[str] = []

    def spell(element: Element) -> str | None:
        if element.tag == "quote":
            quoted.append(element.get("messageid", ""))
            return ""
        if element.tag == "at":
            name = visible_text(element).removeprefix("@")
            mentions.extend([name] if element.get("id") != "*" else [])
            return f"@{name}"
        if element.tag == "uriobject":
            names = (each.get("v") for each in element.iter("originalname"))
            return placeholder(next(names, None) or "file")
        return None

    def without_heading(element: Element) -> str | None:
        return "" if element.tag == "legacyquote" else None

    body = parse_snippet(message.text)
    # A forwarded message is a quotation and nothing else.
    text = visible_text(body, spell, keeps_breaks=True)
    return message._replace(
        text=text or visible_text(body, without_heading, keeps_breaks=True),
        mentions=tuple(dict.fromkeys(mentions)),
        reply_to=next(filter(None, quoted), None) if text else None,
    )


FORMAT = JsonFormat("skype", matches=matches, read=read)
