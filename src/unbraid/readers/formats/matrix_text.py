"""Matrix rooms as Element exports them in plain text, in any language."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec

from unbraid.core.messages import Message
from unbraid.readers.formats.json_base import placeholder
from unbraid.readers.formats.local_stamps import LocallyStampedLog, is_stamp
from unbraid.readers.formats.quotable import Quotable
from unbraid.readers.formats.text_base import LineFormat
from unbraid.readers.tables.bots import is_bot

_START = re.compile(
    r"([^\[\s].{7,50}?(?:\d[:.]\d\d[:.]\d\d|\d분 \d\d?초)[^\d\[\]:-]{0,9}?)\s[-–]\s(.*)"
)
# A stamp of numbers alone could be WhatsApp's, so it needs one of these signs too.
_NUMBERS_ALONE = re.compile(r"[\d\W]+\D*")
_SIGN = re.compile(r"@[^\s:]+:\w+\.\w|^[^:]* the room\b|\(Media omitted\)|^\* ")
_REPLY = re.compile(r'<@([^\s:>]+):[^\s>]+(?: "(.{0,40}?)")?> ?|> \* <@([^\s:>]+):\S+> (.*)\n\n')
_NOTICE = re.compile(
    r" (?:(?:joined|left) the room|(?:changed|set|removed) (?:the|their|a)|made future|invited"
    r"|(?:un)?banned|kicked|removed|withdrew|rejected the|has (?:started|ended) a poll"
    r"|hat (?:das Thema|den Raum)|a (?:changé|quitté|banni|expulsé))\b"
)
_JOINED = re.compile(r"(.{1,100}?) (?:joined the room|hat den Raum betreten|a rejoint le salon)")
_SENT = re.compile(r"(.{1,100}?) (sent an? (image|sticker)\.)(?: \([^()]+\))?")
_SENT_IN_ANY_LANGUAGE = re.compile(r"[^:]+[.。] \([^()@]+\)")
_FILE_NOTE = re.compile(r" \((?:Media omitted[^()]*|File Attached|Error fetching file)\)$")
_ROOM = re.compile(r".+? - (.+) - [^-]+ - \d{4}-\d\d-\d\dT.*")
_LONGEST_NAME = 100


def count_matches(lines: Sequence[str]) -> int:
    """Count the lines that start an event."""
    starts = [found for line in lines if (found := _START.match(line)) and is_stamp(found[1])]
    if starts and _NUMBERS_ALONE.fullmatch(starts[0][1]):
        return len(starts) if any(_SIGN.search(found[2][:300]) for found in starts) else 0
    # Programs' own logs can have such stamps, but they do not go on with a name and a colon.
    return len(starts) if any(": " in f[2] or _SIGN.search(f[2][:300]) for f in starts) else 0


class _Memory(msgspec.Struct):
    """What a saved state keeps of the parser. These names are a stored format."""

    stamp_shape: str = ""
    names: set[str] = msgspec.field(default_factory=set)
    quotable: Quotable = msgspec.field(default_factory=Quotable)


@dataclass
class Parser(LocallyStampedLog):
    """Reads one room. A reply names its parent by quoting the start of its first line."""

    format = "matrix"

    memory: _Memory = field(default_factory=_Memory)

    def __post_init__(self) -> None:
        # With attachments, the text is export.txt in a zip that has the telling name.
        name = self.path.parent.name if self.channel == "export" else self.channel
        if found := _ROOM.fullmatch(name):
            self.channel = found[1]

    def start(self, line: str) -> tuple[str, str | None, str] | None:
        """Return the time and all that follows it, if this line starts an event."""
        found = _START.match(line)
        time = found and self.time_in_style(found[1])
        return ("", time, found[2]) if found and time else None

    def message(self, id_: str, speaker: str, time: str | None, text: str) -> Message:
        """Make a message, an action or a notice of an event's text."""
        text = text.strip()
        notice = Message("", text, id_, time, self.channel, "system")
        name, colon, said = f"{text} ".replace(":\xa0", ": ", 1).partition(": ")
        if text.startswith("* "):
            name = self._known_name(text[2:]) or text[2:].partition(" ")[0]
            quoted = said = text[2 + len(name) :].strip()
            message = notice._replace(text=said, kind="action")
        elif colon and self._is_name(name):
            message = self._spoken(super().message(id_, name, time, said))
            quoted = message.text.partition("\n")[0]
        elif sent := _SENT.fullmatch(text):
            name, quoted = sent[1], sent[2]
            message = notice._replace(text=placeholder(sent[3]), kind="message")
        elif _SENT_IN_ANY_LANGUAGE.fullmatch(text[:300]) and (name := self._known_name(text)):
            quoted = "sent an image."
            message = notice._replace(text=placeholder("image"), kind="message")
        else:
            if joined := _JOINED.match(text):
                self.memory.names.add(joined[1])
            return notice
        self.memory.names.add(name)
        self.memory.quotable.add(id_, name, quoted)
        if name.startswith("@") and ":" in name:
            message, name = message._replace(speaker_id=name), name[1:].partition(":")[0]
        return message._replace(speaker=name, bot=is_bot(name))

    def _is_name(self, start: str) -> bool:
        """Tell a speaker from the start of a notice that holds a colon."""
        if start in self.memory.names:
            return True
        in_quotation = sum(map(start[:_LONGEST_NAME].count, '"“”„«»')) % 2
        too_long = len(start) > _LONGEST_NAME or "\n" in start
        return not (too_long or in_quotation or _NOTICE.search(start))

    def _known_name(self, text: str) -> str:
        """Return the longest name seen so far that the text starts with, or nothing."""
        words = text[:_LONGEST_NAME].split(" ")
        starts = (" ".join(words[:count]) for count in range(len(words), 0, -1))
        return next((start for start in starts if start in self.memory.names), "")

    def _spoken(self, message: Message) -> Message:
        if message.text.startswith("Message deleted by "):
            return message._replace(kind="system")
        text, parent = message.text, None
        if reply := _REPLY.match(text):
            text = text[reply.end() :].strip()
            handle, quote = _letters(reply[1] or reply[3]), reply[2] or reply[4] or ""
            # Only a quotation that is long enough can have been cut, perhaps inside a character.
            cut = quote.endswith("...") and len(quote.encode("utf-16-le", "replace")) > 64
            parent = self.memory.quotable.find(
                quote[:-3].rstrip("\ufffd") if cut else quote,
                cut=cut,
                is_author=lambda name: handle in _letters(name) or _letters(name) in handle,
            )
        if note := _FILE_NOTE.search(text[-80:]):
            text = placeholder(text.removesuffix(note[0]))
        return message._replace(text=text, reply_to=parent)


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name)).casefold()


FORMAT = LineFormat("matrix", count_matches=count_matches, parser=Parser)
