"""WhatsApp's "Export chat", from Android and iOS, in any locale."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec

from unbraid.core.messages import Message
from unbraid.readers.formats.json_base import by_handle
from unbraid.readers.formats.text_base import LineFormat, TextLog
from unbraid.readers.tables.deletions import DELETIONS
from unbraid.readers.times.date_order import Dates
from unbraid.readers.times.half_days import hour_of_day
from unbraid.readers.times.written import read_day

_DIRECTION = "\u200e\u200f\u061c"
_INVISIBLE = re.compile(f"[{_DIRECTION}\u202a-\u202e\u2066-\u2069]")
_SEPARATOR = rf"[{_DIRECTION}]?[-/.年月년월] ?[{_DIRECTION}]?"
_WORDS = r"[^\d\[\]:<>\t-]{0,24}?"
_MONTH = r"[^\s\d.,:/\[\]-]{3,12}\.?"
_DATE = (
    rf"(?P<date>\d{{1,4}}{_SEPARATOR}\d\d?{_SEPARATOR}\d{{1,4}}"
    rf"|\d\d?\.?[ /-](?:de )?{_MONTH},?[ /-](?:de )?\d{{2,4}}|{_MONTH} \d\d?, \d{{4}})(?!\d)"
)
_CLOCK = (
    rf"(?P<before>{_WORDS})(?P<hour>\d\d?)(?:[:.]| h )(?P<minute>\d\d)(?:[:.](?P<second>\d\d))?"
    rf"(?P<after>{_WORDS})"
)
_LAYOUTS = {
    "ios": rf"\[[{_DIRECTION}]*STAMP\]\s(?:- )?(?!<[^ >]+> )",
    "android": r"STAMP\s[-–]\s",
    "old": r"STAMP(?<=[\dMm.]):\s(?!<[^ >]+> )",
}
_STYLES = {
    name + order: re.compile(rf"[{_DIRECTION}]*{layout.replace('STAMP', stamp)}(?P<rest>.*)")
    for name, layout in _LAYOUTS.items()
    for order, stamp in (("", _DATE + _CLOCK), (", time first", _CLOCK + _DATE))
}
_COLON = re.compile(":[ \xa0]")
# Some exports leave out the space after the name. This is no clock, link or smiley.
_BARE_COLON = re.compile(r"(?<=[^\d\s]):(?!//)|(?<=\d):(?!\d)")
_IRC_MARK = re.compile(
    r"(?:#\S+)?\s*(?:(?:< ?)?[^\s<>:]+>\s|\([^\W\d]\S*\) |(?:[@*]|\*\*\*|-!-|-->|<--) )"
)
_NICK = re.compile(r"\] <[^ >]+> ")
_DELETED_BY = re.compile(r"(?:This message was deleted by admin|As an admin, you deleted this) ")
_MENTION = re.compile("@\u2068~?\\s?([^\u2068\u2069]{1,80})\u2069")
_EDITED = re.compile(
    r"\s*(?:\u200e<[^<>\n]{1,60}>|<(?=[^<>\n]{1,60}>)[^<>\n]*"
    r"(?:edit[eaóo]|bearbeitet|modifi[céi]|bewerkt|düzenlen|изменено|編輯|编辑|編集|تعديل)[^<>\n]*>)\s*$",
    re.I,
)
# iOS starts these with the same mark as a notice, but a person sent them.
_SENT = re.compile(
    r"<[^<>]+>|omitted|weggelassen|omitid[oa]|ocultad[oa]|omis|absente?\b|omess[oa]|weggelaten"
    r"|отсутствует|dahil edilmedi|已?(?:省略|略去|忽略)|생략|لم يتم إدراج|https?://"
    r"|message was deleted|deleted this message|nachricht (?:wurde )?gelöscht|^poll:|^location:"
    r"|^@\u2068|^I\b",
    re.I,
)
# A notice on Android has no author, yet what it quotes may hold a colon.
_NOTICE = re.compile(
    r'["“„«][^"”“»]*$|\b(?:changed the (?:group|subject)|created (?:the )?group|changed this group)'
)
_IOS_NOTICE = re.compile(
    r"^(?:You|Your) (?:\w+ed|left|were|are now|security code)\b|^You're now|end-to-end"
    r"|^(?:Missed |Silenced )?(?:group )?(?:voice|video) call|^(?:Disappearing|This (?:group|chat))"
    r"|\b(?:added|removed|joined|left$|changed th(?:e|is|eir)|pinned a|created (?:this )?group)",
    re.I,
)
_ENCRYPTED = "Messages and calls are end-to-end encrypted"
_TITLE = re.compile(r"WhatsApp[ -]Chat (?:with|mit|met|-) |.* WhatsApp (?:con|com|avec) ")


def count_matches(lines: Sequence[str]) -> int:
    """Count the lines that start a WhatsApp message or notice."""
    best = max(([f for line in lines if (f := s.match(line))] for s in _STYLES.values()), key=len)
    # Any stamped line could be a notice, so those of an IRC log must not count.
    others = [f["rest"] for f in best if not _IRC_MARK.match(f["rest"])]
    of_irc = len(best) - len(others) + sum(bool(_NICK.search(line, 0, 100)) for line in lines)
    spoken = sum(":" in rest for rest in others)
    # With nobody speaking, a format that explains some lines is likelier than only notices.
    return 0 if spoken < of_irc else len(best) if spoken else min(len(best), 1)


class _Details(msgspec.Struct):
    """What a saved state keeps of the parser. These names are a stored format."""

    stamp_style: str
    group_name: str
    name_by_number: dict[str, str]
    day_as_written: str
    day: str


@dataclass
class Parser(TextLog):
    """Reads one chat, which may have been joined from the exports of several phones.

    Attributes:
        style: The layout of the latest message's stamp.
        group: The author of the notice that opens an iOS chat.
        days: The latest date as written, and in ISO form.
    """

    format = "whatsapp"

    style: str = ""
    group: str = ""
    numbers: dict[str, str] = field(default_factory=dict)
    days: list[str] = field(default_factory=lambda: ["", ""])

    def __post_init__(self) -> None:
        if self.channel == "_chat" and "whatsapp" in self.path.parent.name.lower():
            self.channel = self.path.parent.name.removesuffix(".zip")
        self.channel = _TITLE.sub("", self.channel, count=1) or self.channel

    def start(self, line: str) -> tuple[str, str | None, str] | None:
        """Return the speaker, time and text, if this line starts a message."""
        for style in [self.style] if self.style else _STYLES:
            if (found := _STYLES[style].match(line)) and (time := self._time(found, self.dates)):
                self.style = style
                return self._parts(line, found["rest"], time)
        if self.opened and (changed := self._changed_style(line)):
            self.style, self.days = changed, ["", ""]
            return self.start(line)
        return None

    def _changed_style(self, line: str) -> str | None:
        """Return the layout of a line from another phone's export, unless the line was pasted."""
        found = next((f for each in _STYLES.values() if (f := each.match(line))), None)
        if not (found and self.opened) or found.re is _STYLES[self.style]:
            return None
        if any(each.match(self.body[0]) for each in _STYLES.values()):
            return None
        days, self.days = self.days, ["", ""]
        time, self.days = self._time(found, Dates(self.dates.order)), days
        # What someone pastes was said before the message that holds it.
        if time and time >= (self.opened[2] or ""):
            return next(name for name, each in _STYLES.items() if each is found.re)
        if time and sum(bool(found.re.match(each)) for each in self.body[1:10]) == 1:
            text = "lines in the layout of another phone start here. They are older than the "
            text += "message before them, and so are read as pasted into it. If they are another "
            text += "export, save them as a file of their own."
            self.problems.note(self.count, text, "messages hold lines in another layout")
        return None

    def _parts(self, line: str, rest: str, time: str) -> tuple[str, str | None, str]:
        """Divide what follows a stamp into the speaker, who is empty for a notice, and the text."""
        on_ios, marked_line = "ios" in self.style, line[0] in _DIRECTION
        group, mark, notice = rest.partition(": \u200e")
        # The name of a group, under which iOS puts its notices, may hold a colon.
        may_be_group = self.count == 0 or _name(group) == self.group or _IOS_NOTICE.search(notice)
        if on_ios and mark and may_be_group and not (marked_line or _SENT.search(notice[:300])):
            return group, time, f"\u200e{notice}"
        speaker, *text = _COLON.split(f"{rest} ", maxsplit=1)
        if not text:
            speaker, *text = _BARE_COLON.split(speaker, maxsplit=1)
        may_quote = not on_ios or rest.startswith("\u200e")
        quoting = may_quote and _NOTICE.search(speaker[:200]) and _unpaired(speaker)
        if not text or quoting or len(speaker) > 100:
            return "", time, rest
        # iOS marks the whole line of an attachment, and only the text of a notice.
        return speaker, time, text[0][marked_line and text[0].startswith("\u200e") : -1]

    def _time(self, found: re.Match[str], dates: Dates) -> str | None:
        written, before, after = found.group("date", "before", "after")
        hour, minute, second = int(found["hour"]), int(found["minute"]), int(found["second"] or 0)
        if after or len(before) > 2 or before.strip(" ,"):
            hour = hour_of_day(hour, before, after)
        if hour > 24 or minute > 59 or second > 59:
            return None
        if written != self.days[0]:
            # The words beside the date can show its order.
            shown, american = _INVISIBLE.sub("", written), after[1:] in ("AM", "PM")
            try:
                day = read_day(f"{shown} {before}", dates, self.count + 1, twelve_hours=american)
            except ValueError:
                is_own = found.re is _STYLES.get(self.style)
                if is_own and (dates.fixed or _COLON.search(found["rest"][:100])):
                    text = f'"{shown}" is no date in the order {self.dates.order}, so the line is '
                    text += "read as part of the message before it. Check --date-order."
                    self.problems.note(self.count + 1, text, "dates are impossible")
                return None
            self.days = [written, day]
        return f"{self.days[1]}T{hour % 24:02}:{minute:02}:{second:02}"

    def message(self, id_: str, speaker: str, time: str | None, text: str) -> Message:
        """Make a message of all its lines."""
        if text.rstrip().endswith(">"):
            text = text[:-200] + _EDITED.sub("", text[-200:]) or text
        name = _name(speaker)
        if not speaker or ("ios" in self.style and self._is_notice(name, text, id_)):
            return Message(
                name, _INVISIBLE.sub("", text).strip(), id_, time, self.channel, "system"
            )
        if name == self.group and not text.startswith("\u200e"):
            self.group = ""  # A group never writes, so this name is a person's.
        mentions: tuple[str, ...] = ()
        if not text.isascii():
            mentions = tuple(dict.fromkeys(map(_name, _MENTION.findall(text))))
            text = _INVISIBLE.sub("", _MENTION.sub(r"@\1", text))
        if name.startswith("+"):
            self.numbers[re.sub(r"\D", "", name)] = name
        if "@" in text:  # Someone who is not a contact is mentioned by their number.
            mentions += tuple(by_handle(text, self.numbers))
        if text.strip() in DELETIONS or _DELETED_BY.match(text):
            return Message(name, text.strip(), id_, time, self.channel, "system")
        bot = name == "Meta AI"
        return Message(name, text.strip(), id_, time, self.channel, bot=bot, mentions=mentions)

    def _is_notice(self, name: str, text: str, id_: str) -> bool:
        """Tell a notice, which iOS puts under the group's or the actor's name, from marked text."""
        marked = text.startswith("\u200e") or (id_ == "0" and text.startswith(_ENCRYPTED))
        if not marked or _SENT.search(text[1:300]):
            return False
        if id_ == "0":
            self.group = name
        words = _name(text[:300])
        names_actor = re.search(rf"(?<![a-z]){re.escape(name.partition(' ')[0])}(?![a-z])", words)
        return bool(name == self.group or names_actor or _IOS_NOTICE.search(words))

    def details(self) -> _Details:
        """Return what `follow --state` saves of this parser."""
        return _Details(
            stamp_style=self.style,
            group_name=self.group,
            name_by_number=self.numbers,
            day_as_written=self.days[0],
            day=self.days[1],
        )

    def restore_details(self, details: dict[str, Any]) -> None:
        """Take back what `details` returned."""
        saved = msgspec.convert(details, _Details)
        self.style, self.group = saved.stamp_style, saved.group_name
        self.numbers, self.days = saved.name_by_number, [saved.day_as_written, saved.day]


def _unpaired(speaker: str) -> bool:
    """Tell a notice cut inside a quotation from a name with a nickname in quotes."""
    return len(re.findall('["“”„«»]', speaker)) % 2 == 1 or " group" in speaker


def _name(written: str) -> str:
    if written.isascii():
        return written.removeprefix("~ ").strip()
    name = re.sub(r"\s", " ", _INVISIBLE.sub("", written)).replace("\u2011", "-")
    return name.removeprefix("~ ").strip()


FORMAT = LineFormat("whatsapp", count_matches=count_matches, parser=Parser)
