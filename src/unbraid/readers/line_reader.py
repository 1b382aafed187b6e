"""Reading a line-based log while it is being written."""

import codecs
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from unbraid.core.errors import InputError
from unbraid.core.messages import Message
from unbraid.readers.context import Options
from unbraid.readers.detection import json_line_format, text_format
from unbraid.readers.files.decoding import (
    HEAD,
    Decoder,
    guess_encoding,
    guess_warning,
    is_binary,
    line_end_of,
)
from unbraid.readers.files.file_names import stem
from unbraid.readers.files.limits import LONGEST_RECORD, too_long
from unbraid.readers.formats import json_lines
from unbraid.readers.formats.line_state import (
    DateState,
    DecoderState,
    ReaderState,
    load_reader_state,
    to_json_values,
)
from unbraid.readers.formats.registry import (
    JSON_LINE_FORMATS,
    LINE_FORMATS,
    check_format_name,
    line_format_names,
)
from unbraid.readers.formats.text_base import LineFormat, LineParser
from unbraid.readers.problems import Problems
from unbraid.readers.tables.rows import Rows
from unbraid.readers.times.date_order import Dates

_MOST_UNDETECTED_LINES = 50
"""A log is refused if its format cannot be told from this many lines."""

_LONGEST_FIRST_LINE = 4096
"""The encoding is chosen once a line has ended, or once this many bytes have come."""


class LineReader:
    """Gives the messages and ids that `read` gives for the finished file, as its bytes arrive.

    It reads JSONL and every `LineFormat`. Steps that need the whole file are left out: records are
    not sorted, repeated ids stay, and the order of day and month is judged by the dates so far.

    Args:
        name: The file's path, which gives the channel and perhaps the date; "-" for stdin.

    Attributes:
        format: The format's name, or None until enough has been read to tell.
    """

    def __init__(
        self,
        name: str,
        format: str | None = None,
        date_order: str | None = None,
        columns: Mapping[str, str] | None = None,
        encoding: str | None = None,
    ) -> None:
        self._name = "stdin" if name == "-" else str(name)
        check_format_name(format)
        if format not in (None, *line_format_names()):
            raise self._not_lines()
        self.format, self._columns, self._encoding = format, dict(columns or {}), encoding
        self._dates = Options(date_order=date_order, encoding=encoding).dates()
        self._dates_checked = False
        self._problems = Problems(self._name)
        self._decoder: Decoder | None = None
        self._parser: LineParser | None = None
        # These are explained in `ReaderState`.
        self._undecoded, self._long_line, self._unparsed = b"", "", list[str]()
        # This is None for plain JSONL, and until the format is known.
        self._line_format: LineFormat | None = None

    @property
    def not_understood(self) -> int:
        """How many lines have been skipped, with a warning."""
        return self._problems.skipped

    def feed(self, data: bytes) -> list[Message]:
        """Return the messages that `data` completes.

        A half-written line is held. So is the last message of WeeChat, WhatsApp and Zoom, which
        the next line may continue: see `settle`.
        """
        return self._read(data, final=False)

    def settle(self) -> list[Message]:
        """Release a message held for further lines. Call it when the writer has gone quiet."""
        inside_line = self._decoder.inside_line if self._decoder else self._undecoded
        return (
            self._parser.finish() if self._parser and not (inside_line or self._long_line) else []
        )

    def flush(self) -> list[Message]:
        """Return what is held, at the end of the input."""
        return self._read(b"", final=True) + self.settle()

    def state(self) -> dict[str, Any]:
        """Return what `restore` needs to go on after the bytes fed so far, as JSON values."""
        dates, decoder, decoder_state = self._dates, self._decoder, None
        if decoder:
            codec_bytes, codec_flags = decoder.codec.getstate()
            decoder_state = DecoderState(
                encoding=decoder.encoding,
                line_end=decoder.line_end,
                lines_decoded=decoder.lines_decoded,
                unfinished_line=decoder.unfinished_line,
                codec_bytes=codec_bytes,
                codec_flags=codec_flags,
            )
        state = ReaderState(
            name=self._name,
            format=self.format,
            variant=self._line_format.variant if self._line_format else "",
            columns=self._columns,
            encoding=self._encoding,
            undecoded=self._undecoded,
            decoder=decoder_state,
            long_line=self._long_line,
            unparsed_lines=self._unparsed,
            parser=self._parser.state() if self._parser else None,
            dates=DateState(dates.order, dates.fixed, dates.twelve_hours, dates.seen, dates.used),
            dates_checked=self._dates_checked,
            lines_skipped=self._problems.skipped,
        )
        return to_json_values(state)

    @classmethod
    def restore(cls, state: Mapping[str, Any], *, encoding: str | None = None) -> "LineReader":
        """Go on from what `state` returned, in this release or an earlier one.

        Args:
            encoding: Replaces the saved encoding for the rest of the log.
        """
        try:
            saved = load_reader_state(state)
            self = cls(saved.name, saved.format, None, saved.columns, encoding or saved.encoding)
            self._restore(saved)
        except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
            raise InputError("The reader's saved state is damaged. Start without it.") from error
        return self

    def _restore(self, saved: ReaderState) -> None:
        self._undecoded, self._long_line = saved.undecoded, saved.long_line
        self._unparsed, self._dates_checked = saved.unparsed_lines, saved.dates_checked
        self._problems.skipped = saved.lines_skipped
        self._dates = Dates(
            order=saved.dates.order,
            fixed=saved.dates.order_is_known,
            twelve_hours=saved.dates.twelve_hour_clock,
            seen=saved.dates.first_line_of,
            used=saved.dates.orders_used,
        )
        if place := saved.decoder:
            self._decoder = self._new_decoder(self._encoding or place.encoding, place.line_end)
            self._decoder.lines_decoded = place.lines_decoded
            self._decoder.unfinished_line = place.unfinished_line
            if type(self._decoder.codec) is codecs.getincrementaldecoder(place.encoding):
                self._decoder.codec.setstate((place.codec_bytes, place.codec_flags))
            else:
                self._undecoded = place.codec_bytes
        if saved.parser:
            if saved.format != "jsonl":
                named = (*LINE_FORMATS.load(saved.format), *JSON_LINE_FORMATS.load(saved.format))
                self._line_format = {format.variant: format for format in named}[saved.variant]
            self._parser = self._new_parser()
            self._parser.restore(saved.parser)

    def _read(self, data: bytes, *, final: bool) -> list[Message]:
        lines = self._lines(data, final)
        if self._parser is None:
            self._unparsed += lines
            self._problems.warn()
            if not self._detect(final):
                return []
            messages, self._unparsed = self._parse_first(self._unparsed), []
        else:
            messages = self._parser.parse(lines)
        self._check_dates()
        self._problems.warn()
        return messages

    def _check_dates(self) -> None:
        """Warn once if the first dates are ambiguous, and when a later one changes the order."""
        if self._dates.seen and not self._dates_checked:
            self._dates_checked = True
            if doubt := self._dates.settle(in_order=True)[1]:
                self._problems.note(*doubt, "dates are ambiguous")
        if len(self._dates.used) > 1:
            before, now = self._dates.used[0], self._dates.order
            self._dates.used = [now]
            self._problems.texts.append(
                f"{self._name}: its dates turn out to be {now}, and earlier ones were read as "
                f"{before}. Pass --date-order {now} to have them right from the start."
            )

    def _parse_first(self, lines: list[str]) -> list[Message]:
        """Parse the first lines, and parse them again if they show the date order is wrong."""
        self._parser = self._new_parser()
        messages = self._parser.parse(lines)
        if not self._dates.seen:
            return messages
        order, doubt = self._dates.settle(in_order=True)
        if doubt or self._dates.used == [order]:
            return messages
        self._dates, self._problems = Dates(order, fixed=True), Problems(self._name)
        self._parser = self._new_parser()
        return self._parser.parse(lines)

    def _lines(self, data: bytes, final: bool) -> list[str]:
        data, self._undecoded = self._undecoded + data, b""
        if self._decoder is None:
            if not final and b"\n" not in data and len(data) < _LONGEST_FIRST_LINE:
                self._undecoded = data
                return []
            self._decoder = self._start_decoder(data[:HEAD], whole=final and len(data) <= HEAD)
        lines = (self._long_line + self._decoder.decode(data, final=final)).split("\n")
        self._long_line = "" if final and lines[-1] else lines.pop()
        if len(self._long_line) > LONGEST_RECORD:
            raise too_long(self._name)
        return lines

    def _start_decoder(self, head: bytes, *, whole: bool) -> Decoder:
        encoding = self._encoding or guess_encoding(head, whole=whole)
        if is_binary(head[:_LONGEST_FIRST_LINE], encoding):
            raise InputError(f"{self._name}: is a binary file, not a text chat log.")
        if not self._encoding and (warning := guess_warning(self._name, encoding)):
            self._problems.texts.append(warning)
        decoder = self._new_decoder(encoding, line_end_of(head, encoding))
        # After a version 1 state, the decoder starts in the middle of the log.
        parsed = self._parser.state().lines_read if self._parser else 0
        decoder.lines_decoded = parsed + len(self._unparsed)
        return decoder

    def _new_decoder(self, encoding: str, line_end: str) -> Decoder:
        # `_parse_first` may replace `_problems`, so it is looked up at each call.
        return Decoder(self._name, encoding, line_end, lambda *at: self._problems.bad_bytes(*at))

    def _detect(self, final: bool) -> bool:
        """Choose the format, and return False if more lines are needed for that."""
        filled = [line for line in self._unparsed if line.strip()]
        if not filled:
            return False
        asked = self.format
        is_json = any(line.lstrip()[0] == "{" and line.rstrip()[-1] == "}" for line in filled[:3])
        may_be_text = asked is None or asked in LINE_FORMATS
        may_be_json = asked in (None, "jsonl") or asked in JSON_LINE_FORMATS
        if may_be_json and (is_json or not may_be_text):
            self._line_format = json_line_format(filled, asked)
            self.format = self._line_format.name if self._line_format else "jsonl"
            return True
        self._line_format = text_format(filled, asked)
        if self._line_format:
            self.format = self._line_format.name
        elif final or len(filled) > _MOST_UNDETECTED_LINES:
            raise self._not_lines()
        return self._line_format is not None

    def _new_parser(self) -> LineParser:
        path = Path(self._name) if self._name == "stdin" else Path(self._name).absolute()
        if self._line_format:
            return self._line_format.parser(path, stem(path), self._problems, self._dates)
        return json_lines.Parser(Rows(stem(path), self._problems, self._dates, self._columns))

    def _not_lines(self) -> InputError:
        return InputError(
            f"{self._name}: is not a log that can be read line by line "
            f"({', '.join(line_format_names())}). "
            "Name its format with --from, or give the finished file to `unbraid split`."
        )
