"""How names, times and counts are shown to a person, the same in every format."""

from unbraid.core.records import Record, Thread
from unbraid.core.terminal import inert

DOUBTFUL = 0.5
"""A link less sure than this is shown as doubtful."""

REVIEW_CHOICES = 4
"""How many parents the page offers for a doubtful link, and so how many candidates it can use."""


def one_line(text: str) -> str:
    """Return text that is safe to print and stays on one line."""
    return text if text.isprintable() else inert(" ".join(text.split()))


def many_lines(text: str) -> str:
    """Return text that is safe to print, with its line breaks."""
    return text if text.isprintable() else inert(text.replace("\r\n", "\n"))


def counted(number: int, one: str, many: str | None = None) -> str:
    """Return "1 thread" or "2,000 threads"."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def clock(time: str | None) -> str:
    """Return the hour and minute of a record's time, or nothing."""
    return one_line(time.rpartition("T")[2][:5]) if time else ""


def day(time: str | None) -> str:
    """Return the date of a record's time, or nothing."""
    return one_line(time.rpartition("T")[0]) if time else ""


def duration(seconds: float) -> str:
    """Return a length of time in the one unit that suits it."""
    if not seconds:
        return "<1 min"  # Many logs keep only the minute.
    if seconds < 60:
        return f"{seconds:.0f} s"
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} min"
    if seconds < 48 * 3600:
        return f"{seconds / 3600:.0f} h"
    return f"{seconds / 86400:.0f} days"


def facts_of(thread: Thread) -> list[str]:
    """Return a thread's date, if it has one, and its size."""
    facts = [
        day(thread.messages[0].time),
        counted(len(thread), "message"),
        counted(len(thread.speakers), "person", "people"),
    ]
    return [fact for fact in facts if fact]


def is_doubtful(record: Record) -> bool:
    """Say whether a record is a reply that the model is not sure of."""
    return record.parent is not None and record.confidence < DOUBTFUL
