"""The SQLite archive of discrawl, which keeps each message as Discord's API gave it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from unbraid.core.messages import Message
from unbraid.readers.channels.fragment import ChannelFragment
from unbraid.readers.context import ReadContext
from unbraid.readers.formats.database_base import as_object, has_tables, opened
from unbraid.readers.formats.discord_api import STAND_IN, message_of
from unbraid.readers.formats.discord_server import STEP, About, permalink
from unbraid.readers.formats.file_base import FileFormat
from unbraid.readers.formats.json_base import DELETED, field_of, parse_each

_MESSAGES = """
SELECT id, guild_id, channel_id, author_id, message_type, created_at, content,
    reply_to_message_id, deleted_at, raw_json
FROM messages ORDER BY channel_id, length(id), id
"""


class _Channel(NamedTuple):
    name: str
    parent: str | None = None
    kind: str = ""


def matches(context: ReadContext) -> bool:
    """Say whether the file is a database with discrawl's tables."""
    return has_tables(context, "guilds", "channels", "members", "messages")


def read(context: ReadContext) -> None:
    """Read every channel, thread and forum post."""
    fragments: dict[str, ChannelFragment] = {}
    with opened(context) as database:
        listed = database.execute("SELECT id, coalesce(name, id), parent_id, kind FROM channels")
        channels = {str(id_): _Channel(str(name), *rest) for id_, name, *rest in listed}
        members: dict[str, dict[str, dict[str, Any]]] = {}
        for server, id_, handle, shown, bot in database.execute(
            "SELECT guild_id, user_id, username, display_name, bot FROM members"
        ):
            user = {"id": id_, "username": handle, "global_name": shown, "bot": bot}
            members.setdefault(server, {})[id_] = user
        names: dict[str, str] = {}

        def parse(row: Any) -> tuple[str, str, Message, bool]:
            server, channel = str(row[1]), str(row[2])
            record = _record(row, members.get(server, {}))
            message = message_of(record, names)
            if row[8]:
                message = message._replace(text=DELETED, kind="system", mentions=())
            message = message._replace(
                url=permalink(server, channel, message.id),
                channel_category=_category(channel, channels),
            )
            return server, channel, message, record["type"] == STAND_IN

        rows = database.execute(_MESSAGES)
        for server, id_, message, is_stand_in in parse_each(rows, parse, context.problems):
            if id_ not in fragments:
                name, parent, kind = channels.get(id_, _Channel(id_))
                fragments[id_] = context.fragment("discord", name, key=("discord", id_))
                is_thread = str(kind).startswith("thread")
                fragments[id_].about = About(server, id_, parent or "", is_thread, is_partial=True)
            if is_stand_in:
                fragments[id_].about.stand_in = message.id
            fragments[id_].add(message)


def _record(row: Any, members: Mapping[str, dict[str, Any]]) -> dict[str, Any]:
    """Return a message as the API has it. One from the desktop app's cache has only its columns."""
    id_, _, _, author, type_, time, text, reply_to, _, raw = row
    record = as_object(raw or "{}")

    def member(user: dict[str, Any]) -> dict[str, Any]:
        return members.get(field_of(user, "id")) or {"username": field_of(user, "id")} | user

    return record | {
        **{"id": id_, "type": type_, "timestamp": time, "content": text},
        "author": member({"id": author} | (record.get("author") or {})),
        "mentions": list(map(member, record.get("mentions") or ())),
        "message_reference": {"message_id": reply_to},
        # The starter may have been edited or deleted since, which only its own row shows.
        "referenced_message": None,
    }


def _category(id_: str, channels: Mapping[str, _Channel]) -> str | None:
    parent = channels.get(channels[id_].parent or "") if id_ in channels else None
    above = parent and channels.get(parent.parent or "")
    return STEP.join(each.name for each in (above, parent) if each) or None


FORMAT = FileFormat("discord", matches=matches, read=read)
