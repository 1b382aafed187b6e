"""Finding the messages in a JSON file, and telling which export it is."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from unbraid.readers.context import NotChatError, Reading
from unbraid.readers.detection import reader
from unbraid.readers.files.json_text import Cursor, parse_at
from unbraid.readers.formats.json_base import Document
from unbraid.readers.formats.json_shapes import names_of, tables_in
from unbraid.readers.tables.by_channel import gather, rows_for
from unbraid.readers.tables.columns import find_columns

_LISTS = ("messages", "comments", "chunk", "events", "data", "records", "items", "rows", "results")
_MORE_LISTS = ("chat", "log", "history", "conversation", "posts", "entries", "value")
_EXPORTS = ("slack", "discord", "telegram", "matrix", "twitch")
_JUDGED = 20


def read(reading: Reading) -> bool:
    """Read a JSON file. False if it turns out to be JSON Lines, which is left unread."""
    cursor = Cursor(reading.text(), reading.name)
    while cursor.peek():  # Exports may have been joined end to end.
        if cursor.peek() == "[":
            _read_chat(reading, Document({}, cursor.values()))
            continue
        line, header = cursor.line, dict[str, Any]()
        if _read_object(reading, cursor, header):
            continue
        if _read_tables(reading, header):
            continue
        if reading.parts or "text" not in find_columns(list(header), reading.options.columns):
            if cursor.line == line and not reading.parts and cursor.peek():
                return False
            raise NotChatError(
                f"{reading.name}: this JSON has no list of messages, only the fields "
                f"{', '.join(list(header)[:12]) or '(none)'}. Give a chat export, or an array "
                'of objects with "speaker" and "text".'
            )
        if cursor.line == line:
            return False
        rest = (cursor.value() for _ in iter(cursor.peek, ""))
        _read_table(reading, chain([header], rest))
    return True


def read_lines(reading: Reading, lines: Sequence[str]) -> bool:
    """Read JSON Lines if they hold an export's own records, as an API gives them."""
    try:
        first = [parse_at(line.strip())[0] for line in lines[:2] if line.strip()]
    except (ValueError, RecursionError):
        return False
    if not (format := _export(reading, {}, first)):
        return False
    from unbraid.readers.formats.json_lines import Parser

    parser = Parser(rows_for(reading))
    records = (record for block in reading.lines() for record in parser.records(block))
    reader(format).read(reading, Document({}, records))
    return True


def _read_object(reading: Reading, cursor: Cursor, header: dict[str, Any]) -> bool:
    """Read the chats in an object, and say whether it has any."""
    keys, found = cursor.keys(), False
    for key in keys:
        kind = cursor.peek()
        is_record = bool(header) and "text" in find_columns(list(header)[:50], {})
        if (
            kind == "["
            and key.lower() in _LISTS + _MORE_LISTS
            and not (is_record and key != "messages")
        ):
            _read_chat(reading, Document(header, _records(cursor, keys, header)))
            _read_tables(reading, header, beside=key)
            return True
        if kind == "{" and key in ("chats", "left_chats"):
            _read_account(reading, cursor)
            found = True
        else:
            _note(cursor, key, header)
    return found


def _read_tables(reading: Reading, fields: dict[str, Any], beside: str | None = None) -> bool:
    """Read the messages under names that were not expected, and say whether there are any."""
    tables = list(tables_in(fields, reading.options.columns))
    paths = [path for path, _ in tables]
    if beside and tables:
        reading.remarks.texts.append(
            f'{reading.name}: only the list "{beside}" is read, though "{"/".join(paths[0])}" '
            "looks like messages too. If it is, save it as a file of its own."
        )
    elif tables:
        for name, (_, records) in zip(names_of(paths), tables, strict=True):
            _read_chat(reading, Document(fields, records), name)
    return bool(tables)


def _records(cursor: Cursor, keys: Iterator[str], header: dict[str, Any]) -> Iterator[Any]:
    yield from cursor.values()
    for key in keys:
        _note(cursor, key, header)


def _note(cursor: Cursor, key: str, header: dict[str, Any]) -> None:
    """Keep a field that may name the chat. Those that are known to be large are passed over."""
    if key in ("embeddedData", "emotes", "contacts", "stories", "other_data", "profile_pictures"):
        cursor.skip()
    else:
        header[key] = cursor.value()


def _read_account(reading: Reading, cursor: Cursor) -> None:
    """Read the list of chats in the export of a whole Telegram account."""
    for key in cursor.keys():  # noqa: SIM118
        if key != "list" or cursor.peek() != "[":
            cursor.skip()
            continue
        for _ in cursor.items():
            keys, header = cursor.keys(), dict[str, Any]()
            for name in keys:
                if name == "messages" and cursor.peek() == "[":
                    chat = Document(header, _records(cursor, keys, header))
                    reader("telegram").read(reading, chat)
                else:
                    _note(cursor, name, header)


def _read_chat(reading: Reading, document: Document, name: str = "") -> None:
    records = iter(document.records)
    if isinstance(columns := document.header.get("columns"), list):
        names = list(map(str, columns))
        records = (dict(zip(names, r, strict=False)) if type(r) is list else r for r in records)
    first = list(islice(records, _JUDGED))
    if format := _export(reading, document.header, first):
        reader(format).read(reading, Document(document.header, chain(first, records)))
    else:
        _read_table(reading, chain(first, records), name)


def _export(reading: Reading, header: dict[str, Any], first: list[Any]) -> str | None:
    """Name the export that these records come from; None for a plain table."""
    asked = reading.options.format
    if asked or reading.options.columns:
        return asked if asked in _EXPORTS else None
    for record in (each for each in first if isinstance(each, dict)):
        keys = record.keys()
        if {"origin_server_ts", "sender"} <= keys:
            return "matrix"
        if {"commenter", "message"} <= keys:
            return "twitch"
        if "ts" in keys and record.get("type") == "message" and "speaker" not in keys:
            return "slack"
        author = record.get("author")
        if {"timestamp", "content"} <= keys and isinstance(author, dict):  # noqa: SIM102
            if "guild" in header or ("isBot" in author and "isPinned" in keys):
                return "discord"
        if {"id", "type", "date"} <= keys and keys & {"from_id", "actor_id", "text_entities"}:
            return "telegram"
        if {"id", "type", "date"} <= keys and {"type", "id"} <= header.keys():
            return "telegram"
    return None


def _read_table(reading: Reading, records: Iterable[Any], name: str = "") -> None:
    reading.remarks.unit = "record"
    rows = rows_for(reading)
    rows.channel = name or rows.channel
    gather(reading, "json", rows, (rows.of_record(r, n) for n, r in enumerate(records, 1)))
