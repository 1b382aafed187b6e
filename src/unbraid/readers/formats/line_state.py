"""The saved state of a log that is being read line by line, which `follow --state` stores.

These names are a stored format. Readers and parsers copy their values in and out by name, so that
their own attributes can change freely. Give every new field a default, so that old states load.
"""

import json
from collections.abc import Mapping
from typing import Any, Literal

import msgspec
from msgspec import Struct


class OpenMessage(Struct):
    """A message that the next line may continue. `line` is its first line, counted from 0."""

    line: int
    speaker: str
    time: str | None
    text_lines: list[str]


class ParserState(Struct):
    """A parser's place in the log.

    Attributes:
        details: What only this format needs. Its module defines the schema.
        channel: The channel's name, which the heading of a log may have given.
    """

    lines_read: int
    open_message: OpenMessage | None = None
    details: dict[str, Any] = msgspec.field(default_factory=dict)
    channel: str = ""


class DateState(Struct):
    """What is known about the order of day, month and year. See `Dates`."""

    order: str
    order_is_known: bool
    twelve_hour_clock: bool
    first_line_of: dict[str, int]
    orders_used: list[str]


class DecoderState(Struct):
    """A decoder's place in the bytes. The `codec_` fields are what Python's `getstate` gives."""

    encoding: str
    line_end: str
    lines_decoded: int
    unfinished_line: str
    codec_bytes: bytes
    codec_flags: int


class ReaderState(Struct, kw_only=True):
    """Everything that a `LineReader` needs to go on.

    Attributes:
        variant: Tells apart the line formats that share a name. See `LineFormat`.
        encoding: The encoding to start the decoder with, or None to have it guessed.
        undecoded: The bytes that came before the decoder could be started.
        unparsed_lines: The lines that came before the format could be detected.
        long_line: The start of a line that is too long for the decoder to hold.
    """

    version: Literal[2] = 2
    name: str
    format: str | None
    variant: str = ""
    columns: dict[str, str]
    encoding: str | None
    undecoded: bytes
    decoder: DecoderState | None
    long_line: str
    unparsed_lines: list[str]
    parser: ParserState | None
    dates: DateState
    dates_checked: bool
    lines_skipped: int


def to_json_values(state: Struct) -> dict[str, Any]:
    """Return a copy of a state that holds only JSON's own types."""
    return json.loads(json.dumps(msgspec.to_builtins(state)))


def load_reader_state(saved: Mapping[str, Any]) -> ReaderState:
    """Check a saved state of any version. Raises KeyError, TypeError or ValueError if damaged."""
    return msgspec.convert(saved if "version" in saved else _from_version_1(saved), ReaderState)


def _from_version_1(saved: Mapping[str, Any]) -> dict[str, Any]:
    undecoded_hex, long_line, unparsed_lines = saved["held"]
    undecoded, encoding, dates = bytes.fromhex(undecoded_hex), None, saved["dates"]
    if decoder := saved["decoder"]:
        undecoded += decoder["held"].encode("latin-1")
        # Version 1 chose between UTF-8 and cp1252 line by line, and did not save which of them it
        # had met. In that case the encoding is guessed again, from the bytes that come next.
        if decoder["encoding"] != "utf-8":
            encoding = decoder["encoding"]
        elif decoder["legacy"] != "cp1252":
            encoding = decoder["legacy"]
    return {
        "name": saved["name"],
        "format": saved["format"],
        "columns": saved["columns"],
        "encoding": encoding,
        "undecoded": undecoded,
        "decoder": None,
        "long_line": long_line,
        "unparsed_lines": unparsed_lines,
        "parser": saved["parser"] and _parser_from_version_1(saved["format"], saved["parser"]),
        "dates": {
            "order": dates["order"],
            "order_is_known": dates["fixed"],
            "twelve_hour_clock": dates["twelve_hours"],
            "first_line_of": dates["seen"],
            "orders_used": dates["used"],
        },
        "dates_checked": saved["doubted"],
        "lines_skipped": saved["skipped"],
    }


def _parser_from_version_1(format: str, saved: Mapping[str, Any]) -> dict[str, Any]:
    if format in ("jsonl", "youtube"):
        return {"lines_read": saved["lines"], "details": {"records_read": saved["records"]}}
    open_message = None
    if saved["opened"]:
        line, speaker, time = saved["opened"]
        open_message = {"line": line, "speaker": speaker, "time": time, "text_lines": saved["body"]}
    if format == "irc":
        details = {
            "day": saved["clock"]["day"],
            "last_clock": saved["clock"]["last"],
            "past_noon": saved["clock"]["shifted"],
            "has_24_hours": saved["clock"]["full_day"],
            "day_as_written": saved["written_day"],
            "weechat_layout": saved["columns"],
        }
    elif format == "whatsapp":
        day_as_written, day = saved["days"]
        details = {
            "stamp_style": saved["style"],
            "group_name": saved["group"],
            "name_by_number": saved["numbers"],
            "day_as_written": day_as_written,
            "day": day,
        }
    else:
        details = {
            "saved_by_client": saved["saved"],
            "seconds_out_of_order": saved["setback"],
            "quotable_messages": saved["quotes"]["said"],
            "absent_quotations": saved["quotes"]["absent"],
        }
    return {"lines_read": saved["count"], "open_message": open_message, "details": details}
