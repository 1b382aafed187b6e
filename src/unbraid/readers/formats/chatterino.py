"""Twitch chat as Chatterino logs it, and as justlog's archives serve it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date

import msgspec

from unbraid.core.messages import Message
from unbraid.readers.channels.fragment import ChannelFragment
from unbraid.readers.files.file_names import day_of, series_of
from unbraid.readers.formats.json_base import by_handle
from unbraid.readers.formats.text_base import LineFormat, TextLog
from unbraid.readers.tables.bots import is_bot
from unbraid.readers.times.written import read_stamp

_MARKER = re.compile(r"#\s(?:Start|Stop)\slogging\sat\s(\d{4}-\d\d-\d\d)")
# The log of mentions names the channel before the stamp, which can be off, and justlog after it.
_LINE = re.compile(r"(?:#\w+ )?(?:\[([^\[\]]{4,40})\](?: #\w+(?= ))?)? *(.*)")
_ONLY_ON_TWITCH = re.compile(
    r"\[[\d: -]{5,19}\] +(?:#\w+ \w+: |[^\x00-\x7f]+ [a-z0-9_]+: |connected$"
    r"|\w+ has been timed out)"
)
# A display name comes before the login only if it is in another script.
_SPEECH = re.compile(
    r"(?:((?=\S{0,30}[^\x00-\x7f])[^\s:]{1,40}) )?([A-Za-z0-9_]{1,25}):(?: |$)(.*)"
)


def count_matches(lines: Sequence[str]) -> int:
    """Count every line below Chatterino's marker, and else the messages of a log of Twitch."""
    if lines and _MARKER.match(lines[0]):
        return len(lines)
    signs = sum(bool(_ONLY_ON_TWITCH.match(line)) for line in lines)
    stamped = [found[2] for found in map(_LINE.match, lines) if found and found[1]]
    spoken = sum(bool(_SPEECH.match(rest)) for rest in stamped)
    return len(stamped) if signs and 2 * spoken > len(stamped) else 0


class _Memory(msgspec.Struct):
    """What a saved state keeps of the parser. These names are a stored format."""

    day: str | None = None
    stamped: bool = False
    name_by_login: dict[str, str] = msgspec.field(default_factory=dict)


@dataclass
class Parser(TextLog):
    """Reads one day of a channel. Any line that names no speaker is a notice."""

    format = "chatterino"

    memory: _Memory = field(default_factory=_Memory)

    def __post_init__(self) -> None:
        self.memory.day = day_of(self.path)
        if series := series_of(self.path):
            self.channel = series[1]

    def parse_line(self, line: str) -> list[Message]:
        """Return the message on a line."""
        id_, found = str(self.count), _LINE.match(line)
        assert found
        if marker := _MARKER.match(line):
            with suppress(ValueError):
                self.memory.day = date.fromisoformat(marker[1]).isoformat()
            return [self.message(id_, "", None, line.lstrip("# "))]
        time = self._time(found[1]) if found[1] else None
        if not line.strip() or (self.memory.stamped and not time):
            self.skip(line)
            return []
        self.memory.stamped = bool(time)
        if not (speech := _SPEECH.match(found[2])):
            return [self.message(id_, "", time, found[2])]
        login, names = speech[2], self.memory.name_by_login
        speaker = names[login.lower()] = speech[1] or login
        names[speaker.lower()] = speaker
        mentions = tuple(dict.fromkeys(by_handle(speech[3], names)))
        message = self.message(id_, speaker, time, speech[3])
        return [message._replace(bot=is_bot(login), mentions=mentions)]

    def _time(self, written: str) -> str | None:
        try:
            day, clock, _, _ = read_stamp(written, self.dates, self.count + 1)
        except ValueError:
            return None
        shown = day or self.memory.day
        return f"{shown}T{clock}" if shown and clock else clock or None

    def complete(self, fragment: ChannelFragment) -> None:
        """Have the daily logs of one channel joined."""
        super().complete(fragment)
        fragment.key = series_of(self.path)


FORMAT = LineFormat("chatterino", count_matches=count_matches, parser=Parser)
