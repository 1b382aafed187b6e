"""Google Chat as Google Takeout has it: a `messages.json` for each space or direct chat."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from unbraid.core.messages import Message
from unbraid.readers.context import ReadContext
from unbraid.readers.formats.json_base import (
    DELETED,
    Document,
    JsonFormat,
    TimeIds,
    by_name,
    field_of,
    parse_each,
    placeholder,
    side_file,
)
from unbraid.readers.formats.written_times import WrittenTimes
from unbraid.readers.tables.values import as_text

_NOTICES = frozenset({"Updated room membership.", "Space Updated", "Room Updated"})


def matches(header: dict[str, Any], record: dict[str, Any]) -> bool:
    """Say whether a record is a message of Google Chat's."""
    if "topic_id" in record:
        return "message_state" in record or isinstance(record.get("creator"), dict)
    return "created_date" in record and bool(field_of(record, "creator", "user_type"))


def read(context: ReadContext, document: Document) -> None:
    """Read one space or direct chat, with the name and members in the file beside it."""
    group = side_file(context, "group_info.json")
    listed = group.get("members") if isinstance(group, dict) else None
    members = [field_of(each, "name") for each in listed] if isinstance(listed, list) else []
    folder = context.source.path.parent.name
    chat = _Chat(WrittenTimes(context), set(members), "dm" if folder.startswith("DM ") else "room")
    name = field_of(group, "name") or ", ".join(filter(None, members))
    fragment = context.fragment(
        "googlechat", name or (folder if context.stem == "messages" else "")
    )
    for message in parse_each(document.records, chat.message, context.problems):
        fragment.add(message)
    # Every message has a topic, so only a topic that several messages share is a thread.
    fragment.revise(
        lambda m: m if chat.sizes[m.export_thread] > 1 else m._replace(export_thread=None)
    )
    fragment.has_named_threads = True
    fragment.key = ("googlechat", chat.space) if chat.space else None


@dataclass
class _Chat:
    """What is known from the earlier records.

    Attributes:
        path: The step in a permalink that tells a space from a direct chat.
        sizes: The number of messages in each topic.
        said: The id of the latest message with each author and text, by their hash. A quotation
            names its target in no other way.
    """

    times: WrittenTimes
    names: set[str]
    path: str
    space: str = ""
    count: int = 0
    ids: TimeIds = field(default_factory=TimeIds)
    sizes: Counter[str | None] = field(default_factory=Counter)
    said: dict[int, str] = field(default_factory=dict)

    def message(self, record: dict[str, Any]) -> Message:
        """Read the next record."""
        self.count += 1
        versions = [*(record.get("previous_message_versions") or ()), record]
        keys = ("created_date", "updated_date", "deleted_date")
        stamp = next((each[key] for key in keys for each in versions if each.get(key)), "")
        time = self.times.read(as_text(stamp), self.count)
        full_id = as_text(record.get("message_id"))
        space, _, id_ = full_id.partition("/") if "/" in full_id else ("", "", full_id)
        self.space = self.space or space
        message = Message(
            field_of(record, "creator", "name") or field_of(record, "creator", "email"),
            DELETED,
            id_.rpartition("/")[2] or self.ids.next(time),
            time.removesuffix("Z") + "Z" if time and "T" in time else None,
            kind="system",
            speaker_id=field_of(record, "creator", "email") or None,
            bot=field_of(record, "creator", "user_type") == "Bot",
            url=f"https://chat.google.com/{self.path}/{full_id}" if space else None,
            export_thread=as_text(record.get("topic_id")) or None,
        )
        if record.get("message_state") != "DELETED":
            message = self._spoken(message, record, versions)
        self.sizes[message.export_thread] += 1
        return message

    def _spoken(self, message: Message, record: dict[str, Any], versions: list[Any]) -> Message:
        if not isinstance(record["creator"], dict):
            raise TypeError("its creator is not an object")
        text, quoted = as_text(record.get("text")), record.get("quoted_message_metadata")
        files = (
            field_of(each, "original_name") or "file" for each in record.get("attached_files") or ()
        )
        target = quoted and self.said.get(_wording(field_of(quoted, "creator", "name"), quoted))
        self.said.update((_wording(message.speaker, each), message.id) for each in versions)
        self.names.add(message.speaker)
        return message._replace(
            text=text or placeholder(*files),
            kind="system" if text in _NOTICES else "message",
            mentions=by_name(text, self.names),
            reply_to=target or None,
        )


def _wording(author: str, version: Any) -> int:
    return hash((author, field_of(version, "text")))


FORMAT = JsonFormat("googlechat", matches=matches, read=read)
