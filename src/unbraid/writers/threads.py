"""Threads one after another as plain text, coloured and wrapped on a terminal."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, cycle
from typing import BinaryIO

from unbraid.core.conversations import conversations
from unbraid.core.links import Links
from unbraid.core.records import Record, Thread
from unbraid.writers.display import clock, facts_of, is_doubtful, many_lines, one_line
from unbraid.writers.screen import BOLD, DIM, Screen

# The terminal's own palette, so that each colour suits its background.
_COLOURS = ("36", "33", "35", "32", "34", "31")
_WIDEST_NAME = 16


def write(channels: Sequence[Links], file: BinaryIO) -> None:
    """Write each topic in turn, leaving out system lines that nobody answered.

    Topics are numbered from 1 in each channel, as in the page, since an id says little to a reader.
    """
    screen = Screen.of(file)
    for links in channels:
        if len(channels) > 1:
            title = screen.paint(f"== {one_line(links.channel.name)} ==", BOLD)
            file.write(f"{title}\n\n".encode())
        for number, thread, colour in zip(count(1), conversations(links), cycle(_COLOURS)):
            lines = [
                _heading(thread, f"{links.unit.title()} {number}", screen, colour),
                *_messages(thread, screen, colour),
            ]
            file.write(("\n".join(lines) + "\n\n").encode())


def write_log(records: Iterable[Record], file: BinaryIO) -> None:
    """Write a short log as it was before it was split, in the same layout."""
    file.write(("\n".join(_messages(list(records), Screen.of(file), "")) + "\n\n").encode())


def _heading(thread: Thread, name: str, screen: Screen, colour: str) -> str:
    title = screen.paint(name, f"{BOLD};{colour}")
    return title + screen.paint("".join(f" · {fact}" for fact in facts_of(thread)), DIM)


def _messages(records: Thread | list[Record], screen: Screen, colour: str) -> Iterator[str]:
    """Yield lines of text. With no colour there is no thread, so no margin is drawn."""
    name_width = min(_WIDEST_NAME, max(len(record.speaker) for record in records))
    bar = screen.paint("│", colour) if colour else " "
    doubtful_bar = screen.paint("?", colour) if colour else " "
    for record in records:
        time = clock(record.time) + " " if record.time else ""
        name = one_line(record.speaker).ljust(name_width)
        indent = len(time) + name_width + 2
        text = record.text if record.kind == "message" else f"* {record.text}"
        style = DIM if record.kind in ("system", "reaction") else ""
        room = screen.width and max(20, screen.width - len(time) - len(name) - 4)
        first, *rest = (screen.paint(part, style) for part in _wrapped(text, room))
        yield (
            f"{doubtful_bar if is_doubtful(record) else bar} "
            f"{screen.paint(time, DIM)}{screen.paint(name, colour)}  {first}"
        )
        yield from (f"{bar} {' ' * indent}{part}" for part in rest)


def _wrapped(text: str, width: int | None) -> Iterator[str]:
    for line in many_lines(text).expandtabs(4).split("\n"):
        if width is None or len(line) <= width:
            yield line
        else:
            # A link stays in one piece, so that it can be clicked.
            yield from textwrap.wrap(
                line, width, break_long_words=False, break_on_hyphens=False
            ) or [""]
