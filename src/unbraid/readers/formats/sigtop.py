"""Signal conversations as sigtop writes them by default, in blocks like those of mail."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import msgspec

from unbraid.core.messages import Message
from unbraid.readers.formats.json_base import placeholder
from unbraid.readers.formats.quotable import Quotable
from unbraid.readers.formats.text_base import LineFormat, TextLog
from unbraid.readers.times.timestamps import Stamps

_TYPE = re.compile(r"Type: ([a-z][a-z0-9-]*)\s*")
_TIME_FIELD = re.compile(r"(?:Sent|Received): (?:\w{3}, \d\d? \w{3} \d{4} [\d:]{8} |unknown)")
# The text may start with such a word too, so the later fields have to be of their exact form.
_FIELD = re.compile(
    r"\n*(From|Type|Version|(?:Sent|Received)(?=: (?:\w{3}, \d|unknown))"
    r"|Attachment(?=: .* bytes\))|Reaction(?=: \S+ from )|Edited(?=: \d+ versions)): (.*)(?:\n|$)"
)
_QUOTE = re.compile(r"\n*> From: (.*)(?P<gap>\n+)> Sent: (.*)(?:(?P=gap)>.*)*")
_DETAIL = re.compile(r"(.+) \(([^()]*)\)")


def count_matches(lines: Sequence[str]) -> int:
    """Count every line below sigtop's heading, and else the lines of each block's fields."""
    blocks = sum(
        bool(_TYPE.fullmatch(line) and _TIME_FIELD.match(after)) for line, after in pairwise(lines)
    )
    return len(lines) if blocks and lines[0].startswith("Conversation: ") else 4 * blocks


class _Memory(msgspec.Struct):
    """What a saved state keeps of the parser. These names are a stored format."""

    quotable: Quotable = msgspec.field(default_factory=Quotable)


@dataclass
class Parser(TextLog):
    """Reads one conversation.

    The text is not escaped, so a block is known to have started only at its `Sent:` line. Until
    then, its first fields wait at the end of the open message.
    """

    format = "signal"

    memory: _Memory = field(default_factory=_Memory)

    def parse_line(self, line: str) -> list[Message]:
        """Return the messages that one line completes."""
        if not self.opened:
            if line.startswith("Conversation: "):
                self.channel = _name(line.removeprefix("Conversation: "))[0] or self.channel
            elif line.startswith(("From: ", "Type: ")):
                return self.open("", None, line)
            else:
                self.skip(line)
            return []
        first = self._first_field() if _TIME_FIELD.match(line) else 0
        if not first:
            self.add_line(line)
            return []
        fields, self.body = self.body[first:], self.body[:first]
        done = self.open("", None, "")
        self.opened, self.body = (self.count - len(fields), "", None), [*fields, line]
        return done

    def _first_field(self) -> int:
        """Return where a new block starts in `body`, if it ends in that block's `Type:` line."""
        recent = range(len(self.body) - 1, max(len(self.body) - 9, -1), -1)
        filled = [at for at in recent if self.body[at].strip()]
        if not filled or not _TYPE.fullmatch(self.body[filled[0]]):
            return 0
        # A notice may lack `From:`, and then a blank line stands before its `Type:`.
        is_sent = self.body[filled[0]].split()[1] in ("incoming", "outgoing")
        if filled[1:] and self.body[filled[1]].startswith("From: "):
            return filled[1] if is_sent or filled[1] == filled[0] - 1 else filled[0]
        return filled[0]

    def message(self, id_: str, speaker: str, time: str | None, text: str) -> Message:
        """Make a message of a block."""
        fields, files, text = _fields(text)
        if "Edited" in fields:
            # The latest version comes first.
            versions = re.sub(r"(?m)^\| ?", "", text.strip())
            _, more_files, text = _fields(re.split(r"\n\nVersion: \d+\n", versions)[0])
            files = files or more_files
        speaker, detail = _name(fields.get("From", ""))
        time, parent = self._time(fields.get("Sent", ""), int(id_)), None
        if quote := _QUOTE.match(text):
            author, text = _name(quote[1])[0], text[quote.end() :]
            sent = self._time(quote[3], int(id_)) or ""
            parent = self.memory.quotable.find(sent, is_author=author.__eq__)
        self.memory.quotable.add(id_, speaker, time or "")
        message = super().message(id_, speaker, time, text.strip() or placeholder(*files))
        if (kind := fields.get("Type", "")) not in ("incoming", "outgoing"):
            return message._replace(text=message.text or kind, kind="system")
        # sigtop leaves a block without text or files where a message was deleted.
        if not message.text:
            return message._replace(kind="system", speaker_id=detail)
        return message._replace(speaker_id=detail, reply_to=parent)

    def _time(self, written: str, line: int) -> str | None:
        try:
            return Stamps(self.dates).read(written, line + 1)
        except ValueError:
            return None


def _fields(block: str) -> tuple[dict[str, str], list[str], str]:
    """Return a block's fields, the names of its attachments, and the text below them."""
    fields: dict[str, str] = {}
    files, end = [], 0
    while found := _FIELD.match(block, end):
        if found[1] in ("From", "Type", "Version") and fields.keys() & {"Sent", "Received"}:
            break
        fields.setdefault(found[1], found[2].strip())
        end = found.end()
        if found[1] == "Attachment":
            files.append(_name(found[2])[0].replace("no filename", "file"))
    return fields, files, block[end:]


def _name(written: str) -> tuple[str, str | None]:
    """Separate a name from the number, username or id in brackets after it."""
    found = _DETAIL.fullmatch(written.strip()[:500])
    return (found[1], found[2]) if found else (written.strip(), None)


FORMAT = LineFormat("signal", count_matches=count_matches, parser=Parser, variant="sigtop")
