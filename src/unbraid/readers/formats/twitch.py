"""Twitch chat as TwitchDownloader writes it in JSON."""

import re
from typing import Any

from unbraid.core.messages import Kind, Message
from unbraid.readers.context import ReadContext
from unbraid.readers.formats.json_base import (
    Document,
    JsonFormat,
    by_handle,
    field_of,
    needed_id,
    parse_each,
)
from unbraid.readers.tables.bots import is_bot
from unbraid.readers.tables.values import as_id, as_text
from unbraid.readers.times.timestamps import from_iso

# What follows the commenter's own name in a notice. Anything after that is their message.
_NOTICE = re.compile(
    r" (?:subscribed (?:at Tier \d|with (?:Twitch )?Prime)(?: for \d+ months? in advance)?[.!]"
    r"(?: They've subscribed for [^!]*!)?"
    r"|(?:is gifting \d+|gifted an?|gifted \d+ months of) Tier \d.*"
    r"|is (?:continuing the Gift Sub|paying forward the Gift) .*"
    r"|converted from a [\w ]{1,20} sub to a [\w ]{1,20} sub[.!]?"
    r"|just earned a new [\w,.]+ Bits badge!|watched \d+ consecutive streams[^!]*!)"
    r"|: Donated [^ ]{1,4} ?[\d,.]+ to support .*"
)
_OTHER_NOTICE = re.compile(
    r"\d+ raiders? from \S+ (?:have|has) joined!|An anonymous user (?:gifted|is gifting) "
)


def matches(header: dict[str, Any], record: dict[str, Any]) -> bool:
    """Say whether a record is a comment of TwitchDownloader's."""
    return {"commenter", "message"} <= record.keys()


def read(context: ReadContext, document: Document) -> None:
    """Read the chat of one video or clip."""
    fragment, names = context.fragment("twitch"), dict[str, str]()
    for message in parse_each(document.records, lambda c: _message(c, names), context.problems):
        fragment.add(message)
    fragment.name = field_of(document.header, "streamer", "name") or fragment.name
    if video := field_of(document.header, "video", "id"):
        fragment.key = ("twitch", video)


def _message(comment: dict[str, Any], names: dict[str, str]) -> Message:
    commenter, content = comment["commenter"] or {}, comment["message"]
    handle = field_of(commenter, "name")
    speaker = field_of(commenter, "display_name") or handle
    names[handle.lower()] = names[speaker.lower()] = speaker
    fragments = content.get("fragments") or ()
    text = (as_text(content.get("body")) or "".join(each["text"] for each in fragments)).strip()
    kind: Kind = "action" if content.get("is_action") else "message"
    own = next(
        (name for name in (speaker, handle) if text.startswith((f"{name} ", f"{name}:"))), None
    )
    notice = _NOTICE.match(text, len(own)) if own else None
    if notice and (words := text[notice.end() :].strip()):
        text = words
    elif notice or _OTHER_NOTICE.match(text):
        kind = "system"
    video, offset = field_of(comment, "content_id"), field_of(comment, "content_offset_seconds")
    link = f"https://www.twitch.tv/videos/{video}?t={offset.partition('.')[0] or 0}s"
    return Message(
        speaker,
        text,
        needed_id(comment["_id"]),
        from_iso(comment["created_at"]),
        kind=kind,
        speaker_id=as_id(commenter.get("_id")),
        bot=is_bot(handle),
        mentions=tuple(dict.fromkeys(by_handle(text, names))),
        url=link if video.isdigit() else None,
    )


FORMAT = JsonFormat("twitch", matches=matches, read=read)
