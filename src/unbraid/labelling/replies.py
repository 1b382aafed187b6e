"""Reading the label lines in a model's reply. Nothing in a reply is trusted."""

import re
from collections.abc import Collection
from typing import NamedTuple

_NUMBER = r"[0-9]{1,6}"
_LINE = re.compile(rf"({_NUMBER})[.:]? +({_NUMBER}|-)((?: +(?:T|Q|[AS]{_NUMBER}))*)", re.I)


class Line(NamedTuple):
    """What a model said of one message. Other messages are named by their number on the sheet."""

    parent: int | None
    new_topic: bool
    request: bool
    answers: int | None
    solves: int | None


def lines_in(reply: str, wanted: Collection[int], *, cut_short: bool) -> dict[int, Line]:
    """Return the sound lines for the wanted numbers.

    A line is left out if it breaks the grammar, points at itself or forward, or is contradicted
    by another line.

    Args:
        cut_short: Whether the server says that the reply was cut.
    """
    texts = reply.split("\n")
    found: dict[int, set[Line | None]] = {}
    for place, text in enumerate(texts, 1):
        if not (match := _LINE.fullmatch(" ".join(text.split()).strip("`"))):
            continue
        number = int(match[1])
        # "57 4" may be what is left of "57 45 Q". A reply that stops early was cut too.
        unfinished = place == len(texts) and (cut_short or max(wanted) not in (number, *found))
        if number in wanted and not unfinished:
            found.setdefault(number, set()).add(_line(number, match[2], match[3].upper().split()))
    return {n: line for n, lines in found.items() if len(lines) == 1 and (line := lines.pop())}


def _line(number: int, parent: str, fields: list[str]) -> Line | None:
    named = {field[0]: int(field[1:]) for field in fields if field[1:]}
    if parent != "-":
        named["parent"] = int(parent)
    repeated = len({field[0] for field in fields}) < len(fields)
    if repeated or any(target >= number for target in named.values()):
        return None
    return Line(named.get("parent"), "T" in fields, "Q" in fields, named.get("A"), named.get("S"))
