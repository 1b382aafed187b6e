"""Telling a file's format from its content, and handing it to the right reader."""

import re
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from unbraid.readers.context import FORMATS, NotChatError, Reading
from unbraid.readers.files.file_names import series_of
from unbraid.readers.files.json_text import parse_at
from unbraid.readers.tables.columns import plain

TEXT_FORMATS = ("zoom", "whatsapp", "irc")
"""In order of precedence, where lines fit several."""

_TABLES = ("csv", "tsv")
_JUDGED_LINES = 200
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:[\[{"\]]|$)|\{\s*$)')
_PLAINLY_IRC = re.compile(r"\[?[0-2]\d:\d\d(?::\d\d)?\]? ?<[^<>]+>|=== .* has (?:joined|left) ")
_DISCORD_COLUMNS = ["authorid", "author", "date", "content", "attachments", "reactions"]


def reader(name: str) -> Any:
    """Import the module of a format."""
    return import_module(f"unbraid.readers.formats.{name}")


def read_file(reading: Reading) -> None:
    """Fill `reading` with what its file holds."""
    asked = reading.options.format
    if asked == "parquet" or (not asked and reading.first_bytes.startswith(b"PAR1")):
        reader("frames").read_parquet(reading)
        return
    lines = reading.head.split("\n")
    if asked in TEXT_FORMATS:
        _read_text(reading, asked)
    elif asked in _TABLES:
        _read_table(reading, lines)
    elif asked in ("jsonl", "youtube") or (asked != "json" and is_json_lines(lines)):
        _read_json_lines(reading, lines)
    elif starts_as_json(lines) or asked not in (None, "discord"):
        if not reader("json_document").read(reading):
            _read_json_lines(reading, lines)
    else:
        _read_text_or_table(reading, lines)


def starts_as_json(lines: Sequence[str]) -> bool:
    """Say whether text opens as a JSON object or array does, and not as a stamp in brackets."""
    return bool(_JSON_START.match("\n".join(lines[:50])[:2000]))


def is_json_lines(lines: Sequence[str]) -> bool:
    """Say whether most lines are objects of their own. One or two may be damaged."""
    filled = [line.strip() for line in lines[:_JUDGED_LINES] if line.strip()][:6]
    if len(filled) < 2 or filled[0].endswith(("{", "[")):
        return len(filled) == 1 and _is_object(filled[0]) and is_youtube(filled)
    return 2 * sum(map(_is_object, filled)) >= len(filled)


def _is_object(line: str) -> bool:
    try:
        return line.startswith("{") and parse_at(line)[1] == len(line)
    except (ValueError, RecursionError):
        return False


def is_youtube(lines: Sequence[str]) -> bool:
    """Say whether JSON lines are those of yt-dlp."""
    return any(re.search(r'"(replayChatItem|addChatItem)Action":', line) for line in lines[:5])


def text_format(lines: Sequence[str]) -> str | None:
    """Return the text format that most lines fit, if enough do."""
    filled = [line for line in lines if line.strip()]
    if 2 * sum(bool(_PLAINLY_IRC.match(line)) for line in filled[:20]) > len(filled[:20]):
        return "irc"  # Without waiting for the other formats' patterns to compile.
    for judged in (filled[:_JUDGED_LINES], filled):
        counts = {name: reader(name).likeness(judged) for name in TEXT_FORMATS}
        best = max(counts, key=counts.__getitem__)
        # A long paste can leave few stamped lines, but then the file starts with one.
        if counts[best] and (4 * counts[best] >= len(judged) or reader(best).likeness(judged[:1])):
            return best
    return None


def _read_json_lines(reading: Reading, lines: Sequence[str]) -> None:
    asked = reading.options.format
    youtube = asked == "youtube" or (not asked and is_youtube(lines))
    if youtube:
        reader("youtube").read(reading)
    elif asked == "jsonl" or not reader("json_document").read_lines(reading, lines):
        reader("json_lines").read(reading)


def _read_text_or_table(reading: Reading, lines: Sequence[str]) -> None:
    # The first line of a text log has a stamp or a nick, and a table's header has neither.
    if not re.search(r"[\d<]", lines[0]):
        header = reader("delimited").find_header(lines[:1], reading.options.columns)
        if header and {"speaker", "text"} <= header.known:
            _read_table(reading, lines)
            return
    format = text_format(lines)
    # A chat line can list the words "name, text", but a table does not open with a chat line.
    opens_as_chat = format and reader(format).likeness([line for line in lines[:3] if line][:1])
    if format and opens_as_chat:
        _read_text(reading, format)
        return
    header = reader("delimited").find_header(lines, reading.options.columns)
    named_table = reading.source.path.name.lower().removesuffix(".gz").endswith((".csv", ".tsv"))
    if header and {"speaker", "text"} <= header.known:
        _read_table(reading, lines)
    elif format:
        _read_text(reading, format)
    elif header and (len(header.known) > 1 or named_table or reading.options.columns):
        _read_table(reading, lines)
    elif reading.head.lstrip().lower().startswith("<!doctype html"):
        raise NotChatError(
            f"{reading.name}: is a web page, which is not read. Export the chat again as JSON."
        )
    else:
        raise NotChatError(
            f"{reading.name}: is not recognised as a chat log. Give an export as it was "
            "downloaded, or a table with the columns speaker and text, or name the format "
            f"with --from: {', '.join(FORMATS)}."
        )


def _read_table(reading: Reading, lines: Sequence[str]) -> None:
    header = reader("delimited").find_header(lines, reading.options.columns)
    if header is None:
        raise NotChatError(
            f"{reading.name}: no header row was found. Start the table with one that names its "
            "columns, as in: time,speaker,text"
        )
    from_discord = _is_from_discord(header.names)
    reader("discord_csv" if from_discord else "delimited").read(reading, header)


def _is_from_discord(header: Sequence[str]) -> bool:
    names = list(map(plain, header))
    return names[:4] == _DISCORD_COLUMNS[:4] or set(names) == set(_DISCORD_COLUMNS)


def _read_text(reading: Reading, format: str) -> None:
    path = reading.source.path
    parser = reader(format).Parser(path, reading.stem, reading.remarks, reading.dates)
    key = series_of(path) if format == "irc" else None
    part = reading.part(format, parser.channel, key=key, ids="position")
    part.by_time = False
    for lines in reading.lines():
        part.store.extend(parser.parse(lines))
    part.store.extend(parser.finish())
    parser.complete(part)
