"""Telegram Desktop's `result.json`, for one chat or a whole account."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from unbraid.core.messages import Message
from unbraid.readers.channels.fragment import ChannelFragment
from unbraid.readers.context import ReadContext
from unbraid.readers.formats.json_base import (
    Document,
    JsonFormat,
    as_lines,
    field_of,
    needed_id,
    parse_each,
    placeholder,
)
from unbraid.readers.tables.bots import is_bot
from unbraid.readers.tables.values import as_id, as_text, as_words
from unbraid.readers.times.timestamps import from_epoch, from_iso

_MEDIA = ("photo", "poll", "location_information", "contact_information", "file")
_RICH_TEXTS = ("text", "title", "caption", "credit", "source")
_GENERAL = ""


@dataclass
class Forum:
    """The topics of a chat, learned from its messages in order. Most chats have none.

    Attributes:
        titles: The title of each topic, by the id of the notice that created it.
        topic_of: The topic of each message outside the general one.
    """

    titles: dict[str, str] = field(default_factory=dict)
    topic_of: dict[str, str] = field(default_factory=dict)

    def open(self, notice: Message, title: str) -> tuple[str, Message]:
        """Take the notice that creates a topic, and return that topic and the notice."""
        self.titles[notice.id] = title or notice.id
        return notice.id, notice

    def place(self, message: Message, *, about: str | None = None) -> tuple[str, Message]:
        """Return a message's topic and the message. `about` is the id that a notice refers to."""
        target = message.reply_to or about or ""
        if target in self.titles:
            # A plain post in a topic points to the topic's notice. That is not a reply.
            topic, message = target, message._replace(reply_to=None)
        else:
            topic = self.topic_of.get(target, _GENERAL)
        if topic:
            self.topic_of[message.id] = topic
        return topic, message

    def channel_name(self, chat_name: str, topic: str) -> str:
        """Return the name of a topic's channel."""
        return f"{chat_name}/{self.titles.get(topic, 'General')}" if self.titles else chat_name


@dataclass
class _Chat:
    """What is known from earlier records, in this file or another of the same chat."""

    id: str
    link: str | None
    names: dict[str, str] = field(default_factory=dict)
    forum: Forum = field(default_factory=Forum)


def matches(header: dict[str, Any], record: dict[str, Any]) -> bool:
    """Say whether a record is a Telegram message."""
    if not {"id", "type", "date"} <= record.keys():
        return False
    has_own_field = any(key in record for key in ("from_id", "actor_id", "text_entities"))
    return has_own_field or {"type", "id"} <= header.keys()


def read(context: ReadContext, document: Document) -> None:
    """Read one chat. Each topic of a forum is a channel."""
    header = document.header
    id_, type_ = field_of(header, "id"), field_of(header, "type")
    has_links = id_ and type_.endswith(("supergroup", "channel"))
    chat = _Chat(id_, f"https://t.me/c/{id_}/" if has_links else None)
    if id_:
        chat = context.options.shared.setdefault(("telegram", id_), chat)
    fragments: dict[str, ChannelFragment] = {}
    for topic, message in parse_each(
        document.records, lambda record: _in_topic(record, chat), context.problems
    ):
        if topic not in fragments:
            fragments[topic] = context.fragment("telegram")
        fragments[topic].add(message)
    id_, type_ = field_of(header, "id"), field_of(header, "type")
    name = field_of(header, "name") or " ".join(filter(None, (type_, id_))) or context.stem
    for topic, fragment in fragments.items():
        fragment.flush()
        fragment.name = chat.forum.channel_name(name, topic)
        fragment.key = ("telegram", id_, topic) if id_ else None


def _in_topic(record: dict[str, Any], chat: _Chat) -> tuple[str, Message]:
    message = _message(record, chat)
    if record.get("action") == "topic_created":
        return chat.forum.open(message, field_of(record, "title"))
    return chat.forum.place(message, about=field_of(record, "message_id"))


def _message(record: dict[str, Any], chat: _Chat) -> Message:
    id_, type_ = needed_id(record["id"]), record.get("type", "message")
    if type_ == "unsupported":
        return Message("", "a message that Telegram did not export", id_, kind="system")
    spoken, role = type_ == "message", "from" if type_ == "message" else "actor"
    speaker_id = as_id(record.get(f"{role}_id"))
    speaker = as_text(record.get(role)) or ("Deleted Account" if speaker_id else "")
    if speaker_id:
        chat.names[speaker_id.removeprefix("user")] = speaker
    runs = record.get("text")
    mentions = [
        chat.names.get(str(run.get("user_id"))) or as_text(run["text"])
        for run in (runs if isinstance(runs, list) else ())
        if isinstance(run, dict) and run.get("type") == "mention_name"
    ]
    stamp = record.get("date_unixtime")
    return Message(
        speaker,
        as_words(runs) or (_media(record) if spoken else _event(record)),
        id_,
        from_iso(record["date"]) if stamp is None else from_epoch(stamp),
        kind="message" if spoken else "system",
        speaker_id=speaker_id,
        bot=is_bot(speaker),
        mentions=tuple(dict.fromkeys(mentions)),
        url=chat.link and chat.link + id_,
        reply_to=_target(record, chat.id),
    )


def _target(record: dict[str, Any], chat_id: str) -> str | None:
    target, peer = as_id(record.get("reply_to_message_id")), record.get("reply_to_peer_id")
    if target and peer and str(peer).lstrip("abcdefghijklmnopqrstuvwxyz") != chat_id:
        return f"{peer}:{target}"  # Ids count from 1 in every chat, so a bare one would collide.
    return target


def _media(record: dict[str, Any]) -> str:
    kind = field_of(record, "media_type") or next((key for key in _MEDIA if key in record), "")
    listed = record.get("poll") or record.get("todo_list") or {}
    items = (as_words(answer.get("text")) for answer in listed.get("answers") or ())
    return (
        field_of(record, "sticker_emoji")
        or as_lines(as_words(listed.get("question") or listed.get("title")), *items)
        or as_lines(*_rich_lines(record.get("rich_message")))
        or placeholder(kind.removesuffix("_information").replace("_", " "))
    )


def _rich_lines(value: Any) -> Iterator[str]:
    """Yield the words of each block of a rich message. Blocks nest, as lists and tables do."""
    if isinstance(value, list):
        for item in value:
            yield from _rich_lines(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            is_run = isinstance(item, dict) and "type" in item and "text" in item
            if key in _RICH_TEXTS and (key == "text" or is_run or isinstance(item, str)):
                yield _rich_text(item)
            else:
                yield from _rich_lines(item)


def _rich_text(run: Any) -> str:
    if isinstance(run, list):
        return "".join(map(_rich_text, run))
    return (
        _rich_text(run.get("text") or run.get("source")) if isinstance(run, dict) else as_text(run)
    )


def _event(record: dict[str, Any]) -> str:
    title = field_of(record, "title") or field_of(record, "new_title")
    return field_of(record, "action").replace("_", " ") + (f": {title}" if title else "")


FORMAT = JsonFormat("telegram", matches=matches, read=read)
