"""A table with a JSON object on each line."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import msgspec

from unbraid.core.messages import Message
from unbraid.readers.channels.fragment import ChannelFragment
from unbraid.readers.context import ReadContext
from unbraid.readers.files.json_text import parse_at, parse_lines
from unbraid.readers.files.limits import too_deep
from unbraid.readers.formats.line_state import ParserState
from unbraid.readers.problems import excerpt
from unbraid.readers.tables.by_channel import add_by_channel, rows_for
from unbraid.readers.tables.rows import Rows


class _Details(msgspec.Struct):
    """What a saved state keeps of the parser. These names are a stored format."""

    records_read: int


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
        """Yield the value on each line, skipping with a warning the lines that are not JSON."""
        for line in lines:
            self.line += 1
            if not (line := line.strip()):
                continue
            try:
                record, end = parse_at(line)
            except ValueError:
                end = -1
            except RecursionError:
                raise too_deep(self.rows.problems.place(self.line)) from None
            if end == len(line) or (end > 0 and line[end:] == ","):
                yield record
            else:
                self.rows.skip(self.line, f"{excerpt(line)} is not valid JSON")

    def finish(self) -> list[Message]:
        """Return nothing, since no record runs over several lines."""
        return []

    def complete(self, fragment: ChannelFragment) -> None:
        """Do nothing, since a plain table has no step that needs the whole file."""

    def state(self) -> ParserState:
        """Return what `restore` needs."""
        return ParserState(self.line, details=msgspec.to_builtins(_Details(self.rows.count)))

    def restore(self, state: ParserState) -> None:
        """Go on from `state`."""
        self.line = state.lines_read
        self.rows.count = msgspec.convert(state.details, _Details).records_read


def read(context: ReadContext) -> None:
    """Read a table of JSON lines."""
    parser = Parser(rows_for(context))
    add_by_channel(
        context, "jsonl", parser.rows, chain.from_iterable(map(parser.parse, context.lines()))
    )
