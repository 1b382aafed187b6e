"""The text file that TwitchDownloader writes when its stamps are in UTC."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from unbraid.core.messages import Message
from unbraid.readers.formats.text_base import LineFormat, TextLog
from unbraid.readers.tables.bots import is_bot
from unbraid.readers.times.timestamps import from_iso

_LINE = re.compile(r"\[(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d) UTC\] ([^\s:<>]{1,64}):(?: |$)(.*)")


def count_matches(lines: Sequence[str]) -> int:
    """Count the lines that hold a message."""
    return sum(bool(_LINE.match(line)) for line in lines)


@dataclass
class Parser(TextLog):
    """Reads one chat, which has a message on each line."""

    format = "twitch"

    def parse_line(self, line: str) -> list[Message]:
        """Return the message on a line."""
        try:
            time = (found := _LINE.match(line)) and from_iso(f"{found[1]}Z")
        except ValueError:
            time = None
        if not (found and time):
            self.skip(line)
            return []
        message = self.message(str(self.count), found[2], time, found[3])
        return [message._replace(bot=is_bot(found[2]))]


FORMAT = LineFormat("twitch", count_matches=count_matches, parser=Parser, variant="text")
