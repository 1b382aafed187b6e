"""Threads one after another as Markdown, in which chat text is never markup."""

import re
from collections.abc import Sequence
from typing import BinaryIO

from unbraid.core.links import Links
from unbraid.core.records import Record
from unbraid.writers.display import clock, facts_of, is_doubtful, many_lines, one_line, unit_of

_ADDRESS = r"https?://[\w\-.~:/?#@!$&+,;=%]*[\w/#=]"
_MARKUP = re.compile(
    rf"(?P<address>{_ADDRESS})|[\\`*_\[\]<>&|~#$]"
    # These open a list or underline a heading, but only at the start of a line.
    r"|^(?P<lead>[ \t]*(?:\d+(?=[.)]))?)(?P<sign>[-+=.)])",
)
# Not every Markdown lets a backslash escape these.
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}


def write(channels: Sequence[Links], file: BinaryIO) -> None:
    """Write a section for each topic, leaving out system lines that nobody answered."""
    for links in channels:
        file.write(f"# {_plain(one_line(links.channel.name)) or 'Chat'}\n\n".encode())
        for thread in links.conversations():
            heading = f"## {unit_of(links)} {_plain(one_line(thread.id))}"
            lines = [heading, "", _plain(" · ".join(facts_of(thread))), "", *map(_item, thread)]
            file.write(("\n".join(lines) + "\n\n").encode())


def _item(record: Record) -> str:
    time = _plain(clock(record.time))
    if record.url and re.fullmatch(_ADDRESS, record.url):
        time = f"[{time or 'link'}]({record.url})"
    name = _plain(one_line(record.speaker).strip())
    # An empty line would end the paragraph, and let the next one be read as code.
    lines = [_plain(line) for line in many_lines(record.text).split("\n") if line.strip()]
    parts = [
        time,
        name and f"**{name}**",
        "" if record.kind == "message" else f"_({record.kind})_",
        "  \n  ".join(lines).lstrip(),
        "_(doubtful link)_" if is_doubtful(record) else "",
    ]
    return "- " + " ".join(part for part in parts if part)


def _plain(line: str) -> str:
    return _MARKUP.sub(_escaped, line)


def _escaped(found: re.Match[str]) -> str:
    if found["address"]:
        return f"<{found[0]}>"
    if found["sign"]:
        return f"{found['lead']}\\{found['sign']}"
    return _ENTITIES.get(found[0], f"\\{found[0]}")
