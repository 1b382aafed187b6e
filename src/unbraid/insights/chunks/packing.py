"""Cutting one topic's messages into parts of bounded size."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from unbraid.core.messages import Message

_LONGEST_HEADER = 200
_SHORTEST_HEADER = 8
_REPEATED_SHARE = 0.25
"""Headers and repeated names add at most this share to a topic's own text."""


class Part(NamedTuple):
    """A chunk's text.

    Attributes:
        own: The positions of the messages that it holds, whole or in part.
        has_header: Whether its first line repeats the start of the opening message.
    """

    text: str
    own: list[int]
    has_header: bool


def line_of(message: Message) -> str:
    """Return a message as a chunk shows it."""
    if message.kind == "action":
        return f"* {message.speaker} {message.text}"
    return f"{message.speaker}: {message.text}"


def pack(messages: Sequence[Message], cap: int) -> Iterator[Part]:
    """Yield a topic's parts. No part depends on a later one, so a topic that grows keeps them."""
    opening = line_of(messages[0])
    header_room = min(len(opening), _LONGEST_HEADER, cap // 5)
    spare, last = 0.0, -1
    for number, pieces in enumerate(_runs(messages, cap, cap - header_room - 1)):
        own = [at for at, _ in pieces]
        text = "\n".join(piece for _, piece in pieces)
        spare += _REPEATED_SHARE * len(text)
        if own[0] == last and len(label := _label(messages[last], cap)) <= spare:
            text, spare = label + text, spare - len(label)
        room = min(header_room, cap - len(text) - 1, int(spare) - 1)
        if has_header := number > 0 and room >= min(_SHORTEST_HEADER, len(opening)):
            header = opening if len(opening) <= room else _cut(opening, room - 1)[0] + "…"
            text, spare = f"{header}\n{text}", spare - len(header) - 1
        yield Part(text, own, has_header)
        last = own[-1]


def _runs(messages: Sequence[Message], cap: int, later: int) -> Iterator[list[tuple[int, str]]]:
    """Yield runs of lines: the first of up to `cap` characters, and the others of up to `later`.

    A message is cut only if it is longer than the cap. One that fits in `cap` but not in `later`
    is a run of its own, which leaves less room for the header.
    """
    run: list[tuple[int, str]] = []
    room = cap
    for at, message in enumerate(messages):
        line = line_of(message)
        whole = len(line) <= cap
        if run and len(line) > room and (whole or room < cap // 2):
            yield run
            run, room = [], later
        while not whole and len(line) > room:
            piece, line = _cut(line, room)
            yield [*run, (at, piece)]
            run, room = [], later - len(_label(message, cap))
        if line:
            run.append((at, line))
            room -= len(line) + 1
        else:
            room = later
    if run:
        yield run


def _label(message: Message, cap: int) -> str:
    """Return what stands before the rest of a message that was cut."""
    return f"{message.speaker[: cap // 10]}: …"


def _cut(line: str, room: int) -> tuple[str, str]:
    """Return as much as fits, ending between words if that wastes little, and the rest."""
    at = max(line.rfind(space, room // 2, room + 1) for space in " \n")
    return (line[:at], line[at + 1 :]) if at > 0 else (line[:room], line[room:])
