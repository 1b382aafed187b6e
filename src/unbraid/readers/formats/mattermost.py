"""Mattermost's bulk export: JSON Lines of teams, channels and users, and then of posts."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from unbraid.core.messages import Kind, Message
from unbraid.readers.context import ReadContext
from unbraid.readers.formats.json_base import (
    DELETED,
    Document,
    JsonFormat,
    TimeIds,
    as_lines,
    by_channel,
    by_handle,
    field_of,
    needed_id,
    placeholder,
    strings_under,
)
from unbraid.readers.tables.bots import is_bot
from unbraid.readers.tables.values import as_text
from unbraid.readers.times.timestamps import from_epoch

_POSTS = ("post", "direct_post")
_OTHER_LINES = ("version", "team", "channel", "user", "direct_channel", "scheme", "role", "bot")
_IN_ATTACHMENT = frozenset({"pretext", "title", "text", "value"})


def matches(header: dict[str, Any], record: dict[str, Any]) -> bool:
    """Say whether a record is a line of the export: a type, and a field of that name."""
    type_ = field_of(record, "type")
    has_own_field = type_ == "version" or isinstance(record.get(type_), dict)
    return (
        type_ in _POSTS + _OTHER_LINES
        and has_own_field
        and record.keys() <= {"type", type_, "info"}
    )


def read(context: ReadContext, document: Document) -> None:
    """Read the posts of every channel."""
    server = _Server()
    fragments = by_channel(context, "mattermost", _lines(document), server.message)
    teams = {team for team, _ in server.channels.values() if team}
    for channel, fragment in fragments.items():
        team, name = server.channels[channel]
        fragment.name = f"{team}/{name}" if team and len(teams) > 1 else name


def _lines(document: Document) -> Iterator[Any]:
    """Yield each line, and after a post a made-up line for each of its replies."""
    for line in document.records:
        yield line
        post = line.get("post") or line.get("direct_post") if isinstance(line, dict) else None
        if isinstance(post, dict) and (replies := post.get("replies")):
            for reply in replies if isinstance(replies, list) else [replies]:
                yield {"post": post, "reply": reply}


@dataclass
class _Server:
    """What is known from the earlier lines.

    Attributes:
        channels: The team and the name of each channel that has posts, by a key made of both.
        root: The id of the latest post, which its replies follow. None if it could not be read.
    """

    handles: dict[str, str] = field(default_factory=dict)
    bots: set[str] = field(default_factory=set)
    channels: dict[str, tuple[str, str]] = field(default_factory=dict)
    ids: dict[str, TimeIds] = field(default_factory=lambda: defaultdict(TimeIds))
    root: str | None = None

    def message(self, line: dict[str, Any]) -> tuple[str, Message | None]:
        """Return the channel and the message of the next line, if it is a post or a reply."""
        type_ = next((key for key in _POSTS if key in line), None) or needed_id(line["type"])
        if type_ not in _POSTS:
            if type_ in ("user", "bot") and (name := field_of(line, type_, "username")):
                self.handles[name.lower()] = name
                self.bots.update([name] if type_ == "bot" else [])
            return "", None
        post = line[type_]
        if "reply" in line:
            channel = self._channel(post)
            return channel, self._post(line["reply"], channel)._replace(export_thread=self.root)
        self.root = None
        message = self._post(post, channel := self._channel(post))
        self.root = message.id if post.get("replies") else None
        return channel, message._replace(export_thread=self.root)

    def _channel(self, post: dict[str, Any]) -> str:
        if "channel_members" in post:
            members = sorted(map(as_text, post["channel_members"] or ()))
            team, name = "", ", ".join(members) or "direct"
        else:
            team, name = field_of(post, "team"), needed_id(post["channel"])
        self.channels[f"{team}/{name}"] = team, name
        return f"{team}/{name}"

    def _post(self, post: dict[str, Any], channel: str) -> Message:
        user, type_ = as_text(post["user"]), as_text(post.get("type"))
        props, time = post.get("props") or {}, from_epoch(post["create_at"])
        self.handles[user.lower()] = user
        files = (
            field_of(each, "path").rpartition("/")[2] for each in post.get("attachments") or ()
        )
        text = (
            as_text(post["message"])
            or as_lines(*strings_under(props.get("attachments"), _IN_ATTACHMENT))
            or placeholder(*files)
        )
        kind: Kind = "system" if type_.startswith("system_") else "message"
        if post.get("delete_at") or props.get("deleteBy"):
            kind, text = "system", DELETED
        elif type_ == "me":
            kind, text = "action", text.removeprefix("*").removesuffix("*")
        # A webhook posts under the account of whoever set it up, and may show another name.
        is_webhook = props.get("from_webhook") == "true"
        speaker = (is_webhook and field_of(props, "override_username")) or user
        return Message(
            speaker,
            text,
            self.ids[channel].next(time),
            time,
            kind=kind,
            bot=is_webhook or props.get("from_bot") == "true" or user in self.bots or is_bot(user),
            mentions=tuple(dict.fromkeys(by_handle(text, self.handles))),
        )


FORMAT = JsonFormat("mattermost", matches=matches, read=read)
