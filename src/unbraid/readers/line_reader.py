"""Reading a line-based log while it is being written."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from unbraid.core.errors import InputError
from unbraid.core.messages import Message
from unbraid.readers.context import Options
from unbraid.readers.detection import TEXT_FORMATS, is_youtube, reader, text_format
from unbraid.readers.files.decoding import Decoder, is_binary
from unbraid.readers.files.file_names import stem
from unbraid.readers.files.limits import LONGEST_RECORD, too_long
from unbraid.readers.formats.text_base import LineParser
from unbraid.readers.problems import Remarks
from unbraid.readers.tables.rows import Rows
from unbraid.readers.times.date_order import Dates

_FORMATS = (*TEXT_FORMATS, "jsonl", "youtube")
_PATIENCE = 50
"""How many lines may pass before the format has to be clear."""


class LineReader:
    """Gives the messages and ids that `read` gives for the finished file, as its bytes arrive.

    It reads IRC, WhatsApp, Zoom, YouTube and JSONL. What takes the whole file is not done:
    records are not sorted, repeated ids stay, and a date's order is judged by the dates so far.

    Args:
        name: The file's path, which gives the channel and perhaps the date; "-" for stdin.

    Attributes:
        format: None until enough has been read to tell.
    """

    def __init__(
        self,
        name: str,
        format: str | None = None,
        date_order: str | None = None,
        columns: Mapping[str, str] | None = None,
    ) -> None:
        self._name = "stdin" if name == "-" else str(name)
        self._columns = dict(columns or {})
        self._dates = Options(format, date_order).dates()
        if format not in (None, *_FORMATS):
            raise self._not_lines()
        self.format = format
        self._remarks = Remarks(self._name)
        self._decoder: Decoder | None = None
        self._parser: LineParser | None = None
        self._start, self._rest = b"", ""
        self._waiting: list[str] = []
        self._doubted = False

    @property
    def not_understood(self) -> int:
        """How many lines have been skipped, with a warning."""
        return self._remarks.skipped

    def feed(self, data: bytes) -> list[Message]:
        """Return the messages that `data` completes.

        A half-written line is held. So is the last message of WeeChat, WhatsApp and Zoom, which
        the next line may continue: see `settle`.
        """
        return self._read(data, final=False)

    def settle(self) -> list[Message]:
        """Release a message held for further lines. Call it when the writer has gone quiet."""
        half_written = self._rest or (self._decoder and self._decoder.held)
        return self._parser.finish() if self._parser and not half_written else []

    def flush(self) -> list[Message]:
        """Return what is held, at the end of the input."""
        return self._read(b"", final=True) + self.settle()

    def state(self) -> dict[str, Any]:
        """Return what `restore` needs to carry on after the bytes fed so far, as JSON values."""
        state = {
            "name": self._name,
            "format": self.format,
            "columns": self._columns,
            "dates": asdict(self._dates),
            "decoder": self._decoder and asdict(self._decoder),
            "parser": self._parser and self._parser.state(),
            "held": [self._start.hex(), self._rest, self._waiting],
            "skipped": self._remarks.skipped,
            "doubted": self._doubted,
        }
        return json.loads(json.dumps(state))

    @classmethod
    def restore(cls, state: Mapping[str, Any]) -> "LineReader":
        """Carry on from what `state` returned."""
        try:
            state = json.loads(json.dumps(state))
            self = cls(state["name"], state["format"], columns=state["columns"])
            self._dates = Dates(**state["dates"])
            self._decoder = state["decoder"] and Decoder(**state["decoder"])
            start, self._rest, self._waiting = state["held"]
            self._start = bytes.fromhex(start)
            self._remarks.skipped, self._doubted = state["skipped"], state["doubted"]
            if state["parser"]:
                self._parser = self._new_parser(state["format"])
                self._parser.restore(state["parser"])
        except (KeyError, TypeError, ValueError) as error:
            raise InputError("The reader's saved state is damaged. Start without it.") from error
        return self

    def _read(self, data: bytes, *, final: bool) -> list[Message]:
        lines = self._lines(data, final)
        if self._parser is None:
            self._waiting += lines
            self.format = self.format or self._detect(final)
            if self.format is None:
                return []
            messages, self._waiting = self._parse_first(self.format, self._waiting), []
        else:
            messages = self._parser.parse(lines)
        if self._dates.seen and not self._doubted:
            self._doubted = True
            if doubt := self._dates.settle(in_order=True)[1]:
                self._remarks.note(*doubt, "dates are ambiguous")
        if len(self._dates.used) > 1:
            before, now = self._dates.used[0], self._dates.order
            self._dates.used = [now]
            self._remarks.texts.append(
                f"{self._name}: its dates turn out to be {now}, and earlier ones were read as "
                f"{before}. Pass --date-order {now} to have them right from the start."
            )
        self._remarks.warn()
        return messages

    def _parse_first(self, format: str, lines: list[str]) -> list[Message]:
        """Read what is there at the start, and once more if that overturns the order of dates."""
        self._parser = self._new_parser(format)
        messages = self._parser.parse(lines)
        if not self._dates.seen:
            return messages
        order, doubt = self._dates.settle(in_order=True)
        if doubt or self._dates.used == [order]:
            return messages
        self._dates, self._remarks = Dates(order, fixed=True), Remarks(self._name)
        self._parser = self._new_parser(format)
        return self._parser.parse(lines)

    def _lines(self, data: bytes, final: bool) -> list[str]:
        if self._decoder is None:
            self._start += data
            if not final and b"\n" not in self._start and len(self._start) < 4096:
                return []
            data, self._start = self._start, b""
            head = data[:4096]
            if is_binary(head, Decoder.of(head).decode(head, final=True)):
                raise InputError(f"{self._name}: is a binary file, not a text chat log.")
            self._decoder = Decoder.of(data[: 1 << 16])
        lines = (self._rest + self._decoder.decode(data, final=final)).split("\n")
        self._rest = "" if final and lines[-1] else lines.pop()
        if len(self._rest) > LONGEST_RECORD:
            raise too_long(self._name)
        return lines

    def _detect(self, final: bool) -> str | None:
        filled = [line for line in self._waiting if line.strip()]
        if any(line.lstrip().startswith("{") and line.rstrip()[-1] == "}" for line in filled[:3]):
            return "youtube" if is_youtube(filled) else "jsonl"
        format = text_format(filled)
        if format is None and filled and (final or len(filled) > _PATIENCE):
            raise self._not_lines()
        return format

    def _new_parser(self, format: str) -> LineParser:
        path = Path(self._name) if self._name == "stdin" else Path(self._name).absolute()
        if format in TEXT_FORMATS:
            return reader(format).Parser(path, stem(path), self._remarks, self._dates)
        rows = Rows(stem(path), self._remarks, self._dates, self._columns)
        return reader("json_lines" if format == "jsonl" else format).Parser(rows)

    def _not_lines(self) -> InputError:
        return InputError(
            f"{self._name}: is not a log that can be read line by line ({', '.join(_FORMATS)}). "
            "Name its format with --from, or give the finished file to `unbraid split`."
        )
