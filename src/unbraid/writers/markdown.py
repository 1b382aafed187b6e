"""Threads one after another as Markdown, in which chat text is never markup."""

from collections.abc import Sequence
from typing import BinaryIO

from unbraid.core.conversations import conversations
from unbraid.core.links import Links
from unbraid.core.records import Record
from unbraid.writers.display import clock, facts_of, is_doubtful, many_lines, one_line
from unbraid.writers.markdown_text import link, plain


def write(channels: Sequence[Links], file: BinaryIO) -> None:
    """Write a section for each topic, leaving out system lines that nobody answered."""
    for links in channels:
        file.write(f"# {plain(one_line(links.channel.name)) or 'Chat'}\n\n".encode())
        for number, thread in enumerate(conversations(links), 1):
            heading = f"## {links.unit.title()} {number}"
            lines = [heading, "", plain(" · ".join(facts_of(thread))), "", *map(_item, thread)]
            file.write(("\n".join(lines) + "\n\n").encode())


def _item(record: Record) -> str:
    time = plain(clock(record.time))
    time = link(time or "link", record.url) or time
    name = plain(one_line(record.speaker).strip())
    # An empty line would end the paragraph, and let the next one be read as code.
    lines = [plain(line) for line in many_lines(record.text).split("\n") if line.strip()]
    parts = [
        time,
        name and f"**{name}**",
        "" if record.kind == "message" else f"_({record.kind})_",
        "  \n  ".join(lines).lstrip(),
        "_(doubtful link)_" if is_doubtful(record) else "",
    ]
    return "- " + " ".join(part for part in parts if part)
