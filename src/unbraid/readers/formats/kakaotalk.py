"""KakaoTalk's chat export, from Windows, Android and iOS."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import msgspec

from unbraid.core.messages import Message
from unbraid.readers.formats.local_stamps import LocallyStampedLog, is_stamp
from unbraid.readers.formats.text_base import LineFormat
from unbraid.readers.times.written import read_stamp

_CLOCK = r"(?:[^\W\d]{2} ?)?\d\d?:\d\d(?:\s?[AaPp]\.?[Mm]\.?)?"
_WINDOWS = re.compile(rf"\[(.{{1,100}}?)\] \[({_CLOCK})\](?: |$)(.*)")
_PHONE = re.compile(
    rf"({_CLOCK}, [^:]{{4,20}}?\d{{4}}(?=, |$)|[^\[:]{{0,34}}?{_CLOCK})(?:, (.*)|: (.*)|\s*$)"
)
_RULED_DAY = re.compile(r"-{5,} ?([^-].{6,50}?) ?-{5,}\s*")
_WRITTEN_DAY = re.compile(
    r"\d{4}[년年] ?\d\d?[월月] ?\d\d?[일日] ?\S{3}\s*|[A-Z][a-z]+day,? [\w ,]{5,20} \d{4}\s*"
)
_SAVED_ON = re.compile(r"(?:저장한 날짜|Date Saved|保存(?:した)?日[時付]) ?:")
_TITLE = re.compile(
    r"(.+?)(?: \d+)? (?:(?:님과 )?카카오톡 대화|(?:with )?KakaoTalk Chats|と?のカカオトーク.*)\s*"
    r"|(?:KakaoTalk Chats|Talk) with (.+)|.*\.txt\s*"
)
# On Windows a notice has no stamp, so only its wording tells it from a later line of a message.
NOTICE = re.compile(
    r".{1,300}님[이을] (?:들어왔습니다|나갔습니다|초대(?:했|하였)습니다|내보냈습니다"
    r"|부?방장이 되었습니다)\..*"
    r"|(?:채팅방 )?관리자가 메시지를 가렸습니다\.|메시지가 삭제되었습니다\."
    r"|방장이 .{1,200} 변경되었습니다\."
    r"|.{1,100} (?:joined|left|has been removed from) this chatroom\..*"
    r"|(?:This|The) message (?:has been|was) (?:deleted|hidden by the chatroom managers)\."
)
_INVITED = re.compile(r"(.{1,100}?) invited .{1,2000}\.")


def count_matches(lines: Sequence[str]) -> int:
    """Count every line below KakaoTalk's heading, and else the lines that start a message."""
    if any(_SAVED_ON.match(line) for line in lines[:2]):
        return len(lines)
    phone = sum(
        bool(" : " in line and (found := _PHONE.match(line)) and found[2] and is_stamp(found[1]))
        for line in lines
    )
    return max(phone, sum(bool(_WINDOWS.match(line)) for line in lines))


class _Memory(msgspec.Struct):
    """What a saved state keeps of the parser. These names are a stored format."""

    stamp_shape: str = ""
    day: str = ""
    from_windows: bool = False
    names: set[str] = msgspec.field(default_factory=set)


@dataclass
class Parser(LocallyStampedLog):
    """Reads one chat. The first message fixes the style, so a pasted line of the other is text."""

    format = "kakaotalk"

    memory: _Memory = field(default_factory=_Memory)

    def parse_line(self, line: str) -> list[Message]:
        """Return the messages that one line completes."""
        memory = self.memory
        if not (memory.day or memory.names or self.opened) and self._is_heading(line):
            return []
        if self._read_day(line):
            return self.finish()
        if not memory.stamp_shape and (found := _WINDOWS.match(line)):
            memory.from_windows = True
            if time := self._on_this_day(found[2]):
                memory.names.add(found[1])
                return self.open(found[1], time, found[3])
        elif not memory.from_windows and (found := _PHONE.match(line)):
            name, colon, text = f"{found[2] or ''} ".partition(" : ")
            time = self.time_in_style(found[1])
            if not time and colon and not memory.stamp_shape:
                time = self._on_this_day(found[1])
            if time and (found[2] or found[3]):
                self._drop_opening_of(time[:10])
                if not colon:
                    return self.open("", time, found[2] or found[3])
                memory.names.add(name)
                return self.open(name, time, text[:-1])
            if time and not self.opened:
                return []
        if self._is_notice(line):
            return self.open("", None, line)
        self.add_line(line)
        return []

    def _is_heading(self, line: str) -> bool:
        if title := _TITLE.fullmatch(line[:300]):
            self.channel = (title[1] or title[2] or self.channel).strip()
        return bool(title or _SAVED_ON.match(line))

    def _read_day(self, line: str) -> bool:
        """Take the date from the line that opens a day, and say whether this is one."""
        ruled = None if self.memory.stamp_shape else _RULED_DAY.fullmatch(line)
        is_needed = self.after_gap and not (self.memory.from_windows or self.memory.stamp_shape)
        written = (is_needed or not self.opened) and _WRITTEN_DAY.fullmatch(line)
        if not (ruled or written):
            return False
        try:
            day = read_stamp(ruled[1] if ruled else line, self.dates, self.count + 1).day
        except ValueError:
            return False
        self.memory.day = day or self.memory.day
        return bool(day)

    def _drop_opening_of(self, day: str) -> None:
        """Take the line that opens a day off the end of the message before it.

        People write such dates too, so only the next stamp shows which it was.
        """
        if not self.opened or (self.opened[2] or "").startswith(day):
            return
        at = max((at for at, line in enumerate(self.body) if line.strip()), default=0)
        last = self.body[at]
        if at and (_WRITTEN_DAY.fullmatch(last) or _PHONE.fullmatch(last)):
            with suppress(ValueError):
                if read_stamp(last, self.dates, self.count).day == day:
                    del self.body[at:]

    def _on_this_day(self, written: str) -> str | None:
        try:
            clock = read_stamp(written, self.dates, self.count + 1).clock
        except ValueError:
            return None
        return f"{self.memory.day}T{clock}" if self.memory.day else clock

    def _is_notice(self, line: str) -> bool:
        if invited := _INVITED.fullmatch(line):
            return not self.opened or not self.opened[1] or invited[1] in self.memory.names
        return bool(NOTICE.fullmatch(line.rstrip()))


FORMAT = LineFormat("kakaotalk", count_matches=count_matches, parser=Parser)
