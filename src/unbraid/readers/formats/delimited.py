"""CSV and TSV tables, as programs and spreadsheets save them."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

from unbraid.core.messages import Message
from unbraid.readers.context import ReadContext
from unbraid.readers.problems import excerpt
from unbraid.readers.tables.by_channel import add_by_channel, rows_for
from unbraid.readers.tables.columns import find_columns
from unbraid.readers.tables.rows import Layout, Rows
from unbraid.readers.tables.splitting import RowSplitter

_DELIMITERS = ",;\t|"
_TITLE_LINES = 30
# unbraid's own CSV has an apostrophe before whatever a spreadsheet would run as a formula.
_GUARDED = re.compile(r"'(?:\s*[=+\-@＝＋－＠]|\t)")


class Header(NamedTuple):
    """A table's column names, and the line that they are on, from 0."""

    line: int
    delimiter: str
    names: tuple[str, ...]
    known: frozenset[str]
    spaced: bool


def find_header(lines: Sequence[str], chosen: Mapping[str, str]) -> Header | None:
    """Return the early line with the most known column names; a title may come before it."""
    best, best_score = None, (False, 0, 0)
    for number, line in enumerate(islice(_filled(lines), _TITLE_LINES)):
        for delimiter in (each for each in _DELIMITERS if each in line[1]):
            text = line[1][:20_000].replace("\r", " ")
            cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
            names = tuple(cell.strip() for cell in cells)
            known = frozenset(find_columns(names, chosen))
            score = ({"speaker", "text"} <= known, len(known), len(names) * (not number))
            if score > best_score:
                spaced = text.count(delimiter) == text.count(f"{delimiter} ")
                best, best_score = Header(line[0], delimiter, names, known, spaced), score
        if best_score[0] and (best_score[1] > 2 or not number):
            break
    return best


def _filled(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Yield the lines that hold something, with their numbers."""
    return ((n, line) for n, line in enumerate(lines) if line.strip(f' "{_DELIMITERS}'))


def read(context: ReadContext, header: Header) -> None:
    """Read the rows below the header."""
    rows = rows_for(context)
    layout = rows.layout(header.names)
    rows.check()
    format = "tsv" if header.delimiter == "\t" else "csv"
    add_by_channel(
        context, format, rows, (found[0] for found in messages(context, header, rows, layout))
    )


def messages(
    context: ReadContext, header: Header, rows: Rows, layout: Layout
) -> Iterator[tuple[Message, list[str | None]]]:
    """Yield the message and the cells of each row that can be read."""
    width, names = len(header.names), list(header.names)
    text_at = layout.columns["text"]
    needed = max(text_at, layout.columns["speaker"]) + 1
    lines = islice(chain.from_iterable(context.lines()), header.line + 1, None)
    splitter = RowSplitter(
        header.delimiter,
        width,
        context.problems,
        spaced=header.spaced,
        time_at=layout.columns.get("time"),
        trusted=layout.own_output,
    )
    for where, cells in splitter.rows(lines, header.line + 2):
        if not "".join(cells).strip() or cells == names:
            continue
        if len(cells) > width and any(cells[width:]):
            if text_at != width - 1:
                rows.skip(where, f"this row has {len(cells)} cells, and the header {width}")
                continue
            cells[text_at:] = [header.delimiter.join(cells[text_at:])]  # Text left unquoted.
        elif len(cells) < needed:
            rows.skip(where, f"the row {excerpt(header.delimiter.join(cells))} has too few cells")
            continue
        if layout.own_output:
            cells = [cell[1:] if _GUARDED.match(cell) else cell for cell in cells]
        row = [*cells, *[None] * max(width + 1 - len(cells), 1)]
        if message := rows.of_row(row, layout, where):
            yield message, row
