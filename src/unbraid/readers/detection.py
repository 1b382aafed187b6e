"""Telling a file's format from its content, and handing the file to that format."""

import re
from collections.abc import Sequence

from unbraid.readers.context import NotChatError, ReadContext
from unbraid.readers.files.json_text import parse_at
from unbraid.readers.formats import delimited, json_document, json_lines
from unbraid.readers.formats.acceptance import not_recognised
from unbraid.readers.formats.file_base import FileFormat
from unbraid.readers.formats.registry import (
    BINARY_FORMATS,
    HTML_FORMATS,
    JSON_FORMATS,
    JSON_LINE_FORMATS,
    LINE_FORMATS,
    LISTS,
    TABLE_FORMATS,
    FormatList,
)
from unbraid.readers.formats.text_base import LineFormat

_JUDGED_LINES = 200
_HTML_START = re.compile(r"\s*<(?:!doctype html|!--|\?xml|html|meta |div )", re.I)
# A nick in a bare IRC log can be the name of a tag, but is followed by a space.
_WEB_PAGE = re.compile(
    r"\s*(?:<!doctype html|<!--|<\?xml|<(?:html|head|body|meta|div|table)(?: [^<>]*=|>(?! \w)))",
    re.I,
)
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:[\[{"\]]|$)|\{\s*$)')
_PLAINLY_IRC = re.compile(r"\[?[0-2]\d:\d\d(?::\d\d)?\]? ?<[^<>]+>|=== .* has (?:joined|left) ")
_STAMP_AND_NICK = re.compile(r"\[?[\d/.:, T-]{8,24}(?: ?[AP]M)?\]?(?: ?[-:|])? *<[^<>]+>")


def read_file(context: ReadContext) -> None:
    """Add the messages of a file to `context`, in the format that was asked for or is detected."""
    format = _file_format(context, BINARY_FORMATS)
    if not format and (context.options.format or _HTML_START.match(context.head)):
        format = _file_format(context, HTML_FORMATS)
    if format:
        format.read(context)
        return
    lines = context.head.split("\n")
    if _is_json(lines, context.options.format):
        _read_json(context, lines)
    else:
        _read_text_or_table(context, lines)


def text_format(lines: Sequence[str], asked: str | None = None) -> LineFormat | None:
    """Return the text format that most lines match, or None if too few match any.

    Args:
        asked: A name in `LINE_FORMATS`. A format of that name is returned however few lines match.
    """
    filled = [line for line in lines if line.strip()]
    if asked:
        named = list(LINE_FORMATS.load(asked))
        best = max(named, key=lambda format: format.count_matches(filled))
        return best if best.count_matches(filled) else named[-1]
    # The commonest kind of log is recognised without importing the other formats, which is slow.
    if 2 * sum(bool(_PLAINLY_IRC.match(line)) for line in filled[:20]) > len(filled[:20]):
        return next(LINE_FORMATS.load("irc", text=""))
    for judged in (filled[:_JUDGED_LINES], filled):
        formats = LINE_FORMATS.load(text="\n".join(judged))
        counts = {format: format.count_matches(judged) for format in formats}
        # Several apps stamp their lines as IRC loggers do, but none puts a name in angle brackets.
        ranked = reversed(counts) if any(map(_STAMP_AND_NICK.match, judged)) else iter(counts)
        best = max(ranked, key=counts.__getitem__)
        # A long paste can leave few stamped lines, but then the file starts with one.
        if counts[best] and (4 * counts[best] >= len(judged) or best.count_matches(judged[:1])):
            return best
    return None


def json_line_format(lines: Sequence[str], asked: str | None = None) -> LineFormat | None:
    """Return the first format in `JSON_LINE_FORMATS` that the first lines match, if any.

    Args:
        asked: Only formats of this name are tried, and the first is returned if none matches.
    """
    formats = list(JSON_LINE_FORMATS.load(asked))
    default = formats[0] if asked and formats else None
    return next((format for format in formats if format.count_matches(lines[:5])), default)


def _file_format(context: ReadContext, formats: FormatList[FileFormat]) -> FileFormat | None:
    """Return the format that matches, or the one asked for if no other kind shares its name."""
    asked = context.options.format
    if asked in formats and sum(asked in each for each in LISTS) == 1:
        default = next(formats.load(asked))
    else:
        default = None
    signed = formats.load(asked, text=context.first_bytes[:16].decode("latin-1"))
    return next((format for format in signed if format.matches(context)), default)


def _is_json(lines: Sequence[str], asked: str | None) -> bool:
    """Go by the format that was asked for, or by the content if it could be JSON or text."""
    names_json = asked in ("json", "jsonl") or asked in JSON_FORMATS or asked in JSON_LINE_FORMATS
    names_text = asked in ("csv", "tsv") or asked in LINE_FORMATS or asked in TABLE_FORMATS
    if names_json != names_text:
        return names_json
    return bool(_JSON_START.match("\n".join(lines[:50])[:2000])) or _is_json_lines(lines)


def _is_json_lines(lines: Sequence[str]) -> bool:
    """Say whether most of the first lines are whole JSON objects. One or two may be damaged."""
    filled = [line.strip() for line in lines[:_JUDGED_LINES] if line.strip()][:6]
    if len(filled) < 2 or filled[0].endswith(("{", "[")):
        return len(filled) == 1 and _is_object(filled[0]) and bool(json_line_format(filled))
    return 2 * sum(map(_is_object, filled)) >= len(filled)


def _is_object(line: str) -> bool:
    try:
        return line.startswith("{") and parse_at(line)[1] == len(line)
    except (ValueError, RecursionError):
        return False


def _read_json(context: ReadContext, lines: Sequence[str]) -> None:
    asked = context.options.format
    by_line = asked == "jsonl" or (asked in JSON_LINE_FORMATS and asked not in JSON_FORMATS)
    by_line = by_line or (asked != "json" and _is_json_lines(lines))
    if not by_line and json_document.read(context):
        return
    if format := json_line_format(lines, asked):
        format.read_file(context)
    elif asked == "jsonl" or not json_document.read_lines(context, lines):
        json_lines.read(context)


def _read_text_or_table(context: ReadContext, lines: Sequence[str]) -> None:
    asked, columns = context.options.format, context.options.columns
    if not asked and _WEB_PAGE.match(context.head):
        raise NotChatError(
            f"{context.name}: is a web page, but no chat from DiscordChatExporter, Telegram, "
            "Element or Meta. Export the chat again as JSON, if the app can."
        )
    if asked in ("csv", "tsv") or _starts_with_header(context, lines):
        _read_table(context, lines)
        return
    format = text_format(lines, asked if asked in LINE_FORMATS else None)
    # A chat line can list the words "name, text", but a table does not open with a chat line.
    first = [line for line in lines[:12] if line.strip()][:5]
    if format and (
        asked in LINE_FORMATS
        or format.count_matches(first[:1])
        or format.count_matches(first) == len(first) > 0
    ):
        format.read_file(context)
        return
    header = delimited.find_header(lines, columns)
    named_table = bool({".csv", ".tsv"} & set(map(str.lower, context.source.path.suffixes)))
    if header and {"speaker", "text"} <= header.known:
        _read_table(context, lines)
    elif format:
        format.read_file(context)
    elif header and (len(header.known) > 1 or named_table or columns):
        _read_table(context, lines)
    else:
        raise not_recognised(context)


def _starts_with_header(context: ReadContext, lines: Sequence[str]) -> bool:
    """Say whether the first line names a speaker and a text column, and a table is allowed."""
    asked = context.options.format
    # The first line of a text log has a stamp or a nick, and a table's header has neither.
    if (asked and asked not in TABLE_FORMATS) or re.search(r"[\d<]", lines[0]):
        return False
    header = delimited.find_header(lines[:1], context.options.columns)
    return header is not None and {"speaker", "text"} <= header.known


def _read_table(context: ReadContext, lines: Sequence[str]) -> None:
    header = delimited.find_header(lines, context.options.columns)
    if header is None:
        raise NotChatError(
            f"{context.name}: no header row was found. Start the table with one that names its "
            "columns, as in: time,speaker,text"
        )
    format = next((each for each in TABLE_FORMATS.load() if each.matches(header.names)), None)
    (format.read if format else delimited.read)(context, header)
