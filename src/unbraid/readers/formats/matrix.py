"""Matrix rooms as Element exports them."""

import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, unquote

from unbraid.core.messages import Kind, Message, is_named
from unbraid.readers.context import ReadContext
from unbraid.readers.formats.json_base import (
    DELETED,
    Document,
    JsonFormat,
    by_handle,
    field_of,
    needed_id,
    parse_each,
    placeholder,
)
from unbraid.readers.tables.bots import is_bot
from unbraid.readers.tables.values import as_id, as_text
from unbraid.readers.times.timestamps import from_epoch

_FALLBACK = re.compile(r"> (?:\* )?<@[^\n]*(?:\n>[^\n]*)*(?:\n\n?|$)")
_PILL = re.compile(r"""href=["']https://matrix\.to/#/((?:@|%40)[^"'?/]{1,255})""")
_POLLS = ("m.poll.start", "org.matrix.msc3381.poll.start")
_PLAIN_TEXT = "org.matrix.msc1767.text"
_SPOKEN_TYPES = ("m.room.message", "m.sticker", "m.room.encrypted", *_POLLS)
_MEDIA = ("m.image", "m.file", "m.video", "m.audio")


@dataclass
class _Room:
    """What is known about the room from the events read so far.

    Attributes:
        names: Each user's present display name.
        first_names: Each user's earliest known display name, for what they wrote before it.
        users: The id of each sender, by the part of it before the server's name.
        edits: The latest text of each edited message, by its id and its sender.
    """

    id: str = ""
    names: dict[str, str] = field(default_factory=dict)
    first_names: dict[str, str] = field(default_factory=dict)
    users: dict[str, str] = field(default_factory=dict)
    edits: dict[tuple[str, str], str] = field(default_factory=dict)
    seen: set[str] = field(default_factory=set)
    roots: set[str] = field(default_factory=set)

    def finished(self, message: Message) -> Message:
        """Apply the display names and edits that later events gave."""
        return message._replace(
            speaker=self._named(message.speaker),
            text=self.edits.get((message.id, message.speaker_id or ""), message.text),
            mentions=tuple(dict.fromkeys(map(self._named, message.mentions))),
        )

    def is_named(self, user: str, text: str) -> bool:
        """Say whether a text holds a user's display name or handle."""
        return is_named(self.names.get(user, user), text) or is_named(self._named(user), text)

    def _named(self, name: str) -> str:
        is_user_id = name.startswith("@") and ":" in name
        return self.first_names.get(name) or (name[1:].partition(":")[0] if is_user_id else name)


def matches(header: dict[str, Any], record: dict[str, Any]) -> bool:
    """Say whether a record is a Matrix event."""
    return {"origin_server_ts", "sender"} <= record.keys()


def read(context: ReadContext, document: Document) -> None:
    """Read one room."""
    room, fragment = _Room(), context.fragment("matrix")
    for message in parse_each(document.records, lambda e: _message(e, room), context.problems):
        fragment.add(message)
    fragment.revise(room.finished)
    fragment.mark_roots(room.roots)
    fragment.name = field_of(document.header, "room_name") or fragment.name
    fragment.key = ("matrix", room.id) if room.id else None


def permalink(room_id: str, event_id: str, sender: str | None) -> str:
    """Return the link to an event. Old event ids hold `/` and `+`, so ids are percent-encoded."""
    link = f"https://matrix.to/#/{quote(room_id, safe='!:')}/{quote(event_id, safe='$:')}"
    # A room's id does not say where it can be reached, but the sender's server has the event.
    server = (sender or "").partition(":")[2] or room_id.partition(":")[2]
    return f"{link}?via={quote(server, safe=':')}" if server else link


def _message(event: dict[str, Any], room: _Room) -> Message:
    id_, sender = needed_id(event["event_id"]), needed_id(event["sender"])
    type_, content = as_text(event["type"]), event.get("content") or {}
    room.id = room.id or field_of(event, "room_id")
    handle = sender[1:].partition(":")[0]
    room.users[handle.lower()] = sender
    if type_ == "m.room.member":
        _note_name(event, room)
    message = Message(
        room.names.get(sender, sender),
        "",
        id_,
        from_epoch(event["origin_server_ts"]),
        speaker_id=sender,
        bot=content.get("msgtype") == "m.notice" or is_bot(handle),
        url=permalink(room.id, id_, sender) if room.id else None,
    )
    relation = content.get("m.relates_to") or {}
    related = as_id(relation.get("event_id"))
    if type_ == "m.reaction" and related:
        return message._replace(
            text=as_text(relation.get("key")), kind="reaction", reply_to=related
        )
    if type_ not in _SPOKEN_TYPES:
        detail = (field_of(content, key) for key in ("membership", "topic", "name"))
        text = ": ".join(filter(None, (type_.removeprefix("m.room."), *detail)))
        return message._replace(text=text, kind="system")
    if not content or field_of(event, "unsigned", "redacted_because", "type"):
        return message._replace(text=DELETED, kind="system")
    if relation.get("rel_type") == "m.replace" and related:
        content = content.get("m.new_content") or content
        if related in room.seen:
            room.edits[related, sender] = _text(type_, content, is_reply=True)
            return message._replace(text=f"edited {related}", kind="system")
    room.seen.add(id_)
    return _spoken(message, event, content, relation, room)


def _spoken(
    message: Message,
    event: dict[str, Any],
    content: dict[str, Any],
    relation: dict[str, Any],
    room: _Room,
) -> Message:
    quoted = field_of(relation, "m.in_reply_to", "event_id") or None
    in_thread = relation.get("rel_type") in ("m.thread", "io.element.thread")
    root = as_id(relation.get("event_id")) if in_thread else None
    if root:
        room.roots.add(root)
    bundled = ((event.get("unsigned") or {}).get("m.relations") or {}).get("m.replace") or {}
    content = (bundled.get("content") or {}).get("m.new_content") or content
    html = field_of(content, "formatted_body").rpartition("</mx-reply>")[2]
    users = list(map(as_text, (content.get("m.mentions") or {}).get("user_ids") or ()))
    text = _text(event["type"], content, is_reply=bool(quoted))
    if quoted or root:
        # Clients list whom a reply answers here too, which would give a hidden mark away.
        users = [user for user in users if room.is_named(user, text)]
    users += [*map(unquote, _PILL.findall(html)), *by_handle(text, room.users)]
    kind: Kind = "action" if content.get("msgtype") == "m.emote" else "message"
    return message._replace(
        text=text,
        kind=kind,
        mentions=tuple(room.names.get(user, user) for user in users),
        # For clients without threads, a thread's message pretends to answer the one before.
        reply_to=None if root and relation.get("is_falling_back") else quoted,
        export_thread=root,
    )


def _text(type_: str, content: dict[str, Any], *, is_reply: bool) -> str:
    body = as_text(content.get("body"))
    if is_reply and (fallback := _FALLBACK.match(body)):
        body = body[fallback.end() :]
    if type_ in _POLLS:
        asked = field_of(content, type_, "question", _PLAIN_TEXT)
        return body or field_of(content, _PLAIN_TEXT) or asked or placeholder("poll")
    # The body of a message that Element could not decrypt is Element's own error.
    if content.get("msgtype") == "m.bad.encrypted" or (type_ == "m.room.encrypted" and not body):
        return placeholder("encrypted")
    is_file_name = content.get("msgtype") in _MEDIA and content.get("filename", body) == body
    return placeholder(body) if is_file_name or type_ == "m.sticker" else body


def _note_name(event: dict[str, Any], room: _Room) -> None:
    user, name = field_of(event, "state_key"), field_of(event, "content", "displayname")
    before = field_of(event, "unsigned", "prev_content", "displayname")
    if before or name:
        room.first_names.setdefault(user, before or name)
        room.names[user] = name or before


FORMAT = JsonFormat("matrix", matches=matches, read=read)
