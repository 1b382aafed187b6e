"""IRC logs as irclogs.ubuntu.com, irssi, WeeChat, ZNC, HexChat and mIRC write them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec

from unbraid.core.messages import Kind, Message
from unbraid.readers.channels.fragment import ChannelFragment
from unbraid.readers.files.file_names import day_of, series_of
from unbraid.readers.formats.irc_clock import IrcClock
from unbraid.readers.formats.irc_relays import Relays
from unbraid.readers.formats.text_base import LineFormat, TextLog
from unbraid.readers.tables.bots import is_bot
from unbraid.readers.times.timestamps import from_epoch, from_iso, on_24_hours

_CODES = re.compile(
    r"[\x02\x0f\x11\x16\x1d-\x1f]|\x03(?:[0-9]{1,2}(?:,[0-9]{1,2})?)?|\x04(?:[0-9A-Fa-f]{6})?"
    r"|\x1b\[[0-9;]*[mK]"
)
_EPOCH = re.compile(r"\[?(1\d{9})(?:\.\d+)?\]?(?=\s)", re.ASCII)
_TEXTUAL_STAMP = re.compile(r"\[[-\d]{10}T[:\d]{8}[-+]\d{4}\] ")
_SESSION_RULE = re.compile(r"[-—–_ ]{3,}(?:Begin|End) Session[-—–_ ]{3,}|[-—–_]{9,}")
_LINE = re.compile(
    r"(?:[\[(]?(?:"
    r"(?:[^\s\d\[]\S{0,60} )??(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
    r"|(?:[^\s\d<*=]{3,6}|[ \d]?\d[月월]) [ \d]?\d)(?:[ \xa0T,]+|[_-])\[?"
    r")??((?:[01]?\d|2[0-3]):[0-5]\d)(:[0-5]\d)?(?:\.\d+)?"
    r"(?: ?([AaPp])[Mm]\b)?(Z|[-+]\d\d:?\d\d| UTC)?[\])]?"
    # Some loggers put a sign or the channel between the stamp and the nick or marker.
    r"(?:(?::| [-–|]| [#&]\S{1,60})(?= +(?:<|\*|-[-!>]|===)))?)?"
    r"(?:(?:[ \xa0]*|\t(?=<[^>\t]{1,64}> ))<[ ~&@%+]?([^>\t]{1,64})>(?::(?= ))?)?(.*)",
    re.ASCII,
)
_UNSTAMPED = re.compile(r"(?:\S+ \d{4}-\d\d-\d\d )?===(?: |$)(.*)")
_MARKER = re.compile(
    r"--- (?:Log (?:opened|closed)|Day changed)|Session (?:Start|Time|Close|Ident):"
    r"|\*{4} [^\W\d].* \d{4}$|\*{4} (?:BEGIN|ENDING) LOGGING|# (?:Start|Stop) logging at"
    r"|# Log (?:started|closed): "
)
_SYSTEM = re.compile(r"\s*(?:-!-|\*\*\*|===|-->|<--|<->|---?|=!=|[<>]{3}|@|[←→⇐⇒↔])(?:\s|$)")
_SYMBOLS = re.compile(r"[\u2190-\u2bff]+")
_NOTICE = re.compile(r"\s*-([^\s:(/]{1,64}?)(?:[:(/]\S{0,200})?-(?:\s|$)")
_ELSEWHERE = re.compile(r" +\(([^\s/]{1,64})/[#&]\S+\)(?: |$)")
_COLON = re.compile(r" +(?!(?:DEBUG|INFO|WARN(?:ING)?|ERROR):)[~&@%+]?([^\s:]{1,64}):(?: |$)")
_OTHER_NICK = re.compile(r" +\(?[~&@%+]?([^\W\d][^\s()<>|]{0,31})(?:\)|>| \|) ")
# Where a logger marks events and actions alike, only the wording tells them apart.
_EVENT = re.compile(
    r"\S+ +(?:[\[(]\S*@\S*[\])] +(?:has (?:joined|left|quit)|Quit|invites)"
    r"|has (?:joined|left) [#&]|has (?:quit|left)(?: IRC)?(?: *[\[(]|$)|Quit \("
    r"|is now known as \S+$|(?:entered|left) the room(?:\.$| \()|was kicked (?:by|off|from) "
    r"|has kicked \S+ from [#&]|sets (?:mode|(?:quiet|ban|exempt|channel \w+) (?:on|to))\b"
    r"|(?:changes|(?:has )?changed the) topic (?:to|of)\b|removes (?:ban|quiet) on "
    r"|(?:gives|removes) (?:voice|channel (?:half-)?operator status) (?:to|from) )"
    r"|(?:Joins|Parts|Quits): |\S+ \([^\s@]+@\S+\) "  # In any language, only events show a host.
    r"|mode/|\.\.\[topic/|Topic (?:is '|for [#&]|set by|\([#&])|Set by \S+ on |Signoff[: ]"
    r"|Now talking (?:in|on) |You(?:'re| are) now known as|You (?:have left|were kicked)"
    r"|Disconnected(?:$| \()|Attempting to rejoin|Rejoined channel|Retrieving [#&]|Netsplit "
    r"|Channel [#&]\S+ (?:modes|created|url)|Users on [#&]|Loaded log from|Connect(?:ing|ed) to "
    r"|\S+ (?:joined|left) (?:the )?channel(?:$| [#&(])|\S+ left IRC\b|Mode is \+"
    r"|[#&]\S+ "
)
_STARS = ("*", "• ", "— ")
_FLAGS = {bot: Message("", "", bot=bot)[7:] for bot in (False, True)}
_OLD_SPACE = re.compile(r"\] (?!has |is |was |Quit)")
_ACTION, _EVENT_LINE = " *", " -"
"""These take the speaker's place in an open WeeChat message. No nick starts with a space."""


def count_matches(lines: Sequence[str]) -> int:
    """Count the lines that could only come from an IRC log."""
    count = 0
    for line in lines:
        line = _with_iso_stamp(without_codes(line[:400]))
        found = _LINE.match(line)
        assert found
        if found[2]:
            rest = found[7]
            columns = rest.startswith("\t") and "\t" in rest[1:40] and bool(found[1])
            marked = rest.lstrip().startswith(_STARS) or _SYSTEM.match(rest) or _NOTICE.match(rest)
            named = found[6] or _COLON.match(rest) or _OTHER_NICK.match(rest)
            count += bool(named or columns or marked or _is_event(rest))
        elif event := _UNSTAMPED.match(line):
            count += bool(_EVENT.match(event[1]))
        else:
            count += bool(_MARKER.match(line) or _is_bare_message(found))
    return count


def without_codes(text: str) -> str:
    """Drop IRC's and the terminal's codes for colour and emphasis."""
    return _CODES.sub("", text)


def _is_event(rest: str) -> bool:
    """Say whether what follows a stamp is an event that has no marker."""
    return bool(_EVENT.match(rest.strip()) or _SESSION_RULE.fullmatch(rest.strip()))


def _with_iso_stamp(line: str) -> str:
    """Rewrite a stamp of seconds since 1970."""
    found = _EPOCH.match(line)
    return from_epoch(found[1]) + line[found.end() :] if found else line


def _is_bare_message(found: re.Match[str]) -> bool:
    """Tell `<nick> text` from a tag of HTML or XML."""
    nick, rest = found[6], found[7]
    if not nick or re.search(r"[ /!?=]", nick) or f"</{nick}>" in rest:
        return False
    return rest.startswith((" ", "\t")) and bool(rest.strip())


class _Details(msgspec.Struct):
    """What a saved state keeps of the parser. These names are a stored format."""

    day: str | None
    last_clock: str
    past_noon: bool
    has_24_hours: bool
    day_as_written: str
    weechat_layout: bool
    unmarked_events: bool = False


@dataclass
class Parser(TextLog):
    """Reads every style at once, since they differ only in the stamp and the markers.

    Attributes:
        columns: Whether this is WeeChat's layout, where a line without a stamp continues a message.
        unmarked_events: Whether this is Textual's log, where any other stamped line is an event.
    """

    format = "irc"

    clock: IrcClock = field(default_factory=IrcClock)
    written_day: str = ""
    columns: bool = False
    unmarked_events: bool = False
    relays: Relays = field(default_factory=Relays)

    def __post_init__(self) -> None:
        self.clock.day = day_of(self.path)
        if (series := series_of(self.path)) and series[1].startswith("#"):
            self.channel = series[1]

    def parse(self, lines: Sequence[str]) -> list[Message]:
        """Return the messages that these lines complete."""
        text = "\n".join(lines)
        if any(code in text for code in "\x02\x03\x04\x0f\x11\x16\x1b\x1d\x1e\x1f"):
            lines = without_codes(text).split("\n")
        found: list[Message] = []
        match: Any = _LINE.match
        channel, make, tell = self.channel, tuple.__new__, self.clock.time
        for number, line in enumerate(lines, self.count):
            day, minute, second, half, zone, nick, rest = match(line).groups()
            if not minute and _EPOCH.match(line):
                day, minute, second, half, zone, nick, rest = match(_with_iso_stamp(line)).groups()
            time = None
            if self.columns and not (minute and rest.startswith("\t")):
                minute = nick = None
            elif minute and (half or zone or len(minute) < 5 or day):
                self.count = number
                time = self._time(day, minute, second or ":00", half, zone)
            elif minute:
                time = tell(minute + (second or ":00"))
            if time and nick:
                # The oldest Ubuntu logs put a space after every closing bracket.
                # irssi names the channel when its window is not the active one.
                if " " in nick or ":" in nick:
                    nick = nick.replace("] ", "]").partition(":#")[0].strip()
                fields = (nick, rest.strip(), str(number), time, channel, "message", None)
                found.append(make(Message, fields + _FLAGS[is_bot(nick)]))
            else:
                self.count = number
                found += self._stamped(line, time, rest) if time else self._unstamped(line)
        self.count = number + 1 if lines else self.count
        self.relays.observe(found)
        return found

    def _time(
        self, day: str | None, minute: str, second: str, half: str | None, zone: str | None
    ) -> str | None:
        if half:
            self.clock.full_day = True
            minute = f"{on_24_hours(int(minute[:-3]), afternoon=half in 'pP')}{minute[-3:]}"
        shown = minute.zfill(5) + second
        try:
            if day and day != self.written_day:
                if " " not in day:
                    self.clock.set_day(self.dates.read(day, self.count + 1))
                else:
                    self.clock.read_month_and_day(day)
                self.written_day = day
            if not day or " " in day:
                return self.clock.time(shown)
            time = f"{self.clock.day}T{shown}"
            return from_iso(time + zone.replace(" UTC", "Z")) if zone else time
        except (ValueError, OverflowError):
            return None

    def _stamped(self, line: str, time: str, rest: str) -> list[Message]:
        if rest.startswith("\t****  "):  # WeeChat's own note that the log begins or ends.
            return self._in_columns(time, "--", rest.strip("\t* "))
        if self.columns or (rest.startswith("\t") and "\t" in rest[1:]):
            return self._in_columns(time, *rest[1:].partition("\t")[::2])
        if _SYSTEM.match(rest):
            return [self._line_message("", rest.strip().lstrip("-!*=<>"), time, "system")]
        if rest.lstrip().startswith(_STARS):
            text = rest.lstrip()[1:].strip()
            if rest.startswith(" • ") and (found := _COLON.match(rest, 2)):
                return [self._line_message(found[1], rest[found.end() :], time, "action")]
            # Ubuntu and irssi indent an action, and have another marker for events.
            return [self._action_or_event(text, time, may_be_event=not rest.startswith("  "))]
        named = not self.unmarked_events and (
            _ELSEWHERE.match(rest) or _COLON.match(rest) or _OTHER_NICK.match(rest)
        )
        if not _SESSION_RULE.fullmatch(rest.strip()) and (
            found := _NOTICE.match(rest) or named or None
        ):
            return [self._line_message(found[1], rest[found.end() :], time)]
        if not rest.strip():
            return []
        # Only Textual rules off its sessions, or writes this stamp.
        self.unmarked_events |= bool(_SESSION_RULE.fullmatch(rest.strip()) and "Session" in rest)
        if self.unmarked_events or _TEXTUAL_STAMP.match(line) or _is_event(rest):
            return [self._line_message("", rest.strip("-—–_ "), time, "system")]
        self.add_line(line)
        return []

    def _in_columns(self, time: str, prefix: str, text: str) -> list[Message]:
        self.columns, prefix = True, prefix.strip()
        if not prefix and self.opened and self.opened[2] == time and not _MARKER.match(text):
            self.add_line(text)
            return []
        if prefix == "*":
            return self.open(_ACTION, time, text)
        if not prefix or _SYSTEM.match(prefix) or _SYMBOLS.fullmatch(prefix):
            return self.open(_EVENT_LINE, time, text)
        return self.open(prefix.strip("<>").lstrip("~&@%+") or prefix, time, text)

    def message(self, id_: str, speaker: str, time: str | None, text: str) -> Message:
        """Make a message of WeeChat's lines."""
        if speaker == _ACTION:
            return self._action_or_event(text, time, may_be_event=False)._replace(id=id_)
        if speaker == _EVENT_LINE:
            return Message("", text.strip(), id_, time, self.channel, "system")
        return Message(speaker, text.strip(), id_, time, self.channel, bot=is_bot(speaker))

    def _unstamped(self, line: str) -> list[Message]:
        if not self.columns:
            if found := _UNSTAMPED.match(line):
                return [self._action_or_event(found[1].strip(), None)]
            if _MARKER.match(line):
                self.clock.read_marker(line)
                self.written_day = ""
                return [self._line_message("", line.strip("-*# "), None, "system")]
            found = _LINE.match(line)
            if found and found[6] and not found[2]:
                return [self._line_message(found[6].strip(), found[7], None)]
            if _SYSTEM.match(line):
                return [self._line_message("", line.strip().lstrip("-!*=<>"), None, "system")]
            if line.lstrip().startswith(("* ", "*\t")):
                return [self._action_or_event(line.lstrip()[1:].strip(), None)]
        self.add_line(line)
        return []

    def _action_or_event(
        self, text: str, time: str | None, *, may_be_event: bool = True
    ) -> Message:
        if not text or (may_be_event and _EVENT.match(_OLD_SPACE.sub("]", text[:400]))):
            return self._line_message("", text, time, "system")
        actor, _, rest = text.partition(" ")
        if time is None and actor.endswith("]"):
            tail, _, rest = rest.partition(" ")  # The space that old logs put after a bracket.
            actor += tail
        return self._line_message(actor.lstrip("~&@%+") or actor, rest, time, "action")

    def _line_message(
        self, speaker: str, text: str, time: str | None, kind: Kind = "message"
    ) -> Message:
        bot = is_bot(speaker)
        return Message(speaker, text.strip(), str(self.count), time, self.channel, kind, bot=bot)

    def complete(self, fragment: ChannelFragment) -> None:
        """Name the people behind relay bots, and have the logs of one channel joined."""
        self.relays.unwrap(fragment)
        super().complete(fragment)
        fragment.key = series_of(self.path)

    def details(self) -> _Details:
        """Return what `follow --state` saves of this parser."""
        return _Details(
            day=self.clock.day,
            last_clock=self.clock.last,
            past_noon=self.clock.shifted,
            has_24_hours=self.clock.full_day,
            day_as_written=self.written_day,
            weechat_layout=self.columns,
            unmarked_events=self.unmarked_events,
        )

    def restore_details(self, details: dict[str, Any]) -> None:
        """Take back what `details` returned."""
        saved = msgspec.convert(details, _Details)
        self.clock = IrcClock(saved.day, saved.last_clock, saved.past_noon, saved.has_24_hours)
        self.written_day, self.columns = saved.day_as_written, saved.weechat_layout
        self.unmarked_events = saved.unmarked_events


FORMAT = LineFormat("irc", count_matches=count_matches, parser=Parser)
