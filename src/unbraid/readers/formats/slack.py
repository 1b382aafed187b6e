"""Slack workspace exports: a folder for each channel, with a JSON array for each day."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from unbraid.core.errors import InputError
from unbraid.core.messages import Kind, Message
from unbraid.readers.context import ReadContext
from unbraid.readers.files.file_names import day_of
from unbraid.readers.files.json_text import Cursor
from unbraid.readers.formats.json_base import (
    DELETED,
    RECORD_ERRORS,
    Document,
    JsonFormat,
    by_handle,
    field_of,
    needed_id,
    parse_each,
    placeholder,
    with_replies,
)
from unbraid.readers.tables.values import as_id, as_text
from unbraid.readers.times.timestamps import from_epoch

_MARKUP = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_NO_THREAD = "0000000000.000000"
_SPOKEN_SUBTYPES = frozenset(
    "bot_message me_message thread_broadcast reply_broadcast file_share file_comment "
    "file_mention slackbot_response document_mention assistant_app_thread".split()
)


@dataclass
class Workspace:
    """The names of users, bots and channels by id, of users by handle, and channels' ids."""

    names: dict[str, str] = field(default_factory=lambda: {"USLACKBOT": "Slackbot"})
    bots: set[str] = field(default_factory=lambda: {"USLACKBOT"})
    handles: dict[str, str] = field(default_factory=dict)
    channel_ids: dict[str, str] = field(default_factory=dict)

    def add_user(self, user: dict[str, Any]) -> None:
        """Take in a user object of Slack's."""
        self.names[user["id"]] = name = _name(user.get("profile"), user) or user["id"]
        self.handles[field_of(user, "name").lower()] = name
        if user.get("is_bot"):
            self.bots.add(user["id"])

    def add_channel(self, channel: Any) -> None:
        """Take in a conversation object of Slack's."""
        if id_ := field_of(channel, "id"):
            name = field_of(channel, "name") or id_
            self.names[id_], self.channel_ids[name] = name, id_


def matches(header: dict[str, Any], record: dict[str, Any]) -> bool:
    """Say whether a record is a Slack message."""
    return "ts" in record and record.get("type") == "message" and "speaker" not in record


def read(context: ReadContext, document: Document) -> None:
    """Read one day of a channel, with the names in the lists above its folder."""
    path, workspace = context.source.path, _workspace(context)
    name = path.parent.name if day_of(path) and len(context.stem) == 10 else context.stem
    channel_id = workspace.channel_ids.get(name)
    if dumped := field_of(document.header, "channel_id"):  # slackdump names the channel itself.
        name, channel_id = field_of(document.header, "name") or dumped, dumped
    fragment = context.fragment("slack", name, key=("slack", channel_id or "", name))
    if not context.options.channels.may_take(name):
        fragment.left_unread = True
        for _ in document.records:
            pass
        return
    records = with_replies(document.records, "slackdump_thread_replies")
    for message in parse_each(
        records, lambda record: message_of(record, workspace, channel_id), context.problems
    ):
        fragment.add(message)


def _workspace(context: ReadContext) -> Workspace:
    key = ("slack", context.source.path.parent.parent)
    if key not in context.options.shared:
        context.options.shared[key] = workspace = Workspace()
        for user in _listed(context, "org_users", "users"):
            with suppress(*RECORD_ERRORS):
                workspace.add_user(user)
        for channel in _listed(context, "channels", "groups", "mpims", "dms"):
            workspace.add_channel(channel)
    return context.options.shared[key]


def _listed(context: ReadContext, *names: str) -> list[Any]:
    found: list[Any] = []
    for name in names:
        # An Enterprise export has each workspace under teams/, and its people at the top.
        above = ("..", "../../..") if name == "org_users" else ("..",)
        for other in filter(None, (context.beside(f"{up}/{name}.json") for up in above)):
            try:
                found += Cursor(other.text(), other.name).values()
            except InputError as error:
                context.problems.texts.append(f"{error} Ids are shown in place of its names.")
    return found


def _name(*profiles: Any) -> str:
    keys = ("display_name", "real_name", "name")
    return next((name for key in keys for each in profiles if (name := field_of(each, key))), "")


def message_of(record: dict[str, Any], workspace: Workspace, channel_id: str | None) -> Message:
    """Read a message object of Slack's."""
    ts, subtype = needed_id(record["ts"]), record.get("subtype")
    user = as_id(record.get("user")) or field_of(record, "comment", "user") or None
    if user and user not in workspace.names and (name := _name(record.get("user_profile"))):
        workspace.names[user] = name
    bot_id = as_id(record.get("bot_id"))
    # An app can post as a person, and one bot can post under many names.
    is_bot = subtype == "bot_message" or user in workspace.bots
    is_bot |= bool(bot_id) and user not in workspace.names
    speaker = (
        (field_of(record, "username") if is_bot else "")
        or workspace.names.get(user or "")
        or field_of(record, "username")
        or field_of(record, "bot_profile", "name")
        or user
        or bot_id
    )
    kind: Kind = "action" if subtype == "me_message" else "message"
    if subtype and subtype not in _SPOKEN_SUBTYPES:
        kind = "system"
    words, thread = _words(record), as_id(record.get("thread_ts"))
    thread = None if thread == _NO_THREAD else thread
    if words == DELETED and record.get("files"):
        kind = "system"
    mentions = by_handle(words, workspace.handles)
    text = _plain(words, workspace.names, mentions)
    return Message(
        speaker or "",
        text,
        ts,
        from_epoch(ts),
        kind=kind,
        speaker_id=user or bot_id,
        bot=is_bot,
        mentions=tuple(dict.fromkeys(mentions)),
        url=channel_id and _permalink(channel_id, ts, thread),
        export_thread=thread,
    )


def _permalink(channel_id: str, ts: str, thread: str | None) -> str:
    link = f"https://slack.com/archives/{channel_id}/p{ts.replace('.', '')}"
    return link if thread in (None, ts) else f"{link}?thread_ts={thread}&cid={channel_id}"


def _words(record: dict[str, Any]) -> str:
    """Return the text, or else what stands in for it: attachments, blocks or files."""
    text = as_text(record.get("text"))
    if text and text != "This content can't be displayed.":
        return text
    attached = [_in_attachment(each) for each in record.get("attachments") or ()]
    blocks = [_in_block(block) for block in record.get("blocks") or ()]
    files = [
        "deleted" if field_of(each, "mode") == "tombstone" else field_of(each, "name") or "file"
        for each in record.get("files") or ()
    ]
    return "\n".join(filter(None, attached + blocks)) or placeholder(*files) or text


def _in_attachment(attachment: Any) -> str:
    lines = [field_of(attachment, key) for key in ("pretext", "title", "text")]
    lines += map(_in_block, attachment.get("blocks") or ())
    fields = (field_of(each, "value") for each in attachment.get("fields") or ())
    return "\n".join(filter(None, lines)) or field_of(attachment, "fallback") or "\n".join(fields)


def _in_block(block: Any) -> str:
    if isinstance(block.get("text"), str):
        return block["text"]
    if "user_id" in block:
        return f"<@{block['user_id']}>"
    inner = [block.get("text"), *(block.get("elements") or ()), *(block.get("fields") or ())]
    return "".join(map(_in_block, filter(None, inner))) or field_of(block, "url")


def _plain(text: str, names: dict[str, str], mentions: list[str]) -> str:
    def shown(found: re.Match[str]) -> str:
        target, label = found.groups()
        if target[0] == "@":
            mentions.append(names.get(target[1:]) or label or target[1:])
            return "@" + mentions[-1].replace("&", "&amp;")
        if target[0] == "#":
            return "#" + (label or names.get(target[1:]) or target[1:])
        if target[0] == "!":
            return label if label and "^" in target else "@" + target[1:].split("^")[0]
        if not label or label in target:
            return label if label and target.endswith(label) else target
        return f"{label} ({target})"

    # Entities are decoded last and only once, so that markup which someone typed stays text.
    text = _MARKUP.sub(shown, text)
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


FORMAT = JsonFormat("slack", matches=matches, read=read)
