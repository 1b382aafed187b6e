"""Signal conversations as signal-export writes them in `chat.md`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec

from unbraid.core.messages import Message
from unbraid.readers.formats.json_base import placeholder
from unbraid.readers.formats.local_stamps import LocallyStampedLog
from unbraid.readers.formats.quotable import Quotable
from unbraid.readers.formats.text_base import LineFormat

_START = re.compile(r"\[(\d{4}-\d\d-\d\d,? \d\d:\d\d(?::\d\d)?)\] ([^:<]{1,100}):(?: |$)(.*)")
# The first form is that of a file saved with a blank line after each line.
_QUOTE = re.compile(r" *(?:\n{4}((?:>.*\n\n)+)|\n+((?:>.*(?:\n|$))+))")
_REACTIONS = re.compile(r"\n\(- .* -\)")
_FILE = re.compile(r"!?\[([^\[\]\n]*)\]\(\.\.?/(?:media|exported_stickers)/[^)\n]*\) *")


def count_matches(lines: Sequence[str]) -> int:
    """Count the lines that start a message, if the texts end in two spaces as Markdown's do."""
    starts = sum(bool(_START.match(line)) for line in lines)
    return starts if 2 * sum(line.endswith("  ") for line in lines) > starts else 0


class _Memory(msgspec.Struct):
    """What a saved state keeps of the parser. These names are a stored format."""

    quotable: Quotable = msgspec.field(default_factory=Quotable)
    stamp_shape: str = ""


@dataclass
class Parser(LocallyStampedLog):
    """Reads one conversation. A reply starts with the text of its parent."""

    format = "signal"

    memory: _Memory = field(default_factory=_Memory)

    def __post_init__(self) -> None:
        if self.channel in ("chat", "index"):
            self.channel = self.path.parent.name or self.channel

    def start(self, line: str) -> tuple[str, str | None, str] | None:
        """Return the speaker, time and text, if this line starts a message."""
        # A file that was merged with an older export has stamps with and without seconds.
        self.memory.stamp_shape = ""
        found = _START.match(line)
        time = found and self.time_in_style(found[1])
        return (found[2], time, found[3]) if found and time else None

    def message(self, id_: str, speaker: str, time: str | None, text: str) -> Message:
        """Make a message of all its lines, without the quotation and the reactions."""
        parent = None
        if quote := _QUOTE.match(text):
            parent = self.memory.quotable.find(re.sub(r"(?m)^> ?", "", quote[1] or quote[2]))
            text = text[quote.end() :]
        text = _REACTIONS.sub("", text)
        text = _FILE.sub("", text).strip() or placeholder(*_FILE.findall(text))
        self.memory.quotable.add(id_, speaker, text)
        return super().message(id_, speaker, time, text)._replace(reply_to=parent)


FORMAT = LineFormat("signal", count_matches=count_matches, parser=Parser, variant="markdown")
