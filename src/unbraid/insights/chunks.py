"""Threads as documents of bounded size, for search indexes and language models."""

from collections.abc import Iterator, Sequence
from typing import Any

from unbraid.core.errors import UnbraidError
from unbraid.core.links import Links
from unbraid.core.messages import SPOKEN
from unbraid.core.records import Record, Thread

MAX_CHARS = 2000
"""The default cap on a chunk: about 500 tokens of English, which most embedding models take."""

SMALLEST = 40
"""The lowest cap that leaves room for an opening and a reply."""

_Part = list[tuple[Record, str]]


def make_chunks(channels: Sequence[Links], max_chars: int) -> Iterator[dict[str, Any]]:
    """Return the documents of every thread in which somebody speaks."""
    if max_chars < SMALLEST:
        raise UnbraidError(f"max_chars is {max_chars}; it must be {SMALLEST} or more.")
    return (
        document
        for links in channels
        for thread in links.conversations("thread")
        for document in _documents(thread, max_chars)
    )


def _documents(thread: Thread, cap: int) -> Iterator[dict[str, Any]]:
    parts = list(_parts([record for record in thread if record.kind in SPOKEN], cap))
    for number, part in enumerate(parts, 1):
        records = [record for record, _ in part]
        # The repeated opening does not count toward the stretch of time that a part covers.
        times = [record.time for record in records[number > 1 :] if record.time]
        yield {
            "text": "\n".join(line for _, line in part),
            "metadata": {
                "channel": thread.channel,
                "thread": thread.id,
                "part": number,
                "parts": len(parts),
                "ids": list(dict.fromkeys(record.id for record in records)),
                "people": list(dict.fromkeys(record.speaker for record in records)),
                "start": times[0] if times else None,
                "end": times[-1] if times else None,
                "url": records[number > 1].url,
            },
        }


def _parts(records: Sequence[Record], cap: int) -> Iterator[_Part]:
    """Yield runs of lines. A message is cut only if no part could hold it."""
    opening = _line(records[0])
    least = min(len(opening), cap // 4)
    part: _Part = []
    room = cap
    for record in records:
        line = _line(record)
        while line:
            if part and len(line) > room:
                yield part
                repeat = _shortened(opening, max(least, cap - len(line) - 1))
                part, room = [(records[0], repeat)], cap - len(repeat) - 1
            piece, line = _cut(line, room)
            part.append((record, piece))
            room -= len(piece) + 1
            if line:
                line, room = f"{record.speaker[: cap // 8]}: …{line}", 0
    yield part


def _line(record: Record) -> str:
    if record.kind == "action":
        return f"* {record.speaker} {record.text}"
    return f"{record.speaker}: {record.text}"


def _cut(line: str, room: int) -> tuple[str, str]:
    """Return as much as fits, ending between words if that wastes little, and the rest."""
    if len(line) <= room:
        return line, ""
    at = max(line.rfind(space, room // 2, room + 1) for space in " \n")
    return (line[:at], line[at + 1 :]) if at > 0 else (line[:room], line[room:])


def _shortened(line: str, room: int) -> str:
    return line if len(line) <= room else _cut(line, room - 1)[0] + "…"
