"""Cutting a channel into sheets, and writing each so that no chat text can pass for its layout."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from unbraid.core.links import Links
from unbraid.core.messages import SPOKEN, Message
from unbraid.requests.whole_log import find_questions

CONTEXT = 40
"""How many earlier messages a sheet shows before those that it asks about."""

SHEET_SIZE = 100
LONGEST_TEXT = 600
_LONGEST_NAME = 60

# A server may read <|im_end|> or [INST] as the end of the user's turn, even inside a message.
_TAG = re.compile(r"<(?=\S)")
_MARK = re.compile(r"\[(?=\s*(?:(?:re|topic|request)\b|/?(?-i:[A-Z_]{4,})\]))", re.I)
_UNSEEN = ("Cc", "Cf", "Cs")


@dataclass(frozen=True)
class Sheet:
    """The messages of one request. The model knows each by its place here, its number.

    Attributes:
        messages: In the log's order.
        first: The number of the first message to label. Those before it are context.
    """

    messages: Sequence[Message]
    first: int

    @property
    def asked(self) -> range:
        """The numbers of the messages to label."""
        return range(self.first, len(self.messages))

    @cached_property
    def number_of(self) -> dict[str, int]:
        """Each message's number, by its id."""
        return {message.id: number for number, message in enumerate(self.messages)}

    def text(self, wanted: Sequence[int], topics: Mapping[str, str], requests: set[str]) -> str:
        """Return the sheet as it is sent.

        Args:
            wanted: The numbers whose labels are asked for.
            topics: The topic that earlier labels gave a message, by id.
            requests: The ids that earlier labels call requests.
        """
        lines, day = [], ""
        first_of: dict[str, int] = {}
        for number, message in enumerate(self.messages):
            date, _, clock = (message.time or "--:--").rpartition("T")
            if date and date != day:
                lines.append(f"-- {_inert(day := date, _LONGEST_NAME)} --")
            marks = []
            if message.reply_to is not None:
                marks.append(f"[re {self.number_of.get(message.reply_to, 'older')}]")
            if topic := message.export_thread or topics.get(message.id):
                marks.append(f"[topic {first_of.setdefault(topic, number)}]")
            marks += ["[request]"] * (message.id in requests)
            speaker, text = shown(message, LONGEST_TEXT)
            lines.append(" ".join([str(number), _inert(clock[:5], 5), speaker, *marks, text]))
        return "\n".join([*lines, "", f"Label messages {_ranges(wanted)}."])


def shown(message: Message, longest: int) -> tuple[str, str]:
    """Return a message's speaker, in angle brackets, and its text, as any prompt has them."""
    speaker = _inert(message.speaker, _LONGEST_NAME).replace(">", "›")
    return f"<{speaker}>", _inert(message.text, longest) or "[attachment]"


def _inert(text: str, longest: int) -> str:
    """Return text on one line, with nothing in it that looks like a mark, a speaker or a tag."""
    line = " ⏎ ".join(filter(str.strip, text.splitlines())).replace("\t", " ").strip()
    line = line if len(line) <= longest else f"{line[:longest]}…"
    if not line.isprintable():
        line = "".join(each for each in line if unicodedata.category(each) not in _UNSEEN)
    return _MARK.sub("(", _TAG.sub("‹", line))


def _ranges(numbers: Sequence[int]) -> str:
    """Write numbers as in "3 to 7, 9"."""
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0]))
    return ", ".join(f"{run[0]} to {run[-1]}" if run[1:] else str(run[0]) for run in runs)


def chosen_indexes(links: Links, *, only_waiting: bool) -> list[int]:
    """Return the indexes of the messages to label: all that are spoken, or those of some topics."""
    messages = links.channel.messages
    chosen = np.fromiter((each.kind in SPOKEN for each in messages), np.bool_, len(links))
    if only_waiting:
        waiting = {question.id for question in find_questions([links]) if question.is_open}
        asking = [index for index, message in enumerate(messages) if message.id in waiting]
        chosen &= np.isin(links.topics, links.topics[asking])
    return np.flatnonzero(chosen).tolist()


def cut(messages: Sequence[Message], chosen: Sequence[int], size: int) -> Iterator[Sheet]:
    """Yield sheets that ask about `size` of the chosen messages each, and show no others."""
    index_of: dict[str | None, int] = {}
    for start in range(0, len(chosen), size):
        asked = chosen[start : start + size]
        own = [messages[index] for index in asked]
        # What the export's marks point at is shown too, however long ago it was written.
        targets = (mark for each in own for mark in (each.reply_to, each.export_thread))
        context = {index_of[target] for target in targets if target in index_of}
        context.update(chosen[max(start - CONTEXT, 0) : start])
        index_of.update(zip((message.id for message in own), asked, strict=True))
        yield Sheet([*(messages[index] for index in sorted(context)), *own], len(context))
