"""The Ubuntu IRC corpus's clusters format: a thread a line, `CHANNEL:ID ID ID`."""

from collections.abc import Sequence
from typing import BinaryIO

from unbraid.core.conversations import groups
from unbraid.core.links import Links
from unbraid.writers.display import one_line
from unbraid.writers.graph import bare_id


def write(channels: Sequence[Links], file: BinaryIO) -> None:
    """Write every thread, lone system lines among them."""
    for links in channels:
        channel = one_line(links.channel.name)
        for thread in groups(links.by("thread")):
            ids = " ".join(bare_id(record.id, channel) for record in thread)
            file.write(f"{channel}:{ids}\n".encode())
