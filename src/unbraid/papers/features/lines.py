"""A message as a line of an IRC log, which is how the papers' models read any chat."""

import re

from unbraid.core.messages import SPOKEN, Message

_ADDRESS = re.compile(r"^[^\s:,]+(?=[:,]\s)")
_WORD = re.compile(r"<user>|\w+(?:'\w+)?|[^\w\s]")
_DIGIT = re.compile(r"\d")


def line_of(message: Message) -> str:
    """Return the line without its time stamp."""
    if message.kind not in SPOKEN:
        return f"=== {message.text}"
    if message.kind == "action":
        return f"* {message.speaker} {message.text}"
    return f"<{message.speaker}> {message.text}"


def words_of(message: Message) -> list[str]:
    """Split a message into lower-case words, with digits as 0 and a leading name as <user>."""
    return _WORD.findall(_DIGIT.sub("0", _ADDRESS.sub("<user>", message.text.lower())))


def clock_of(message: Message) -> str:
    """Return `HH:MM`, or nothing if the message has no time of day."""
    clock = (message.time or "").rpartition("T")[2][:5]
    return clock if clock[:2].isdecimal() and clock[2:3] == ":" else ""
