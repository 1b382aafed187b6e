"""Splitting the lines of a CSV or TSV file into rows and cells, whether or not it uses quoting."""

import csv
import re
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass

from unbraid.core.errors import InputError
from unbraid.readers.files.limits import LONGEST_RECORD, too_long
from unbraid.readers.problems import Problems

_LIMIT_LOCK = threading.Lock()
_NUMBER_OR_WORD = re.compile(r"(\d+)|[^\W\d]+")


@contextmanager
def _long_cells_allowed() -> Iterator[None]:
    """Raise the csv module's limit on a cell, which the whole process shares, and put it back."""
    with _LIMIT_LOCK:
        before = csv.field_size_limit(LONGEST_RECORD)
        try:
            yield
        finally:
            csv.field_size_limit(before)


@dataclass
class RowSplitter:
    """Splits rows so that a stray quote never swallows the rows after it.

    Attributes:
        width: How many columns the header has.
        spaced: Whether a space follows each delimiter.
        time_at: The position of the time column, if there is one.
        trusted: Whether the file's writer is known to quote correctly.
    """

    delimiter: str
    width: int
    problems: Problems
    _: KW_ONLY
    spaced: bool
    time_at: int | None
    trusted: bool

    def rows(self, lines: Iterable[str], where: int) -> Iterator[tuple[int, list[str]]]:
        """Yield each row with the number of its first line. `where` is that of the first row."""
        remaining, again, taken = iter(lines), deque[str](), list[str]()

        def supply() -> Iterator[str]:
            while (line := again.popleft() if again else next(remaining, None)) is not None:
                taken.append(line)
                yield line.replace("\r", "\n" if '"' in line else " ") + "\n"

        def reader() -> Iterator[list[str]]:
            again.extendleft(reversed(taken))
            taken.clear()
            return csv.reader(
                supply(), delimiter=self.delimiter, strict=True, skipinitialspace=self.spaced
            )

        parsed = reader()
        while True:
            cells, fault = _next_row(parsed)
            if "field limit" in fault:
                with _long_cells_allowed():
                    cells, fault = _next_row(parsed := reader())
            if fault:
                self._judge_fault(fault, taken, where)
            elif cells is None:
                return
            if cells is None or (len(taken) > 1 and self._are_rows(taken, where)):
                yield where, taken.pop(0).split(self.delimiter)
                where, parsed = where + 1, reader()
            else:
                yield where, cells
                where += len(taken)
                taken.clear()

    def _judge_fault(self, fault: str, lines: list[str], where: int) -> None:
        """Refuse or warn, unless the fault is only a quote that someone typed."""
        if "field limit" in fault:
            raise too_long(self.problems.place(where))
        if "end of data" not in fault:
            return
        if self.trusted or (lines[0].startswith('"') and f'"{self.delimiter}"' in lines[0]):
            raise InputError(
                f"{self.problems.place(where)}: the file ends inside a quoted cell, so it is cut "
                "short. Export it again, or delete this row to read the rest."
            )
        if len(lines) == 1 or lines[1].count(self.delimiter) < self.width - 1:
            text = "a quote is never closed, and is read as text. Check that the file is whole."
            self.problems.note(where, text, "quotes are never closed")

    def _are_rows(self, lines: list[str], where: int) -> bool:
        """Say whether the lines between two quotes are whole rows, and not one cell's text."""
        rows = [line.split(self.delimiter) for line in lines if line]
        if self.trusted or any(len(row) < self.width for row in rows):
            return False
        if self.time_at is not None:
            shapes = {_shape(row[self.time_at]) for row in rows}
            return len(shapes) == 1 and "0" in shapes.pop()
        if self.delimiter != "\t" or any(len(row) > self.width or not row[0] for row in rows):
            return False
        text = "a quote opens here, but the lines after it are whole rows, and are read as rows."
        self.problems.note(where, text, "quotes are read as text")
        return True


def _next_row(reader: Iterator[list[str]]) -> tuple[list[str] | None, str]:
    try:
        return next(reader, None), ""
    except csv.Error as error:
        return None, str(error)


def _shape(cell: str) -> str:
    """Return what the stamps of one column have in common, such as `0-0-0 0:0`."""
    return _NUMBER_OR_WORD.sub(lambda found: "0" if found[1] else "a", cell[:80])
