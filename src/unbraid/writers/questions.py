"""Questions as JSONL, as CSV, or as a table for a terminal."""

import io
from collections.abc import Iterable, Sequence
from typing import BinaryIO

from unbraid.requests.figures import Figures
from unbraid.requests.question import Question
from unbraid.writers.csv import write_rows
from unbraid.writers.display import clock, counted, day, duration, one_line
from unbraid.writers.jsonl import write_objects
from unbraid.writers.screen import BOLD, DIM, Screen

FORMATS: dict[str, tuple[str, ...]] = {
    "jsonl": (".jsonl", ".ndjson"),
    "csv": (".csv",),
    "table": (".txt",),
}

_HEADINGS = ("Channel", "Asked", "Asker", "Status", "Sure", "Wait", "Replies", "Answered by")
_NAME_COLUMNS = ("Channel", "Asker", "Answered by")
_DROPPED_FIRST = ("Replies", "Sure", "Wait", "Answered by", "Asked")
_WIDEST_COLUMN = 18
_NARROWEST_NAME = 8
_GAP = 2
_NARROWEST_QUESTION = 40
_STYLES = {"solved": "green", "handled": "green", "unanswered": "bold yellow", "too recent": "dim"}


def write(questions: Iterable[Question], file: BinaryIO, *, to: str) -> None:
    """Write questions in one of `FORMATS`."""
    if to == "jsonl":
        write_objects(map(dict, questions), file)
    elif to == "csv":
        write_rows(questions, list(Question.__dataclass_fields__), file)
    else:
        _write_table(questions, file)


def summary_of(figures: Figures) -> str:
    """Return the line that says how many requests were answered, and how fast."""
    rate, wait = figures.answer_rate, figures.median_wait_seconds
    handled = f" and {figures.handled:,} handled" if figures.handled else ""
    facts = [
        rate is not None and f"{figures.answered:,} answered{handled} ({rate:.0%})",
        figures.solved_alone and f"{figures.solved_alone:,} solved by the asker",
        rate is not None and f"{figures.waiting - figures.too_recent:,} unanswered",
        figures.too_recent and f"{figures.too_recent:,} too recent to tell",
        wait is not None and f"median wait {duration(wait)}",
    ]
    details = ", ".join(str(fact) for fact in facts if fact)
    return counted(figures.requests, "question") + (details and f": {details}")


def _write_table(questions: Iterable[Question], file: BinaryIO) -> None:
    """Write a row of facts for each question, then its text, then its permalink.

    The text and the permalink are kept out of rich's table, since it cannot span a cell over
    several columns. They need the whole line on a narrow terminal.
    """
    from rich.cells import cell_len, set_cell_size

    rows = [(_cells(each), one_line(each.text), one_line(each.url or "")) for each in questions]
    if not rows:
        return
    screen = Screen.of(file)
    (title, *lines), indent = _lay_out([cells for cells, _, _ in rows], screen)
    below = screen.width is not None and screen.width - indent < _NARROWEST_QUESTION
    margin = "  " if below else " " * indent
    room = screen.width and max(1, screen.width - len(margin))

    title = title.rstrip() if below else title + screen.paint("Question", BOLD)
    file.write(f"{title}\n".encode())
    for facts, (_, text, url) in zip(lines, rows, strict=True):
        if room and cell_len(text) > room:
            text = set_cell_size(text, room - 1) + "…"
        parts = [facts.rstrip(), margin + text] if below else [facts + text]
        if url:
            parts.append(margin + screen.paint(url, DIM))
        file.write(("\n".join(parts) + "\n").encode())


def _lay_out(rows: Sequence[dict[str, str]], screen: Screen) -> tuple[list[str], int]:
    """Return a line for the headings and one for each row, and the width of those lines."""
    # Imported here so that the JSONL and CSV outputs do not wait for rich.
    from rich.console import Console
    from rich.segment import Segment, SegmentLines
    from rich.table import Table
    from rich.text import Text

    def cell(text: str, style: str = "") -> Text:
        # rich would read a plain string as markup, and a name may look like "[bold]".
        return Text(text, style, no_wrap=True, overflow="ellipsis")

    headings = _headings(rows, screen.width)
    table = Table(box=None, padding=(0, _GAP, 0, 0), header_style="bold")
    for heading in headings:
        # When the row is too wide, rich first narrows the columns that are allowed to wrap.
        fixed = heading not in _NAME_COLUMNS
        table.add_column(cell(heading), max_width=_WIDEST_COLUMN, no_wrap=fixed)
    for row in rows:
        styles = {"Status": _STYLES.get(row["Status"], "")}
        table.add_row(*(cell(row[heading], styles.get(heading, "")) for heading in headings))

    output = io.StringIO()
    console = Console(
        file=output,
        width=screen.width or len(headings) * (_WIDEST_COLUMN + _GAP),
        height=len(rows) + 1,
        color_system="standard" if screen.colour else None,
        force_jupyter=False,
        legacy_windows=False,
    )
    lines = console.render_lines(table, pad=False)
    console.print(SegmentLines(lines, new_lines=True))
    return output.getvalue().split("\n")[:-1], Segment.get_line_length(lines[0])


def _headings(rows: Sequence[dict[str, str]], width: int | None) -> list[str]:
    """Choose the columns that say something, less those that would crowd out the names."""
    from rich.cells import cell_len

    least_width = {}
    for heading in _HEADINGS:
        cells = {row[heading] for row in rows}
        if any(cells) and (heading != "Channel" or len(cells) > 1):
            cap = _NARROWEST_NAME if heading in _NAME_COLUMNS else _WIDEST_COLUMN
            least_width[heading] = min(cap, max(map(cell_len, (heading, *cells)))) + _GAP
    for heading in _DROPPED_FIRST:
        if width and sum(least_width.values()) > width:
            least_width.pop(heading, None)
    return list(least_width)


def _cells(question: Question) -> dict[str, str]:
    wait = question.wait_seconds
    cells = (
        question.channel,
        f"{day(question.time)} {clock(question.time)}".strip(),
        question.asker,
        _status(question),
        # The wording rules give no probability, only yes or no.
        f"{question.waiting:.0%}" if question.is_open and question.waiting < 1 else "",
        "" if wait is None else duration(wait),
        str(len(question.replies)),
        ", ".join(question.answered_by),
    )
    return dict(zip(_HEADINGS, map(one_line, cells), strict=True))


def _status(question: Question) -> str:
    if not question.is_open:
        return question.status
    return "too recent" if question.too_recent else "unanswered"
