"""Matrix rooms as Element exports them in HTML: `messages.html`, `messages2.html` and so on."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from unbraid.core.messages import Kind, Message
from unbraid.readers.context import ReadContext
from unbraid.readers.files.file_names import page_number
from unbraid.readers.files.html_page import Part
from unbraid.readers.files.html_text import Element, classes_of, visible_text
from unbraid.readers.formats.file_base import FileFormat
from unbraid.readers.formats.html_base import has_sign, read_parts
from unbraid.readers.formats.json_base import DELETED, placeholder
from unbraid.readers.formats.matrix import permalink
from unbraid.readers.formats.written_times import WrittenTimes
from unbraid.readers.tables.bots import is_bot

_EVENT = "mx_Export_EventWrapper"
_TITLES = ("mx_RoomHeader_nametext", "mx_LegacyRoomHeader_nametext", "mx_RoomHeader_truncated")
_DAYS = ("mx_DateSeparator", "mx_TimelineSeparator", "mx_DateSeparator_dateHeading")
_NAMES = (
    "mx_DisambiguatedProfile_displayName",
    "mx_SenderProfile_displayName",
    "mx_MEmoteBody_sender",
    "mx_SenderProfile",
)
_NOTICES = ("mx_TextualEvent", "mx_EventTileBubble", "mx_EventTile_info", "mx_RoomAvatarEvent")
_MEDIA = {
    "mx_MStickerBody_wrapper": "sticker",
    "mx_MImageBody": "image",
    "mx_MVideoBody": "video",
    "mx_MAudioBody": "audio",
    "mx_MVoiceMessageBody": "voice message",
    "mx_MLocationBody": "location",
    "mx_MFileBody": "file",
    "mx_DecryptionFailureBody": "encrypted",
}
_UNSPOKEN = frozenset({"mx_BaseAvatar", "mx_EventTile_lineNumbers", "mx_EventTile_edited"})
_ROOM = re.compile(r"matrix\.to/#/((?:!|%21)[^/]+)/")
_USER = re.compile(r"matrix\.to/#/((?:@|%40)[^/?]+)")


def matches(context: ReadContext) -> bool:
    """Say whether the page has Element's class names."""
    return has_sign(context, _EVENT, "mx_RoomView")


def read(context: ReadContext) -> None:
    """Read one page of a room."""
    page, fragment = _Page(WrittenTimes(context)), context.fragment("matrix")
    for message in read_parts(context, {_EVENT, *_TITLES, *_DAYS}, page.read):
        fragment.add(message)
    fragment.name = page.title or fragment.name
    fragment.key = ("matrix pages", context.source.path.parent, page.title)
    # The clock is local, and repeats an hour when summer time ends, so the pages' order is kept.
    fragment.page, fragment.by_time = page_number(context.source.path), False


@dataclass
class _Page:
    """What the page has shown so far.

    Attributes:
        day: The latest date line, in the user's language. An event shows only its clock.
        sender: The latest name and Matrix id. A continuation does not show them again.
        names: Display names by Matrix id.
    """

    times: WrittenTimes
    title: str = ""
    day: str = ""
    sender: tuple[str, str | None] = ("", None)
    names: dict[str, str] = field(default_factory=dict)

    def read(self, part: Part) -> Message | None:
        """Take the next part of the page, and return its message if it is one."""
        if part.kind == _EVENT:
            return self._message(part)
        if part.kind in _TITLES:
            self.title = visible_text(part.element)
        else:
            self.day = visible_text(part.element)
        return None

    def _message(self, part: Part) -> Message:
        if not (id_ := part.element.get("id")):
            raise ValueError("this event has no id")
        speaker, user = self._sender(part)
        mentions: list[str] = []
        kind, text = self._content(part, mentions)
        if not speaker and kind != "system":
            raise ValueError(f"the event {id_[:60]} has no sender")
        stamp = part.attribute("title", "mx_MessageTimestamp")
        room = _ROOM.search(part.attribute("href", "mx_EventTile_line"))
        return Message(
            speaker,
            text,
            id_,
            self.times.read(stamp or f"{self.day} {part.text('mx_MessageTimestamp')}", part.line),
            kind=kind,
            speaker_id=user,
            bot=bool(part.all("mx_MNoticeBody")) or is_bot(speaker),
            mentions=tuple(dict.fromkeys(mentions)),
            url=permalink(unquote(room[1]), id_, user) if room else None,
            reply_to=part.attribute("href", "mx_reply_anchor").removeprefix("#") or None,
        )

    def _sender(self, part: Part) -> tuple[str, str | None]:
        name, user = part.text(*_NAMES), part.attribute("title", "mx_EventTile_avatar")
        if name and user:
            self.names[user] = name
        if user or not part.all("mx_EventTile_continuation"):
            name = name or self.names.get(user) or user
            is_user_id = name.startswith("@") and ":" in name
            self.sender = name[1:].partition(":")[0] if is_user_id else name, user or None
        return self.sender

    def _content(self, part: Part, mentions: list[str]) -> tuple[Kind, str]:
        def spell(element: Element) -> str | None:
            if element.tag == "a" and (user := _USER.search(element.get("href") or "")):
                mentions.append(self.names.get(unquote(user[1])) or visible_text(element, _hide))
            hidden = _hide(element)
            return element.get("alt", "") if hidden is None and element.tag == "img" else hidden

        if part.all("mx_RedactedBody"):
            return "system", DELETED
        if (body := part.first("mx_EventTile_body")) is not None:
            text = visible_text(body, spell, keeps_breaks="markdown-body" not in classes_of(body))
            if text.startswith("** Unable to decrypt"):
                text = placeholder("encrypted")
            return "action" if part.all("mx_MEmoteBody") else "message", text
        if part.all(*_NOTICES):
            return "system", part.text(*_NOTICES)
        media = next((word for name, word in _MEDIA.items() if name in part.by_class), "")
        file_name = part.text("mx_MFileBody_info_filename") or part.attribute("alt", *_MEDIA)
        if media:
            return "message", placeholder(file_name or media)
        text = part.text("mx_MPollBody", "mx_EventTile_content", "mx_UnknownBody")
        return "message" if text else "system", text or part.text("mx_EventTile_line")


def _hide(element: Element) -> str | None:
    """Leave out what Element draws inside a message's text."""
    return None if _UNSPOKEN.isdisjoint(classes_of(element)) else ""


FORMAT = FileFormat("matrix", matches=matches, read=read)
