"""The SQLite archive of slackdump, which keeps each message as Slack's API gave it."""

from contextlib import suppress
from typing import Any

from unbraid.core.messages import Message
from unbraid.readers.channels.fragment import ChannelFragment
from unbraid.readers.context import ReadContext
from unbraid.readers.formats.database_base import as_object, has_tables, opened
from unbraid.readers.formats.file_base import FileFormat
from unbraid.readers.formats.json_base import RECORD_ERRORS, parse_each
from unbraid.readers.formats.slack import Workspace, message_of

# Each run stores what it fetched in new chunks, so a message's last chunk has its newest text.
# The chunk types 0 and 1 hold channels and threads, and others the comments on canvases.
_MESSAGES = """
SELECT MESSAGE.CHANNEL_ID, DATA, max(CHUNK_ID)
FROM MESSAGE JOIN CHUNK ON CHUNK.ID = CHUNK_ID WHERE TYPE_ID IN (0, 1)
GROUP BY MESSAGE.CHANNEL_ID, MESSAGE.ID ORDER BY MESSAGE.CHANNEL_ID, MESSAGE.ID
"""


def matches(context: ReadContext) -> bool:
    """Say whether the file is a database with slackdump's tables."""
    return has_tables(context, "chunk", "channel", "s_user", "message")


def read(context: ReadContext) -> None:
    """Read every channel with its threads."""
    workspace, fragments = Workspace(), dict[str, ChannelFragment]()

    def parse(row: Any) -> tuple[str, Message]:
        return str(row[0]), message_of(as_object(row[1]), workspace, str(row[0]))

    with opened(context) as database:
        for table, add in (("S_USER", workspace.add_user), ("CHANNEL", workspace.add_channel)):
            for (data,) in database.execute(f"SELECT DATA FROM {table} ORDER BY CHUNK_ID"):
                with suppress(*RECORD_ERRORS):
                    add(as_object(data))
        for id_, message in parse_each(database.execute(_MESSAGES), parse, context.problems):
            if id_ not in fragments:
                name = workspace.names.get(id_, id_)
                fragments[id_] = context.fragment("slack", name, key=("slack", id_, name))
            fragments[id_].add(message)


FORMAT = FileFormat("slack", matches=matches, read=read)
