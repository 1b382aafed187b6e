"""Questions as JSONL, as CSV, or as a table for a terminal."""

from collections.abc import Iterable
from typing import BinaryIO

from unbraid.insights.question import Question
from unbraid.writers.csv import write_rows
from unbraid.writers.display import clock, day, duration, one_line
from unbraid.writers.jsonl import write_objects
from unbraid.writers.screen import BOLD, DIM, Screen

FORMATS: dict[str, tuple[str, ...]] = {
    "jsonl": (".jsonl", ".ndjson"),
    "csv": (".csv",),
    "table": (".txt",),
}

_HEADINGS = ("Channel", "Asked", "Asker", "Status", "Wait", "Replies", "Answered by")
_WIDEST = 18
_NARROWEST_NAME = 6
_NARROWEST_QUESTION = 40
_STYLES = {"solved": "32", "answered": "", "unanswered": f"{BOLD};33", "too recent": DIM}


def write(questions: Iterable[Question], file: BinaryIO, *, to: str) -> None:
    """Write questions in one of `FORMATS`."""
    if to == "jsonl":
        write_objects(map(dict, questions), file)
    elif to == "csv":
        write_rows(questions, list(Question.__dataclass_fields__), file)
    else:
        _write_table(questions, file)


def _write_table(questions: Iterable[Question], file: BinaryIO) -> None:
    from rich.cells import cell_len, set_cell_size

    rows = [(_cells(each), one_line(each.text), one_line(each.url or "")) for each in questions]
    if not rows:
        return
    widths = {
        heading: min(_WIDEST, max(cell_len(each) for each in (heading, *column)))
        for heading in _HEADINGS
        if any(column := [cells[heading] for cells, _, _ in rows])
    }
    if len({cells["Channel"] for cells, _, _ in rows}) == 1:
        widths.pop("Channel", None)
    screen = Screen.of(file)
    _squeeze(widths, screen.width)
    indent = sum(width + 2 for width in widths.values())
    # Where the question has no room beside the other columns, it goes below them.
    below = screen.width is not None and screen.width - indent < _NARROWEST_QUESTION
    margin = "  " if below else " " * indent
    room = screen.width and max(1, screen.width - len(margin))

    def cut(text: str, width: int | None) -> str:
        fits = width is None or cell_len(text) <= width
        return text if fits else set_cell_size(text, (width or 1) - 1) + "…"

    def padded(cells: dict[str, str], name: str) -> str:
        text = set_cell_size(cut(cells[name], widths[name]), widths[name] + 2)
        return screen.paint(text, _STYLES.get(cells[name], "")) if name == "Status" else text

    headings = "".join(cut(name, width).ljust(width + 2) for name, width in widths.items())
    title = headings.rstrip() if below else f"{headings}Question"
    file.write(f"{screen.paint(title, BOLD)}\n".encode())
    for cells, text, url in rows:
        facts = "".join(padded(cells, name) for name in widths)
        lines = [facts.rstrip(), margin + cut(text, room)] if below else [facts + cut(text, room)]
        if url:
            lines.append(margin + screen.paint(url, DIM))
        file.write(("\n".join(lines) + "\n").encode())


def _squeeze(widths: dict[str, int], room: int | None) -> None:
    """Narrow the columns of names until the row fits, or they can give no more."""
    names = [name for name in ("Channel", "Asker", "Answered by") if name in widths]
    while room and names and sum(width + 2 for width in widths.values()) > room:
        widest = max(names, key=widths.__getitem__)
        if widths[widest] <= _NARROWEST_NAME:
            return
        widths[widest] -= 1


def _cells(question: Question) -> dict[str, str]:
    wait = question.wait_seconds
    cells = (
        question.channel,
        f"{day(question.time)} {clock(question.time)}".strip(),
        question.asker,
        _status(question),
        "" if wait is None else duration(wait),
        str(len(question.replies)),
        ", ".join(question.answered_by),
    )
    return dict(zip(_HEADINGS, map(one_line, cells), strict=True))


def _status(question: Question) -> str:
    if question.solved:
        return "solved"
    if question.answered:
        return "answered"
    return "too recent" if question.too_recent else "unanswered"
