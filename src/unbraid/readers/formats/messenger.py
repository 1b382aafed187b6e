"""Facebook Messenger and Instagram, as Meta's downloads have them in JSON."""

import re
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any

from unbraid.core.messages import Kind, Message
from unbraid.readers.context import ReadContext
from unbraid.readers.files.file_names import page_number
from unbraid.readers.formats.json_base import (
    DELETED,
    Document,
    JsonFormat,
    TimeIds,
    as_lines,
    by_name,
    field_of,
    parse_each,
    placeholder,
)
from unbraid.readers.tables.values import as_text
from unbraid.readers.times.timestamps import from_epoch

_MEDIA = {
    "photos": "photo",
    "videos": "video",
    "gifs": "gif",
    "audio_files": "audio",
    "files": "file",
    "sticker": "sticker",
    "media": "media",
}
_NOTICE_TYPES = ("Subscribe", "Unsubscribe", "Call", "Plan", "admin")
# What follows the sender's own name, or "You", in a notice. Newer files have no other sign of one.
_NOTICE = re.compile(
    r"(?:named the group .+|changed the group (?:photo|name to .+)"
    r"|(?:created|left|joined) the group|started sharing video"
    r"|(?:added .+ to|removed .+ from) the group|(?:added|removed) .+ as a group admin"
    r"|removed the group (?:name|photo)|(?:set|cleared) (?:the|your|\w+ own) nickname.*"
    r"|changed the (?:chat )?(?:theme|colou?rs?)(?: to .+)?|set the (?:emoji|quick reaction) to .+"
    r"|(?:started|joined|missed) (?:an?|the|your) (?:audio |video |group )?call(?: from .+)?"
    r"|(?:started|joined) (?:a|the) video chat|(?:un)?pinned a message|created a poll: .+"
    r"|(?:voted for|changed \w+ vote to|removed \w+ vote for|added) \".+ (?:in|to) the poll.*"
    r"|turned (?:on|off) (?:member approval|link sharing|disappearing messages).*)\.",
    re.S,
)
_NAMELESS_NOTICE = re.compile(
    r"(?:The (?:video |audio )?(?:call|chat) ended|This poll is no longer available)\."
    r"|You (?:are now connected on Messenger|can now (?:call|message) each other and .*)\.?"
    r"|(?:Audio call|Video chat) ended|Say hi to your new Facebook friend, .*"
    r"|.{1,80}'s poll has multiple updates\..*"
)
_REACTION = re.compile(r"[Ll]iked a message|[Rr]eacted (\S{1,16}) to your message")
_UNSENT = re.compile(r"unsent a message\.?")
_ATTACHED = re.compile(r"sent (?:an attachment|a (?:photo|video|link|sticker|GIF|voice message))\.")
_EDITED = " (edited)"
_EDIT_REACH = 30


def matches(header: dict[str, Any], record: dict[str, Any]) -> bool:
    """Say whether a record is a message of an ordinary or of an encrypted chat."""
    if "sender_name" in record:
        return "timestamp_ms" in record or ("timestamp" in record and "participants" in header)
    is_encrypted = "isUnsent" in record or "threadName" in header
    return is_encrypted and {"senderName", "timestamp"} <= record.keys()


def read(context: ReadContext, document: Document) -> None:
    """Read one part of a chat."""
    header = document.header
    messages = list(parse_each(document.records, _message, context.problems))
    listed = header.get("participants")
    people = (
        [field_of(each, "name") or str(each) for each in listed] if type(listed) is list else []
    )
    name = _repaired(field_of(header, "title")) or re.sub(
        r"_\d+$", "", field_of(header, "threadName")
    )
    # A chat moves between folders such as inbox/ and archived_threads/, but keeps its own name.
    folder = field_of(header, "thread_path").rpartition("/")[2]
    add_chat(context, messages, name, folder, list(map(_repaired, people)))


def add_chat(
    context: ReadContext, messages: list[Message], name: str, folder: str, people: list[str]
) -> None:
    """Add a file's messages, oldest first, with ids and mentions and with edits applied.

    Args:
        folder: Meta's name for the chat's folder, if the file gives it.
    """
    is_part = re.fullmatch(r"message(_\d+)?", context.stem)
    folder = folder or (context.source.path.parent.name if is_part else "")
    key = ("messenger", folder, name) if folder else None
    fragment = context.fragment("messenger", name or folder, key=key)
    fragment.page = -page_number(context.source.path)  # The first part holds the newest messages.
    if messages and (messages[0].time or "") >= (messages[-1].time or ""):
        messages.reverse()
    ids, names = TimeIds(), {*people, *(message.speaker for message in messages)}
    for at, message in enumerate(messages):
        messages[at] = message._replace(id=ids.next(message.time))
        if message.kind == "message" and message.text.endswith(_EDITED):
            _apply_edit(messages, at)
    for message in messages:
        fragment.add(message._replace(mentions=by_name(message.text, names)))


def by_wording(speaker: str, text: str) -> tuple[Kind, str]:
    """Return the kind and the text of an entry, going by what Meta writes in English."""
    actors = (speaker, speaker.partition(" ")[0], "You", "A contact", "A participant")
    action = next((text[len(name) + 1 :] for name in actors if text.startswith(f"{name} ")), "")
    if reaction := _REACTION.fullmatch((action or text).strip()):
        return "reaction", reaction[1] or "❤"
    if _UNSENT.fullmatch(action):
        return "system", DELETED
    if _NOTICE.fullmatch(action) or _NAMELESS_NOTICE.fullmatch(text):
        return "system", text
    return "message", placeholder("attachment") if _ATTACHED.fullmatch(action) else text


def _message(record: dict[str, Any]) -> Message:
    if "senderName" in record:
        speaker, text = as_text(record["senderName"]), as_text(record.get("text"))
    else:
        speaker = _repaired(as_text(record["sender_name"]))
        text = _repaired(as_text(record.get("content")))
    kind, text = by_wording(speaker, text)
    if record.get("is_unsent") or record.get("isUnsent"):
        kind, text = "system", DELETED
    elif record.get("type") in _NOTICE_TYPES or "call_duration" in record or record.get("users"):
        kind, text = "system", text or "call"
    elif text in ("", placeholder("attachment")):
        shared = (field_of(record, "share", key) for key in ("share_text", "link"))
        media = (word for key, word in _MEDIA.items() if record.get(key))
        text = _repaired(as_lines(*shared)) or placeholder(*media) or text
    time = from_epoch(record.get("timestamp_ms") or record["timestamp"])
    return Message(speaker, text, time=time, kind=kind)


def _repaired(text: str) -> str:
    """Undo Meta's writing of each UTF-8 byte as a character. A sound text does not decode."""
    with suppress(UnicodeError):
        return text.encode("latin-1").decode()
    return text


def _apply_edit(messages: list[Message], at: int) -> None:
    """Give an edit's text to the message that it resembles, since Instagram does not name that."""
    edit = messages[at]
    text = edit.text.removesuffix(_EDITED)
    messages[at] = edit._replace(text=text)
    likeness = {
        place: SequenceMatcher(None, messages[place].text[:200], text[:200]).ratio()
        for place in reversed(range(max(at - _EDIT_REACH, 0), at))
        if (messages[place].speaker, messages[place].kind) == (edit.speaker, "message")
    }
    if likeness and likeness[best := max(likeness, key=likeness.__getitem__)] > 0.75:
        # The earlier wording stays in the system line, in case the guess is wrong.
        messages[at] = edit._replace(text=f"edited: {messages[best].text}", kind="system")
        messages[best] = messages[best]._replace(text=text)


FORMAT = JsonFormat("messenger", matches=matches, read=read)
