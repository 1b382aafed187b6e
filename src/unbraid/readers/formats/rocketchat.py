"""Rocket.Chat messages, from its API or its database, or from the app's "Export Messages"."""

import re
from dataclasses import dataclass, field
from typing import Any

from unbraid.core.messages import REPLIES_MISSING, Kind, Message
from unbraid.readers.channels.fragment import ChannelFragment
from unbraid.readers.context import ReadContext
from unbraid.readers.formats.json_base import (
    DELETED,
    Document,
    JsonFormat,
    TimeIds,
    as_lines,
    by_channel,
    by_handle,
    field_of,
    placeholder,
    strings_under,
)
from unbraid.readers.tables.bots import is_bot
from unbraid.readers.tables.values import as_id, as_text
from unbraid.readers.times.timestamps import from_epoch, from_iso

_QUOTE = re.compile(r"\[ ?\]\([^\s()]{0,500}?[?&]msg=([\w-]++)[^\s()]{0,500}+\)\s*")
_EXPORTED_FIELDS = frozenset({"msg", "username", "ts", "attachments", "type"})
_IN_ATTACHMENT = frozenset({"description", "text", "value"})


def matches(header: dict[str, Any], record: dict[str, Any]) -> bool:
    """Say whether a record is a Rocket.Chat message."""
    if not {"msg", "ts"} <= record.keys():
        return False
    # Any table may have these three columns, but few write their times as JavaScript does.
    is_exported = record.keys() <= _EXPORTED_FIELDS and field_of(record, "ts")[19::4] == ".Z"
    return isinstance(record.get("u"), dict) or (is_exported and "username" in record)


def read(context: ReadContext, document: Document) -> None:
    """Read the messages of one or more rooms."""
    file = _File()
    fragments = by_channel(context, "rocketchat", document.records, file.message)
    for room, fragment in fragments.items():
        fragment.mark_roots(file.roots)
        if len(fragments) == 1 and (name := field_of(document.header, "roomName")):
            fragment.name = name
            fragment.key = ("rocketchat", room or field_of(document.header, "roomId") or name)
    threads = context.options.shared.setdefault("rocketchat threads", _Threads())
    threads.add(file, list(fragments.values()))


@dataclass
class _Threads:
    """Marks the roots whose replies no file has. The API leaves them out unless it is asked.

    Attributes:
        marked: The fragments that may hold each root that has been marked so far.
    """

    with_replies: set[str] = field(default_factory=set)
    marked: dict[str, list[ChannelFragment]] = field(default_factory=dict)

    def add(self, file: "_File", fragments: list[ChannelFragment]) -> None:
        """Mark a file's roots, and take the mark off those of earlier files that it replies to."""
        self.with_replies |= file.roots
        earlier = (self.marked.pop(root, ()) for root in file.roots)
        revised = {id(fragment): fragment for held in earlier for fragment in held}
        if lacking := file.replied_to - self.with_replies:
            self.marked |= dict.fromkeys(lacking, fragments)
            revised |= {id(fragment): fragment for fragment in fragments}
        for fragment in revised.values():
            fragment.revise(self._with_mark)

    def _with_mark(self, message: Message) -> Message:
        text = message.text.removesuffix(REPLIES_MISSING)
        return message._replace(text=text + REPLIES_MISSING * (message.id in self.marked))


@dataclass
class _File:
    """What is known from the earlier records.

    Attributes:
        roots: The ids of the messages that replies in this file name.
        replied_to: The ids of the messages that say that other people replied to them.
    """

    handles: dict[str, str] = field(default_factory=dict)
    roots: set[str] = field(default_factory=set)
    replied_to: set[str] = field(default_factory=set)
    ids: TimeIds = field(default_factory=TimeIds)

    def message(self, record: dict[str, Any]) -> tuple[str, Message]:
        """Return the id of a record's room, and its message."""
        user = record["u"] if "u" in record else {"username": record["username"]}
        handle, time = as_text(user.get("username") or user["name"]), _time(record["ts"])
        for name in (
            handle,
            *(field_of(each, "username") for each in record.get("mentions") or ()),
        ):
            self.handles[name.lower()] = name
        kind, text, target = _content(record)
        if root := as_id(record.get("tmid")):
            self.roots.add(root)
        if record.get("tcount") and record.get("replies") != [user.get("_id")]:
            self.replied_to.add(field_of(record, "_id"))
        # A bridge or an integration posts for many people, each under an alias.
        alias = field_of(record, "alias")
        return field_of(record, "rid"), Message(
            alias or handle,
            text,
            as_id(record.get("_id")) or self.ids.next(time),
            time,
            kind=kind,
            speaker_id=None if alias else as_id(user.get("_id")),
            bot=bool(record.get("bot")) or handle == "rocket.cat" or is_bot(alias or handle),
            mentions=tuple(dict.fromkeys(by_handle(text, self.handles))),
            reply_to=target,
            export_thread=root,
        )


def _time(stamp: Any) -> str:
    while isinstance(stamp, dict):  # MongoDB writes {"$date": ...}, and wraps long numbers too.
        (stamp,) = stamp.values()
    return from_epoch(stamp) if str(stamp).isdecimal() else from_iso(stamp)


def _content(record: dict[str, Any]) -> tuple[Kind, str, str | None]:
    """Return the kind, the text and the id of the first message that is quoted."""
    text, type_ = as_text(record.get("msg")), as_text(record.get("t") or record.get("type"))
    if type_ == "e2e":
        return "message", placeholder("encrypted"), None
    if type_ == "rm" or record.get("_hidden"):  # The database keeps old versions as hidden copies.
        return "system", DELETED, None
    if type_:
        return "system", f"{type_}: {text}" if "t" in record else text, None
    targets, at = [], 0
    while quote := _QUOTE.match(text, at):
        targets.append(quote[1])
        at = quote.end()
    # An attachment with a link to a message only repeats what is quoted.
    attached = [each for each in record.get("attachments") or () if not each.get("message_link")]
    text = (
        text[at:]
        or as_lines(*strings_under(attached, _IN_ATTACHMENT))
        or placeholder(*(field_of(each, "title") or "file" for each in attached))
    )
    return "message", text, targets[0] if targets else None


FORMAT = JsonFormat("rocketchat", matches=matches, read=read)
