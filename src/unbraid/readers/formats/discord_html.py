"""Discord channels as DiscordChatExporter writes them in HTML, from its first versions on."""

import re
from collections import Counter
from dataclasses import dataclass, field
from html import unescape
from urllib.parse import unquote

from unbraid.core.messages import Message
from unbraid.readers.context import ReadContext
from unbraid.readers.files.html_page import Part
from unbraid.readers.files.html_text import Element, classes_of, visible_text
from unbraid.readers.formats.discord import LATER_PART, NOTICE, as_poll_result, plain
from unbraid.readers.formats.discord_server import About, permalink, place_of
from unbraid.readers.formats.file_base import FileFormat
from unbraid.readers.formats.html_base import has_sign, read_parts
from unbraid.readers.formats.json_base import as_lines, by_handle, placeholder
from unbraid.readers.formats.written_times import WrittenTimes
from unbraid.readers.times.timestamps import from_epoch

_DISCORD_EPOCH = 1_420_070_400_000
_CHANNEL_ID = re.compile(r"\[(\d{15,20})\]")
_GUILD_ID = re.compile(r"/icons/(\d+)/")
_TITLE = re.compile(r"<title>([^<]*)</title>")
_UPLOAD = re.compile(r"/attachments/(\d{15,20})/\d{15,20}/")
_DATE_RANGE = re.compile(r"(?:After|Between) .{0,20}\d\d.*\d")
_TARGET = re.compile(r"scrollToMessage\(\s*event\s*,\s*['\"](\d+)")
_MESSAGES = ("chatlog__message-container", "chatlog__message")
_AUTHORS = ("chatlog__author", "chatlog__author-name", "chatlog__system-notification-author")
_BOT_TAGS = ("chatlog__author-tag", "chatlog__bot-label", "chatlog__bot-tag")
_REPLIES = ("chatlog__reply", "chatlog__reference")
_ATTACHMENTS = ("chatlog__attachment", "chatlog__forwarded-attachment")
_EMBED_TEXTS = frozenset(
    f"chatlog__embed-{name}" for name in ("title", "description", "field-name", "field-value")
)
_CODE_BLOCKS = frozenset({"chatlog__markdown-pre--multiline", "pre--multiline"})
_INLINE_CODE = frozenset({"chatlog__markdown-pre--inline", "pre--inline"})
_MENTIONS = frozenset({"chatlog__markdown-mention", "mention"})
_SPELLED = _CODE_BLOCKS | _INLINE_CODE | _MENTIONS | {"chatlog__edited-timestamp"}
_TITLES = ("preamble__entry", "info__guild-name", "info__channel-name")
_ICONS = ("preamble__guild-icon", "info__guild-icon")
# Before April 2022, these stood in a group, above its messages. The oldest pages have no element
# for a message at all, only its content.
_IN_GROUP = (*_AUTHORS, *_BOT_TAGS, *_REPLIES, "chatlog__timestamp")
_BARE = ("chatlog__content", "chatlog__attachment")
_KINDS = frozenset((*_MESSAGES, *_TITLES, *_ICONS, *_IN_GROUP, *_BARE))


def matches(context: ReadContext) -> bool:
    """Say whether the page has the exporter's class names, which its style sheet shows first."""
    return has_sign(context, "chatlog__", ".preamble__")


def read(context: ReadContext) -> None:
    """Read a channel or a thread, or one part of it."""
    named = _CHANNEL_ID.findall(context.stem)
    title = _TITLE.search(context.head)
    about = About(id=named[-1] if named else "", is_partial=bool(LATER_PART.search(context.stem)))
    page = _Page(WrittenTimes(context), about, unescape(title[1]) if title else "")
    fragment = context.fragment("discord")
    for message in read_parts(context, _KINDS, page.read):
        fragment.add(message)
    fragment.name, fragment.about = page.name or fragment.name, about
    has_ids = bool(page.titles) and not page.bare_messages
    about.needs_links = has_ids and not (about.server and about.id)
    if page.uploaded_to and not about.id:
        [(about.id, _)] = page.uploaded_to.most_common(1)
    if about.id:
        fragment.key = ("discord", about.id)
    elif len(page.titles) > 1:
        fragment.key = ("discord", *page.titles[:2])
    if page.bare_messages:
        fragment.ids, fragment.by_time = "position", False


@dataclass
class _Page:
    """What the page has shown so far.

    Attributes:
        window_title: The server's name and the channel's.
        uploaded_to: The channel ids in the addresses of attached files.
        author: A blank message of the latest author. Only a group's first message names them.
        target: The id that the next message replies to.
        stamp: The latest group's time as the page shows it, for messages that have no id.
        names: Display names, by user id and by lower-case handle.
    """

    times: WrittenTimes
    about: About
    window_title: str
    name: str = ""
    category: str | None = None
    uploaded_to: Counter[str] = field(default_factory=Counter)
    is_first: bool = True
    titles: list[str] = field(default_factory=list)
    author: Message | None = None
    target: str | None = None
    stamp: str = ""
    bare_messages: int = 0
    names: dict[str, str] = field(default_factory=dict)

    def read(self, part: Part) -> Message | None:
        """Take the next part of the page, and return its message if it is one."""
        if part.kind in _TITLES:
            self._note_title(visible_text(part.element))
        elif part.kind in _ICONS:
            found = _GUILD_ID.search(part.element.get("src") or "")
            self.about.server = found[1] if found else ""
        elif part.kind == "chatlog__timestamp":
            self.stamp = visible_text(part.element)
        else:
            self._note_heading(part)
            # The oldest pages put an empty content before an attachment.
            is_blank = part.kind == "chatlog__content" and not _words(part, [])
            return None if part.kind in _IN_GROUP or is_blank else self._message(part)
        return None

    def _note_title(self, title: str) -> None:
        """Take the server's name, the channel's path, or a line below them."""
        self.titles.append(title)
        if self.titles == ["Direct Messages"]:
            self.about.server = "@me"
        elif len(self.titles) == 2:
            server = " ".join(self.titles[0].split())
            name = " ".join(self.window_title.split()).removeprefix(f"{server} - ")
            self.category, self.name, self.about.is_thread = place_of(title, name)
        elif len(self.titles) > 2 and _DATE_RANGE.match(title):
            self.about.is_partial = True

    def _note_heading(self, part: Part) -> None:
        if (author := part.first(*_AUTHORS)) is not None:
            name, user_id = visible_text(author), author.get("data-user-id")
            handle = (author.get("title") or name).partition("#")[0]
            self.names[handle.lower()] = self.names[user_id or ""] = name
            self.author = Message(name, "", speaker_id=user_id)
        if self.author and part.all(*_BOT_TAGS):
            self.author = self.author._replace(bot=True)
        if found := _TARGET.search(part.attribute("onclick", *_REPLIES)):
            self.target = found[1]

    def _message(self, part: Part) -> Message:
        target, self.target = self.target, None
        if self.author is None:
            raise ValueError("this message has no author")
        id_, time = self._id_and_time(part)
        notice = part.text("chatlog__system-notification-content")
        mentions: list[str] = []
        text = notice or plain(_words(part, mentions), self.names, mentions)
        is_notice = notice or NOTICE.fullmatch(text)
        about = self.about
        if self.is_first and about.is_thread and not text:
            about.stand_in = id_
        self.is_first = False
        if not about.id and (found := _UPLOAD.search(part.attribute("href", _ATTACHMENTS[0]))):
            self.uploaded_to[found[1]] += 1
        has_link = about.server and about.id and not self.bare_messages
        return Message(
            self.author.speaker,
            " ".join(text.split()) if notice else text,
            id_,
            time,
            self.name,
            "system" if is_notice else "message",
            self.author.speaker_id,
            self.author.bot,
            tuple(dict.fromkeys(mentions or by_handle(text, self.names))),
            permalink(about.server, about.id, id_) if has_link else None,
            None if is_notice else target,
            None,
            self.category,
        )

    def _id_and_time(self, part: Part) -> tuple[str, str | None]:
        id_ = part.element.get("data-message-id") or part.element.get("id", "").rpartition("-")[2]
        if not id_:
            self.bare_messages += 1
            return str(self.bare_messages - 1), self.times.read(self.stamp, part.line)
        if not (id_.isdecimal() and len(id_) <= 20):
            raise ValueError("this message has no id")
        # The page shows only local minutes, but an id holds its time to the millisecond.
        return id_, from_epoch((int(id_) >> 22) + _DISCORD_EPOCH)


def _words(part: Part, mentions: list[str]) -> str:
    """Return a message's text, or else what stands in for it: a forward, embeds or files."""

    def spell(element: Element) -> str | None:
        classes = classes_of(element)
        if element.tag == "img":
            name = element.get("alt") or ""
            is_custom = name.isascii() and name.replace("_", "a").isalnum()
            return f":{name}:" if is_custom else name
        if _SPELLED.isdisjoint(classes):
            return None
        if "chatlog__edited-timestamp" in classes:
            return ""
        if not _CODE_BLOCKS.isdisjoint(classes):
            return _fenced(element)
        if not _INLINE_CODE.isdisjoint(classes):
            return f"`{''.join(map(str, element.itertext()))}`"
        # Of the mentions, only a person's has a title.
        if element.get("title"):
            mentions.append(visible_text(element).removeprefix("@"))
        return None

    for name in ("chatlog__content", "chatlog__forwarded-content"):
        if text := visible_text(part.first(name), spell, keeps_breaks=True):
            return text
    embedded = (
        visible_text(element, spell, keeps_breaks=True)
        for embed in part.all("chatlog__embed")
        for element in embed.iter()
        if not _EMBED_TEXTS.isdisjoint(classes_of(element))
    )
    files = map(_file_name, part.all(*_ATTACHMENTS))
    stickers = (each.get("title") or "sticker" for each in part.all("chatlog__sticker"))
    return (
        as_poll_result(as_lines(*embedded))
        or placeholder(*files, *stickers)
        # A lone link to a picture is shown as the picture alone.
        or part.attribute("href", "chatlog__embed")
        or part.attribute("src", "chatlog__embed")
    )


def _fenced(code: Element) -> str:
    """Return a block of code as it was typed, on lines of its own as the page shows it."""
    previous, parent = code.getprevious(), code.getparent()
    before = previous.tail if previous is not None else None if parent is None else parent.text
    opening = "" if (before or "").endswith("\n") else "\n"
    closing = "" if (code.tail or "").startswith("\n") else "\n"
    languages = (name[9:] for name in classes_of(code) if name.startswith("language-"))
    text = "".join(map(str, code.itertext())).strip("\n")
    return f"{opening}```{next(languages, '')}\n{text}\n```{closing}"


def _file_name(attachment: Element) -> str:
    links = (each.get("href") or each.get("src") or "" for each in attachment.iter())
    link = next((each for each in links if each and not each.startswith("#")), "")
    return unquote(link.partition("?")[0].replace("\\", "/").rpartition("/")[2]) or "file"


FORMAT = FileFormat("discord", matches=matches, read=read)
