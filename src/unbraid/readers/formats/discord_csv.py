"""Discord channels as DiscordChatExporter writes them in CSV, without ids, replies or types."""

import re

from unbraid.readers.context import Reading
from unbraid.readers.formats.delimited import Header, messages
from unbraid.readers.formats.discord import plain
from unbraid.readers.formats.json_base import placeholder
from unbraid.readers.tables.by_channel import rows_for

_NOTICE = re.compile(
    r"Joined the server\.|Pinned a message\.|Started a thread\.|Left the group\."
    r"|(?:Added|Removed) .{1,80} (?:to|from) the group\.|(?:Added|Removed) a recipient\."
    r"|Started a call that lasted [\d,.]+ minutes\.|Changed the channel (?:icon\.|name(?:\.|: .*))"
)
_FILE_NAME = re.compile(r"(?:.* - )?(.+?) \[(\d{15,20})\].*")


def read(reading: Reading, header: Header) -> None:
    """Read a channel, which only the file's name identifies."""
    named = _FILE_NAME.fullmatch(reading.stem)
    key = named and ("discord", named[2])
    part = reading.part("discord", named[1] if named else "", key=key, ids="position")
    rows, names = rows_for(reading), dict[str, str]()
    layout = rows.layout(header.names)
    rows.check()
    for message, cells in messages(reading, header, rows, layout):
        names[message.speaker_id or ""] = message.speaker
        mentions: list[str] = []
        text = plain(message.text, names, mentions)
        if not text and "media" in layout.columns:
            urls = (cells[layout.columns["media"]] or "").split(",")
            text = placeholder(*(url.split("?")[0].rpartition("/")[2] for url in urls))
        notice = _NOTICE.fullmatch(text)
        part.add(
            message._replace(
                text=text,
                mentions=tuple(dict.fromkeys(mentions)),
                kind="system" if notice else "message",
            )
        )
