"""Zoom meeting chats, from cloud recordings and as the client saves them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

import msgspec

from unbraid.core.messages import Message
from unbraid.readers.channels.fragment import ChannelFragment
from unbraid.readers.formats.text_base import LineFormat, TextLog
from unbraid.readers.formats.zoom_quotes import Quotes, without_reactions
from unbraid.readers.tables.deletions import DELETIONS
from unbraid.readers.times.half_days import hour_of_day

_CLOCK = r"((?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9])"
_CLOCK_WITH_HALF = r"((?:[01]?[0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:\s?[AaPp]\.?\s?[Mm]\.?)?)"
_FROM = (
    r"(?:From|Von|De|Van|Da|Od|Från|Fra|От|Від|Kimden|Dari"
    r"|从|從|来自|來自|发件人|開始|送信元|시작|발신자)"
)
_TO = (
    r"(?:to|To|an|à|a|para|naar|aan|do|till|кому|до|til|[Kk]ime|ke"
    r"|对|對|至|到|終了|から|に|宛先|수신자)"
)
_AUDIENCE = (
    r"(?i:everyone(?: in [\w ]{1,30})?|(?:hosts? and|all) panelists(?: and attendees)?|alle|todos"
    r"|tout le monde|tutti|iedereen|wszyscy|alla|все|herkes|所有人|全員|皆様|모두)"
)
_CLOUD = re.compile(
    rf"(){_CLOCK}(?:\t| +(?=[^\t<*-][^\t]{{0,200}}:\t))"
    rf"([^\t]{{0,200}}(?=:\t)|(?![<*-])[^\t]{{0,200}}?(?=:(?: [^\t]*)?$)):\s?(.*)"
)
_SAVED = re.compile(
    rf"(?:([0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}) )?{_CLOCK_WITH_HALF}\s++{_FROM} ++(.{{1,300}}?)"
    r"(?: : | ?[:：]\s*+$|(?:(?<=Everyone)|(?<=anelists)|(?<=\))):\s)(.*)"
)
_RECIPIENT = re.compile(rf"(.*)\s{_TO}\s+(.+)")
_TWO_SPACED_RECIPIENT = re.compile(r"(.*\S)  +\w+  +(.+)")
_PRIVATE = re.compile(r"\s*\((?:direct message|privately|direktnachricht|privat\w*)\)$", re.I)
# In any language, Zoom joins its note to the recipient. People put a space before their own.
_NOTE = re.compile(r"\S[(（][^()]+[)）]$")

_JITTER = 60


def count_matches(lines: Sequence[str]) -> int:
    """Count the lines that start a Zoom message."""
    return sum(bool(_CLOUD.match(line) or _SAVED.match(line)) for line in lines)


class _Details(msgspec.Struct):
    """What a saved state keeps of the parser. These names are a stored format."""

    saved_by_client: bool
    seconds_out_of_order: float
    quotable_messages: dict[str, list[tuple[str, str, str]]]
    absent_quotations: list[str]


@dataclass
class Parser(TextLog):
    """Reads one chat. A reply names only its thread, by quoting the start of the first message.

    Attributes:
        setback: The most seconds by which a dated stamp has run back.
    """

    format = "zoom"

    saved: bool = False
    setback: float = 0
    quotes: Quotes = field(default_factory=Quotes)

    def start(self, line: str) -> tuple[str, str | None, str] | None:
        """Return the speaker, time and text, if this line starts a message."""
        saved = _SAVED.match(line)
        found = saved or _CLOUD.match(line)
        if not found:
            return None
        day, clock, speaker, text = found.groups()
        if len(clock) != len("HH:MM:SS"):
            hour, _, rest = clock.partition(":")
            clock = f"{hour_of_day(int(hour), '', rest[5:]):02}:{rest[:5]}"
        try:
            time = f"{date.fromisoformat(day)}T{clock}" if day else clock
        except ValueError:
            return None
        if day and self.opened and (before := self.opened[2] or "") > time and "T" in before:
            back = datetime.fromisoformat(before) - datetime.fromisoformat(time)
            self.setback = max(self.setback, back.total_seconds())
        if saved:
            self.saved, speaker = True, _PRIVATE.sub("", speaker)
            spaced = _TWO_SPACED_RECIPIENT.fullmatch(speaker)
            both = spaced or _RECIPIENT.fullmatch(speaker)
            is_private = speaker != found[3] or spaced or _NOTE.search(speaker)
            # The oldest style names no recipient for a public message.
            if both and (not text or is_private or re.fullmatch(_AUDIENCE, both[2].strip())):
                speaker = both[1]
        return speaker.strip(), time, text

    def message(self, id_: str, speaker: str, time: str | None, text: str) -> Message:
        """Make a message of all its lines."""
        if self.saved:
            text = without_reactions(text.replace("\n\t", "\n").strip())
        message = Message(speaker, text.strip(), id_, time, self.channel)
        if reply := self.quotes.reply(message.text):
            message = message._replace(export_thread=reply[0], text=reply[1])
        elif reaction := self.quotes.reaction(message.text):
            if reaction.removed:
                return message._replace(kind="system")
            return message._replace(text=reaction.sign, kind="reaction", reply_to=reaction.target)
        if message.text in DELETIONS:
            return message._replace(kind="system")
        self.quotes.add(id_, message.text, message.export_thread)
        return message

    def complete(self, fragment: ChannelFragment) -> None:
        """Mark the roots, and sort a chat that the client saved a second or so out of order."""
        super().complete(fragment)
        fragment.mark_roots({m.export_thread for m in fragment.store if m.export_thread})
        fragment.by_time = 0 < self.setback <= _JITTER

    def details(self) -> _Details:
        """Return what `follow --state` saves of this parser."""
        return _Details(
            saved_by_client=self.saved,
            seconds_out_of_order=self.setback,
            quotable_messages=self.quotes.said,
            absent_quotations=self.quotes.absent,
        )

    def restore_details(self, details: dict[str, Any]) -> None:
        """Take back what `details` returned."""
        saved = msgspec.convert(details, _Details)
        self.saved, self.setback = saved.saved_by_client, saved.seconds_out_of_order
        self.quotes = Quotes(saved.quotable_messages, saved.absent_quotations)


FORMAT = LineFormat("zoom", count_matches=count_matches, parser=Parser)
