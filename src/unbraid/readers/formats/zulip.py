"""Zulip messages, from its API, from zulip-archive or from an organization's own export."""

import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from unbraid.core.messages import Kind, Message
from unbraid.readers.context import ReadContext
from unbraid.readers.formats.json_base import (
    DELETED,
    Document,
    JsonFormat,
    by_channel,
    field_of,
    needed_id,
    side_file,
)
from unbraid.readers.formats.zulip_content import from_html, from_markdown
from unbraid.readers.tables.bots import is_bot
from unbraid.readers.tables.values import as_id, as_text
from unbraid.readers.times.timestamps import from_epoch, from_iso

_ARCHIVE_FOLDER = re.compile(r"(\d+)-?(.*)")
_CHANNEL_RECIPIENT = 2
_NO_TOPIC = ("", "general chat", "(no topic)")
"""What Zulip calls the messages that were given no topic, which are a room and not a thread."""


def matches(header: dict[str, Any], record: dict[str, Any]) -> bool:
    """Say whether a record is a Zulip message."""
    is_exported = {"rendered_content", "recipient", "sender"} <= record.keys()
    return is_exported or {"sender_full_name", "timestamp", "id"} <= record.keys()


def read(context: ReadContext, document: Document) -> None:
    """Read messages. Each topic is a thread of its channel."""
    file = _File(context)
    for channel, fragment in by_channel(context, "zulip", document.records, file.message).items():
        fragment.name = file.channel_names.get(channel) or fragment.name
        fragment.has_named_threads = True


@dataclass
class _File:
    """One file, and the names of the channels that it has shown so far, by id."""

    context: ReadContext
    channel_names: dict[str, str] = field(default_factory=dict)

    def message(self, record: dict[str, Any]) -> tuple[str, Message]:
        """Return the id of a record's channel, and its message."""
        if "sender_full_name" not in record and "rendered_content" in record:
            record = self._as_in_api(record)
        channel, topic = self._place(record)
        speaker, content = as_text(record["sender_full_name"]), as_text(record["content"])
        type_ = field_of(record, "content_type")
        is_html = type_ == "text/html" if type_ else content.lstrip().startswith("<")
        text, mentions, target = from_html(content) if is_html else from_markdown(content)
        kind: Kind = "system" if speaker == "Notification Bot" else "message"
        if text == "(deleted)":
            kind, text = "system", DELETED
        elif text.startswith("/me "):
            kind, text = "action", text.removeprefix("/me ")
        # Resolving a topic renames it, perhaps between the exports of two of its messages.
        time, topic = record["timestamp"], topic.removeprefix("✔ ").casefold()
        return channel, Message(
            speaker,
            text,
            needed_id(record["id"]),
            from_iso(time) if "T" in str(time) else from_epoch(time),
            kind=kind,
            speaker_id=as_id(record.get("sender_id")),
            bot="-bot@" in field_of(record, "sender_email") or is_bot(speaker),
            mentions=tuple(dict.fromkeys(mentions)),
            reply_to=target,
            export_thread=None if topic in _NO_TOPIC else topic,
        )

    def _place(self, record: dict[str, Any]) -> tuple[str, str]:
        """Return the id of the channel and the name of the topic, which may be empty."""
        recipient = record.get("display_recipient")
        if isinstance(recipient, list):
            channel = "direct " + ",".join(sorted(field_of(each, "id") for each in recipient))
            self.channel_names[channel] = ", ".join(field_of(p, "full_name") for p in recipient)
            return channel, ""
        if recipient is None and not {"subject", "topic", "stream_id"} & record.keys():
            return self._place_in_archive()
        channel = field_of(record, "stream_id") or as_text(recipient)
        self.channel_names[channel] = as_text(recipient)
        return channel, as_text(record.get("subject") or record.get("topic"))

    def _place_in_archive(self) -> tuple[str, str]:
        """Go by the path. zulip-archive has a folder for each channel and a file for each topic."""
        path = self.context.source.path
        topic = unquote(self.context.stem.replace(".", "%"))
        if not (folder := _ARCHIVE_FOLDER.fullmatch(path.parent.name)):
            self.channel_names[str(path.parent)] = path.parent.name
            return str(path.parent), topic
        if folder[1] not in self.channel_names:
            index = side_file(self.context, "../stream_index.json")
            listed = index.get("streams") if isinstance(index, dict) else None
            names = (n for n, about in (listed or {}).items() if field_of(about, "id") == folder[1])
            self.channel_names[folder[1]] = next(names, folder[2] or folder[1])
        return folder[1], topic

    def _as_in_api(self, record: dict[str, Any]) -> dict[str, Any]:
        """Fill in a record of an organization's export, which has only ids, from `realm.json`."""
        key = ("zulip realm", self.context.source.path.parent)
        if key not in self.context.options.shared:
            self.context.options.shared[key] = _realm_tables(self.context)
        tables = self.context.options.shared[key]
        sender = tables["userprofile"].get(record["sender"], {})
        recipient = tables["recipient"].get(record["recipient"], {})
        name, channel = "", f"recipient {needed_id(record['recipient'])}"
        if recipient.get("type") == _CHANNEL_RECIPIENT:
            channel = field_of(recipient, "type_id")
            name = field_of(tables["stream"].get(recipient["type_id"]), "name")
        elif recipient.get("type") == 1:
            # A direct message is addressed to one person, so both directions are put together.
            pair = sorted({recipient["type_id"], record["sender"]})
            people = (field_of(tables["userprofile"].get(each), "full_name") for each in pair)
            channel, name = f"direct {pair}", ", ".join(people)
        return {
            "id": record["id"],
            "sender_id": record["sender"],
            "sender_full_name": field_of(sender, "full_name") or _system_name(sender, record),
            "sender_email": field_of(sender, "email"),
            "timestamp": record.get("date_sent") or record["pub_date"],
            "content": record["rendered_content"] or record["content"],
            "stream_id": channel,
            "display_recipient": name or channel,
            "subject": field_of(record, "subject").strip("\x07"),
        }


def _system_name(sender: dict[str, Any], record: dict[str, Any]) -> str:
    """Name one of Zulip's own bots by its address, and an unknown sender by their id."""
    address = field_of(sender, "email").partition("@")[0]
    return address.replace("-", " ").title() or needed_id(record["sender"])


def _realm_tables(context: ReadContext) -> dict[str, dict[Any, Any]]:
    names = (
        "userprofile",
        "userprofile_mirrordummy",
        "userprofile_crossrealm",
        "recipient",
        "stream",
    )
    realm = side_file(context, "realm.json", lists={f"zerver_{name}" for name in names}) or {}
    tables = {name: {row["id"]: row for row in realm.get(f"zerver_{name}", ())} for name in names}
    tables["userprofile"] |= tables["userprofile_mirrordummy"] | tables["userprofile_crossrealm"]
    return tables


FORMAT = JsonFormat("zulip", matches=matches, read=read)
