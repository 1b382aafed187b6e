"""The Ubuntu IRC corpus's graph format: a link a line, `CHANNEL:PARENT REPLY -`."""

from collections.abc import Sequence
from typing import BinaryIO

from unbraid.core.errors import OutputError
from unbraid.core.links import Links
from unbraid.writers.display import one_line


def write(channels: Sequence[Links], file: BinaryIO) -> None:
    """Write every link. A message that opens a thread is linked to itself."""
    for links in channels:
        channel = one_line(links.channel.name)
        for record in links:
            reply = bare_id(record.id, channel)
            for each in (record.parent or record.id, *record.extra_parents):
                file.write(f"{channel}:{each} {reply} -\n".encode())


def bare_id(message_id: str, channel: str) -> str:
    """Return an id, if it can stand between spaces with no quoting."""
    if " " in message_id or not message_id.isprintable():
        raise OutputError(
            f"{channel}: the id {message_id!a} has a space or a control character, "
            "which the graph and clusters formats cannot hold. Use --to jsonl."
        )
    return message_id
