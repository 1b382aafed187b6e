"""A message as a line of an IRC log, which is how the papers' models read any chat."""

from unbraid.core.messages import SPOKEN, Message


def line_of(message: Message) -> str:
    """Return the line without its time stamp."""
    if message.kind not in SPOKEN:
        return f"=== {message.text}"
    if message.kind == "action":
        return f"* {message.speaker} {message.text}"
    return f"<{message.speaker}> {message.text}"


def clock_of(message: Message) -> str:
    """Return `HH:MM`, or nothing if the message has no time of day."""
    clock = (message.time or "").rpartition("T")[2][:5]
    return clock if clock[:2].isdecimal() and clock[2:3] == ":" else ""
