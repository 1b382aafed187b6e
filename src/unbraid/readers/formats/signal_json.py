"""Signal chats as signal-export writes them in `data.json`, which is JSON Lines."""

import re
from dataclasses import dataclass, field
from typing import Any

from unbraid.core.messages import Kind, Message
from unbraid.readers.context import ReadContext
from unbraid.readers.formats.json_base import (
    DELETED,
    Document,
    JsonFormat,
    TimeIds,
    field_of,
    parse_each,
    placeholder,
)
from unbraid.readers.tables.values import as_text
from unbraid.readers.times.timestamps import from_iso

_QUOTE_MARK = re.compile(r"^> ?", re.M)
_CALL = re.compile(r"(?:Incoming|Outgoing|Missed) (?:\w+ )?call(?: \([^()]*\))?")


def matches(header: dict[str, Any], record: dict[str, Any]) -> bool:
    """Say whether a record is a message of signal-export's."""
    return {"date", "sender", "body", "quote", "reactions"} <= record.keys()


def read(context: ReadContext, document: Document) -> None:
    """Read one chat, which its folder names."""
    name = context.source.path.parent.name if context.stem == "data" else ""
    fragment = context.fragment("signal", name)
    # The clock is local, and repeats an hour when summer time ends, so the file's order is kept.
    fragment.by_time = False
    for message in parse_each(document.records, _Chat().message, context.problems):
        fragment.add(message)


@dataclass
class _Chat:
    """What is known from the earlier records.

    Attributes:
        said: The id of the latest message with each text, by its hash. A quotation names its
            target in no other way.
    """

    ids: TimeIds = field(default_factory=TimeIds)
    said: dict[int, str] = field(default_factory=dict)

    def message(self, record: dict[str, Any]) -> Message:
        """Read the next record."""
        speaker, time = as_text(record["sender"]), from_iso(record["date"])
        body, sticker = as_text(record["body"]).strip(), record.get("sticker")
        files = (field_of(each, "name") or "file" for each in record.get("attachments") or ())
        text = (
            body or field_of(sticker, "emoji") or field_of(record, "sticker") or placeholder(*files)
        )
        # Changes to the group and to safety numbers are written as entries with nothing in them.
        kind: Kind = "system" if not text or _CALL.fullmatch(text) else "message"
        if record.get("deleted") or text == "(This message was deleted)":
            kind, text = "system", DELETED
        quoted = _QUOTE_MARK.sub("", as_text(record.get("quote")))
        target = self.said.get(_wording(quoted)) if quoted.strip() else None
        id_ = self.said[_wording(body)] = self.ids.next(time)
        return Message(speaker, text, id_, time, kind=kind, reply_to=target)


def _wording(text: str) -> int:
    # The exporter takes backticks out of a message, but not out of a quotation of it.
    return hash(tuple(text.replace("`", "").split()))


FORMAT = JsonFormat("signal", matches=matches, read=read)
