"""Telegram Desktop's default export: `messages.html`, `messages2.html` and so on."""

import re
from dataclasses import dataclass, field
from functools import partial

from unbraid.core.messages import Message
from unbraid.readers.channels.fragment import ChannelFragment
from unbraid.readers.context import ReadContext
from unbraid.readers.files.file_names import page_number
from unbraid.readers.files.html_page import Part
from unbraid.readers.files.html_text import Element, classes_of, visible_text
from unbraid.readers.formats.file_base import FileFormat
from unbraid.readers.formats.html_base import has_sign, read_parts
from unbraid.readers.formats.json_base import as_lines, placeholder
from unbraid.readers.formats.telegram import Forum
from unbraid.readers.formats.written_times import WrittenTimes
from unbraid.readers.tables.bots import is_bot

_ID = re.compile(r"message(-?\d{1,19})")
_TARGET = re.compile(r"go_to_message(-?\d+)")
_DAY_FIRST = re.compile(r"^(\d\d)\.(\d\d)\.(\d{4})")
_DAY = re.compile(r"\d\d? \w+ \d{4}")
_NEW_TOPIC = re.compile(r".{0,200} created topic «(.{0,200})»", re.S)
_VIA_BOT = re.compile(r" via @\w+$")
# The class of each kind of media, and the word that the JSON export has for it.
_MEDIA = {
    "sticker_wrap": "sticker",
    "animated_wrap": "animation",
    "video_file_wrap": "video file",
    "photo_wrap": "photo",
    "media_voice_message": "voice message",
    "media_audio_file": "audio file",
    "media_file": "file",
    "media_contact": "contact",
    "media_location": "location",
    "media_live_location": "location",
}


def matches(context: ReadContext) -> bool:
    """Say whether the page has Telegram's layout."""
    return has_sign(context, "page_body chat_page", "message default clearfix")


def read(context: ReadContext) -> None:
    """Read one page of a chat. Each topic of a forum is a channel."""
    page, fragment = _Page(WrittenTimes(context)), context.fragment("telegram")
    for message in read_parts(context, {"page_header", "message"}, page.read):
        fragment.add(message)
    context.finish = partial(_sort_into_topics, page.titles, page.targets)


def _sort_into_topics(
    titles: dict[int, str], targets: dict[int, str | None], context: ReadContext
) -> None:
    """Give each topic a fragment. Earlier pages may have opened it. See `_Page` for the rest."""
    folder, title = context.source.path.parent, ""
    forums = context.options.shared.setdefault(("telegram pages", folder), {})
    fragments: dict[str, ChannelFragment] = {}
    for at, message in enumerate(context.fragments.pop().store.drain()):
        title = titles.get(at, title)
        forum = forums.get(title) or forums.setdefault(title, Forum())
        if at in targets and (created := _NEW_TOPIC.fullmatch(message.text)):
            topic, message = forum.open(message, created[1])
        else:
            topic, message = forum.place(message, about=targets.get(at))
        if topic not in fragments:
            fragments[topic] = context.fragment("telegram")
        fragments[topic].add(message)
    title = titles[max(titles)] if titles else ""
    for topic, fragment in fragments.items():
        fragment.flush()
        fragment.name = forums.get(title, Forum()).channel_name(title or context.stem, topic)
        fragment.key = ("telegram pages", folder, title, topic)
        # The clock shown repeats an hour when summer time ends, so the pages' order is kept.
        fragment.page, fragment.by_time = page_number(context.source.path), False


@dataclass
class _Page:
    """What the page has shown so far.

    Attributes:
        titles: Each title of a chat, by how many messages come before it.
        targets: For each notice, by its position, the id of any message that it refers to.
        speaker: The latest one. A message that is `joined` to theirs does not name them again.
    """

    times: WrittenTimes
    titles: dict[int, str] = field(default_factory=dict)
    targets: dict[int, str | None] = field(default_factory=dict)
    count: int = 0
    speaker: str = ""

    def read(self, part: Part) -> Message | None:
        """Take the next part of the page, and return its message if it is one."""
        if part.kind == "page_header":
            self.titles[self.count] = part.text("text")
            return None
        if not (found := _ID.fullmatch(part.element.get("id") or "")):
            raise ValueError("this message has no id")
        if "service" not in classes_of(part.element):
            message = self._message(part, found[1])
        else:
            message = Message("", part.text("body"), found[1], kind="system")
            if message.id.startswith("-") and _DAY.fullmatch(message.text):
                return None
            self.targets[self.count] = _target(part, "body")
        self.count += 1
        return message

    def _message(self, part: Part, id_: str) -> Message:
        names = [name for name in part.all("from_name") if not _is_forwarded(name)]
        if names:
            self.speaker = _VIA_BOT.sub("", _without_details(names[0])).strip()
        elif not (self.speaker and "joined" in classes_of(part.element)):
            raise ValueError(f"the message {id_} has no author")
        # The exporter always puts the day first, whatever the user's language.
        stamp = _DAY_FIRST.sub(r"\3-\2-\1", part.attribute("title", "date")).replace(" UTC", "")
        links = () if (words := part.first("text")) is None else words.iter("a")
        mentions = (visible_text(a) for a in links if "ShowMentionName" in a.get("onclick", ""))
        is_call = bool(part.all("media_call"))
        return Message(
            self.speaker,
            "phone call" if is_call else visible_text(words) or _media(part),
            id_,
            self.times.read(stamp, part.line),
            kind="system" if is_call else "message",
            bot=is_bot(self.speaker),
            mentions=tuple(dict.fromkeys(mentions)),
            reply_to=_target(part, "reply_to"),
        )


def _without_details(element: Element) -> str:
    return visible_text(element, lambda inner: "" if "details" in classes_of(inner) else None)


def _is_forwarded(name: Element) -> bool:
    return any("forwarded" in classes_of(outer) for outer in name.iterancestors())


def _target(part: Part, holder: str) -> str | None:
    found = _TARGET.search(part.attribute("href", holder))
    return found[1] if found else None


def _media(part: Part) -> str:
    """Return what stands in for the text of a message that has none."""
    if question := part.text("question"):
        answers = map(_without_details, part.all("answer"))
        return as_lines(question, *(answer.removeprefix("- ") for answer in answers))
    title, status = part.text("title"), part.text("status").partition(",")[0]
    if title == "Sticker" and not status.isascii():
        return status
    kind = next((word for name, word in _MEDIA.items() if name in part.by_class), title.lower())
    return placeholder(kind) or part.text("rich_message", "media_wrap")


FORMAT = FileFormat("telegram", matches=matches, read=read)
