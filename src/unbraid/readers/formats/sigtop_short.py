"""Signal conversations as `sigtop -f text-short` writes them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec

from unbraid.core.messages import Message
from unbraid.readers.formats.json_base import placeholder
from unbraid.readers.formats.local_stamps import LocallyStampedLog
from unbraid.readers.formats.quotable import Quotable
from unbraid.readers.formats.text_base import LineFormat

_STAMP = r"\d{4}-\d\d-\d\d \d\d:\d\d"
_START = re.compile(rf"({_STAMP}) (?![-–<*=@ ])([^\t]{{1,100}}?):(?: |$)(.*)")
_DETAILS = re.compile(
    rf"\[(?=[re\d])(?:reply to (.{{1,100}}?) on ({_STAMP}|unknown))?(?:(?:, )?edited)?"
    r"(?:(?:, )?(\d+ attachments?))?\](?: |$)"
)
_NOTICE = re.compile(r"\[[a-z0-9-]* message\]")


def count_matches(lines: Sequence[str]) -> int:
    """Count the lines that start a message, if any has what an IRC log would not."""
    starts = [found for line in lines if (found := _START.match(line)) and " - " not in found[2]]
    is_sigtop = any(
        f[2] == "You" or " " in f[2] or _DETAILS.match(f[3]) or _NOTICE.match(f[3]) for f in starts
    )
    return len(starts) * is_sigtop


class _Memory(msgspec.Struct):
    """What a saved state keeps of the parser. These names are a stored format."""

    stamp_shape: str = ""
    quotable: Quotable = msgspec.field(default_factory=Quotable)


@dataclass
class Parser(LocallyStampedLog):
    """Reads one conversation. A reply names only the author and the minute of its parent."""

    format = "signal"

    memory: _Memory = field(default_factory=_Memory)

    def start(self, line: str) -> tuple[str, str | None, str] | None:
        """Return the speaker, time and text, if this line starts a message."""
        found = _START.match(line)
        time = found and self.time_in_style(found[1])
        return (found[2], time, found[3]) if found and time else None

    def message(self, id_: str, speaker: str, time: str | None, text: str) -> Message:
        """Make a message of all its lines."""
        if not text.strip() or _NOTICE.fullmatch(text.strip()):
            return Message(speaker, text.strip(), id_, time, self.channel, "system")
        parent = None
        if details := _DETAILS.match(text):
            text = text[details.end() :].strip() or placeholder(details[3])
            if details[1]:
                sent = f"{details[2].replace(' ', 'T')}:00"
                parent = self.memory.quotable.find(sent, is_author=details[1].__eq__)
        self.memory.quotable.add(id_, speaker, time or "")
        return super().message(id_, speaker, time, text)._replace(reply_to=parent)


FORMAT = LineFormat("signal", count_matches=count_matches, parser=Parser, variant="sigtop short")
