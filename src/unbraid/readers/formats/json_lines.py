"""A table with a JSON object on each line."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from unbraid.core.messages import Message
from unbraid.readers.context import Reading
from unbraid.readers.files.json_text import parse_at, parse_lines
from unbraid.readers.files.limits import too_deep
from unbraid.readers.problems import excerpt
from unbraid.readers.tables.by_channel import gather, rows_for
from unbraid.readers.tables.rows import Rows


class Parser:
    """Reads a record from each line."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.line = 0

    def parse(self, lines: Sequence[str]) -> list[Message]:
        """Return the messages on these lines."""
        if (records := parse_lines(lines)) and (messages := self.rows.of_plain_records(records)):
            self.line += len(lines)
            return messages
        read = self.rows.of_record
        return [m for record in self.records(lines) if (m := read(record, self.line))]

    def records(self, lines: Sequence[str]) -> Iterator[Any]:
        """Yield the value on each line, skipping with a remark the lines that are not JSON."""
        for line in lines:
            self.line += 1
            if not (line := line.strip()):
                continue
            try:
                record, end = parse_at(line)
            except ValueError:
                end = -1
            except RecursionError:
                raise too_deep(self.rows.remarks.place(self.line)) from None
            if end == len(line) or (end > 0 and line[end:] == ","):
                yield record
            else:
                self.rows.skip(self.line, f"{excerpt(line)} is not valid JSON")

    def finish(self) -> list[Message]:
        """Return nothing, since no record runs over several lines."""
        return []

    def state(self) -> dict[str, Any]:
        """Return what `restore` needs, as JSON values."""
        return {"lines": self.line, "records": self.rows.count}

    def restore(self, state: dict[str, Any]) -> None:
        """Carry on from `state`."""
        self.line, self.rows.count = state["lines"], state["records"]


def read(reading: Reading) -> None:
    """Read a table of JSON lines."""
    parser = Parser(rows_for(reading))
    gather(reading, "jsonl", parser.rows, chain.from_iterable(map(parser.parse, reading.lines())))
