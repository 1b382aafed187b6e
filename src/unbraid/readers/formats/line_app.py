"""The LINE app's chat history, from a phone or from the Windows program, in any language."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

import msgspec

from unbraid.core.messages import Message
from unbraid.readers.channels.fragment import ChannelFragment
from unbraid.readers.formats.text_base import LineFormat, TextLog
from unbraid.readers.times.date_order import Dates
from unbraid.readers.times.written import read_stamp, shape_of

_CLOCK = r"((?:[^\W\d]{2}\s?)?\d\d?[:.]\d\d(?:\s?[AaPp]\.?\s?[Mm]\.?| น\.)?)"
_TABBED = re.compile(rf"{_CLOCK}\t(?:([^\t]*)\t)?(.*)")
_SPACED = re.compile(rf"{_CLOCK} (\S+)(?: (.*))?")
_DATE_LINE = re.compile(r"[^\d\t:]{0,24}\d[^\t:]{4,22}\d[^\d\t:]{0,16}")
_WEEKDAY = re.compile(
    r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|曜日|星期|요일|วัน|[(（][^()]{1,4}[)）]"
    r"|^[MTWFS][a-z]{2},|Senin|Selasa|Rabu|Kamis|Jumat|Sabtu|Minggu"
)
_TITLE = re.compile(
    r"(?:\[LINE\] ?|(?=Chat history ))(?:Chat (?:history )?(?:with|in) |[與与] ?|ประวัติ\S+ ?)?"
    r"(.*?)(?:と?のトーク(?:履歴)?|的聊天.{0,2}|(?:님과의)? 대화)?\s*"
)
_SAVED_ON = re.compile(r"[^\d:：]{2,30}[:：].*\d{4}.*")
# These end a notice, where it stands in the place of a name or a text.
_NOTICE = re.compile(
    r"(?:unsent a message|(?:joined|left) the (?:group|chat)|(?:to|from) the group"
    r"|が(?:グループ[にを])?(?:参加|退会|退出)しました|をグループ(?:に招待|に追加|から削除)しました"
    r"|送信を取り消しました|已收回訊息|已?(?:加入|退出|離開)(?:群組|聊天)|ยกเลิกข้อความ)[.。]?$"
)
_LONGEST_QUOTED = 2000
"""Lines after which a quote that has not been closed is taken for a typed one."""
_MOST_WORDS_IN_NAME = 4


def count_matches(lines: Sequence[str]) -> int:
    """Count every line below LINE's title, and else the lines of the days that have messages."""
    if lines and lines[0].startswith("[LINE]"):
        return len(lines)
    dated = next((at for at, line in enumerate(lines[:4]) if _day(line, Dates(), 0)), None)
    if dated is None:
        return 0
    tabbed = sum(bool((found := _TABBED.match(line)) and found[2]) for line in lines)
    if tabbed or not _WEEKDAY.search(lines[dated]):
        return tabbed and tabbed + dated + 1
    spaced = sum(bool((f := _SPACED.match(line)) and f[2][-1] not in ":>-*") for line in lines)
    return spaced and spaced + dated + 1


def _day(line: str, dates: Dates, where: int) -> str:
    """Return the date, if the line holds nothing but a date and a weekday."""
    if not _DATE_LINE.fullmatch(line) or len(line.split()) > 6:
        return ""
    try:
        day, clock, _, _ = read_stamp(line, dates, where)
    except ValueError:
        return ""
    return "" if clock else day


class _Memory(msgspec.Struct):
    """What a saved state keeps of the parser. These names are a stored format."""

    day: str = ""
    date_shape: str = ""
    separator: str = ""
    in_quotes: bool = False


@dataclass
class Parser(TextLog):
    """Reads one chat. A message of several lines is in quotes, and may hold anything."""

    format = "line"

    memory: _Memory = field(default_factory=_Memory)

    def parse_line(self, line: str) -> list[Message]:
        """Return the messages that one line completes."""
        memory = self.memory
        if memory.in_quotes:
            bare = line.replace('""', "")
            closes = bare.count('"') == 1 and bare.endswith('"')
            if closes or ('"' not in bare and len(self.body) < _LONGEST_QUOTED):
                memory.in_quotes = not closes
                self.add_line(line)
                return []
            return self._read_again_unquoted() + self.parse_line(line)
        if start := self.start(line):
            done = self.open(*start)
            text = start[2]
            memory.in_quotes = text[:1] == '"' and '"' not in text[1:].replace('""', "")
            return done
        if not memory.day and not self.opened and self._is_heading(line):
            return []
        may_be_date = memory.date_shape in ("", shape_of(line[:70]))
        if (
            may_be_date
            and (self.after_gap or _WEEKDAY.search(line[:70]))
            and (day := _day(line, self.dates, self.count + 1))
        ):
            memory.day, memory.date_shape = day, shape_of(line)
            return self.finish()
        self.add_line(line)
        return []

    def _is_heading(self, line: str) -> bool:
        if title := _TITLE.fullmatch(line[:300]):
            self.channel = title[1].strip('"“”「」 ') or self.channel
        return bool(title or _SAVED_ON.fullmatch(line[:300]))

    def _read_again_unquoted(self) -> list[Message]:
        """Take the opening quote for a typed one, and read the lines after it as usual."""
        assert self.opened
        self.memory.in_quotes = False
        later, self.body, self.count = self.body[1:], self.body[:1], self.opened[0] + 1
        return self.parse(later)

    def start(self, line: str) -> tuple[str, str | None, str] | None:
        """Return the speaker, time and text, if this line starts a message."""
        separator = self.memory.separator
        found = _TABBED.match(line) if separator != " " else None
        if not found and separator != "\t" and self.memory.day:
            found = _SPACED.match(line)
        if not found:
            return None
        try:
            clock = read_stamp(found[1].replace(".", ":", 1), self.dates, self.count + 1).clock
        except ValueError:
            return None
        self.memory.separator = line[found.end(1)]
        time = f"{self.memory.day}T{clock}" if self.memory.day else clock
        if not found[3] or self.memory.separator == " ":
            rest = line[found.end(1) :].strip()
            if _NOTICE.search(rest[-60:]):
                return "", time, rest
        elif found[2] and found[3].startswith(found[2]) and _NOTICE.search(found[3][-60:]):
            return "", time, found[3]
        return (found[2] or "").strip(), time, found[3] or ""

    def finish(self) -> list[Message]:
        """Return the open message, and any that an unclosed quote has held back."""
        done = []
        while self.memory.in_quotes:
            done += self._read_again_unquoted()
        return done + super().finish()

    def message(self, id_: str, speaker: str, time: str | None, text: str) -> Message:
        """Make a message of all its lines, without the quotes round them."""
        text = text.strip()
        if "\n" in text and text[0] == '"' == text[-1]:
            text = text[1:-1]
            if '"' not in text.replace('""', ""):
                text = text.replace('""', '"')
        return super().message(id_, speaker, time, text)

    def complete(self, fragment: ChannelFragment) -> None:
        """Work out the names that have spaces, where only spaces separate the fields."""
        super().complete(fragment)
        if self.memory.separator == " ":
            _join_names(fragment)
            self.problems.texts.append(
                f"{self.problems.name}: has only spaces between names and texts, so a name is "
                "taken to be the words that all of a speaker's messages start with. Export the "
                "chat from a phone to have the names exactly."
            )


def _join_names(fragment: ChannelFragment) -> None:
    shared: dict[str, list[str]] = {}
    counts: Counter[str] = Counter()
    for m in fragment.store:
        # A message is never empty, so its last word is no part of the name.
        words = m.text.partition("\n")[0].split(" ", _MOST_WORDS_IN_NAME - 1)[:-1]
        pairs = zip(shared.get(m.speaker, words), words, strict=False)
        shared[m.speaker] = [a for a, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]
        counts[m.speaker] += 1
    rests = {name: " ".join(words) for name, words in shared.items() if name and counts[name] > 1}

    def renamed(m: Message) -> Message:
        if not (rest := rests.get(m.speaker)):
            return m
        return m._replace(speaker=f"{m.speaker} {rest}", text=m.text[len(rest) :].strip())

    fragment.revise(renamed)


FORMAT = LineFormat("line", count_matches=count_matches, parser=Parser)
