"""Discord channels as DiscordChatExporter writes them in CSV, without ids, replies or types."""

from collections.abc import Sequence

from unbraid.readers.context import ReadContext
from unbraid.readers.formats.delimited import Header, messages
from unbraid.readers.formats.discord import FILE_NAME, NOTICE, handle_of, plain
from unbraid.readers.formats.json_base import placeholder
from unbraid.readers.formats.table_base import TableFormat
from unbraid.readers.tables import columns
from unbraid.readers.tables.by_channel import rows_for

_COLUMNS = ["authorid", "author", "date", "content", "attachments", "reactions"]


def matches(header: Sequence[str]) -> bool:
    """Say whether these are the exporter's column names."""
    names = list(filter(None, map(columns.plain, header)))
    # The exports of 2018 and 2019 have no AuthorID, and the earliest no Reactions.
    is_whole = set(_COLUMNS[1:-1]) <= set(names) <= set(_COLUMNS)
    return is_whole or names[:4] == _COLUMNS[:4]


def read(context: ReadContext, header: Header) -> None:
    """Read a channel, which only the file's name identifies."""
    named = FILE_NAME.fullmatch(context.stem)
    key = named and ("discord", named[2])
    fragment = context.fragment("discord", named[1] if named else "", key=key, ids="position")
    rows, names = rows_for(context), dict[str, str]()
    layout = rows.layout(header.names)
    rows.check()
    for message, cells in messages(context, header, rows, layout):
        names[message.speaker_id or ""] = speaker = handle_of(message.speaker)
        mentions: list[str] = []
        text = plain(message.text, names, mentions)
        if not text and "media" in layout.columns:
            urls = (cells[layout.columns["media"]] or "").split(",")
            text = placeholder(*(url.split("?")[0].rpartition("/")[2] for url in urls))
        notice = NOTICE.fullmatch(text)
        fragment.add(
            message._replace(
                speaker=speaker,
                text=text,
                mentions=tuple(dict.fromkeys(mentions)),
                kind="system" if notice else message.kind,
            )
        )


FORMAT = TableFormat("discord", matches=matches, read=read)
