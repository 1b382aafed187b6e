"""Finding the messages in a JSON file, and telling which export it is."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from unbraid.readers.context import NotChatError, ReadContext
from unbraid.readers.files.json_text import Cursor, parse_at
from unbraid.readers.formats import json_lines
from unbraid.readers.formats.json_base import Document, JsonFormat
from unbraid.readers.formats.json_shapes import names_of, tables_in
from unbraid.readers.formats.registry import JSON_FORMATS
from unbraid.readers.tables.by_channel import add_by_channel, rows_for
from unbraid.readers.tables.columns import find_columns

_LISTS = ("messages", "comments", "chunk", "events", "data", "records", "items", "rows", "results")
_MORE_LISTS = ("chat", "log", "history", "conversation", "posts", "entries", "value")
_UNUSED = frozenset(
    "embeddedData emotes contacts stories other_data profile_pictures zerver_usermessage".split()
)
_JUDGED = 20


def read(context: ReadContext) -> bool:
    """Read a JSON file. Returns False, having read nothing, if it turns out to be JSON Lines."""
    cursor = Cursor(context.text(), context.name)
    while cursor.peek():  # Exports may have been joined end to end.
        if cursor.peek() == "[":
            _read_chat(context, Document({}, cursor.values()), cursor=cursor)
            continue
        line, header = cursor.line, dict[str, Any]()
        if _read_object(context, cursor, header):
            continue
        if _read_tables(context, header):
            continue
        if context.fragments or "text" not in find_columns(list(header), context.options.columns):
            if cursor.line == line and not context.fragments and cursor.peek():
                return False
            raise NotChatError(
                f"{context.name}: this JSON has no list of messages, only the fields "
                f"{', '.join(list(header)[:12]) or '(none)'}. Give a chat export, or an array "
                'of objects with "speaker" and "text".'
            )
        if cursor.line == line:
            return False
        rest = (cursor.value() for _ in iter(cursor.peek, ""))
        _read_chat(context, Document({}, chain([header], rest)))
    return True


def read_lines(context: ReadContext, lines: Sequence[str]) -> bool:
    """Read JSON Lines if they hold an export's own records, as an API gives them."""
    first = []
    for line in islice(filter(None, map(str.strip, lines)), _JUDGED):
        with suppress(ValueError, RecursionError):
            first.append(parse_at(line)[0])
    if not (format := _export(context, {}, first)):
        return False
    parser = json_lines.Parser(rows_for(context))
    records = (record for block in context.lines() for record in parser.records(block))
    format.read_document(context, Document({}, records))
    return True


def _read_object(context: ReadContext, cursor: Cursor, header: dict[str, Any]) -> bool:
    """Read the chats in an object, and say whether it has any."""
    keys, found = cursor.keys(), False
    for key in keys:
        kind = cursor.peek()
        is_record = bool(header) and "text" in find_columns(list(header)[:50], {})
        if (
            kind == "["
            and key.lower() in (*_LISTS, *_MORE_LISTS, "zerver_message")
            and not (is_record and key != "messages")
        ):
            _read_chat(context, Document(header, _records(cursor, keys, header)), cursor=cursor)
            _read_tables(context, header, beside=key)
            return True
        if kind == "{" and key in ("chats", "left_chats"):
            _read_account(context, cursor)
            found = True
        elif kind == "[" and key == "conversations" and {"userId", "exportDate"} <= header.keys():
            _read_chats(context, cursor, "MessageList", "skype")
            found = True
        else:
            _note(cursor, key, header)
    return found


def _read_tables(context: ReadContext, fields: dict[str, Any], beside: str | None = None) -> bool:
    """Read the messages under names that were not expected, and say whether there are any."""
    tables = list(tables_in(fields, context.options.columns))
    paths = [path for path, _ in tables]
    if beside and tables:
        context.problems.texts.append(
            f'{context.name}: only the list "{beside}" is read, though "{"/".join(paths[0])}" '
            "looks like messages too. If it is, save it as a file of its own."
        )
    elif tables:
        for name, (_, records) in zip(names_of(paths), tables, strict=True):
            _read_chat(context, Document(fields, records), name)
    return bool(tables)


def _records(cursor: Cursor, keys: Iterator[str], header: dict[str, Any]) -> Iterator[Any]:
    yield from cursor.values()
    for key in keys:
        _note(cursor, key, header)


def _note(cursor: Cursor, key: str, header: dict[str, Any]) -> None:
    """Add a field to the header, unless it is one of those known to be large and of no use."""
    if key in _UNUSED:
        cursor.skip()
    else:
        header[key] = cursor.value()


def _read_account(context: ReadContext, cursor: Cursor) -> None:
    """Read the list of chats in the export of a whole Telegram account."""
    for key in cursor.keys():  # noqa: SIM118
        if key == "list" and cursor.peek() == "[":
            _read_chats(context, cursor, "messages", "telegram")
        else:
            cursor.skip()


def _read_chats(context: ReadContext, cursor: Cursor, records_key: str, format: str) -> None:
    """Read an array of chats, each of which has its messages under `records_key`."""
    for _ in cursor.items():
        keys, header = cursor.keys(), dict[str, Any]()
        for name in keys:
            if name == records_key and cursor.peek() == "[":
                chat = Document(header, _records(cursor, keys, header))
                next(JSON_FORMATS.load(format)).read_document(context, chat)
            else:
                _note(cursor, name, header)


def _read_chat(
    context: ReadContext, document: Document, name: str = "", cursor: Cursor | None = None
) -> None:
    """Read a list of records. `cursor` is given if they are still being parsed from it."""
    records = iter(document.records)
    if isinstance(columns := document.header.get("columns"), list):
        names = list(map(str, columns))
        records = (dict(zip(names, r, strict=False)) if type(r) is list else r for r in records)
    first = list(islice(records, _JUDGED))
    if first and type(first[0]) is str and "tmi.twitch.tv " in first[0]:
        # The services that keep a Twitch channel's recent messages give its raw lines.
        from unbraid.readers.formats.twitch_irc import read_lines as read_twitch_lines

        context.problems.unit = "record"
        read_twitch_lines(context, ([str(record)] for record in chain(first, records)))
    elif format := _export(context, document.header, first):
        if cursor and format.fields and len(first) == _JUDGED:
            cursor.narrow(format.fields)
        format.read_document(context, Document(document.header, chain(first, records)))
    else:
        _read_table(context, chain(first, records), name)


def _export(context: ReadContext, header: dict[str, Any], first: list[Any]) -> JsonFormat | None:
    """Return the format that the first records match, or None if they are a plain table."""
    asked = context.options.format
    if context.options.columns and not asked:
        return None
    for record in (each for each in first if isinstance(each, dict)):
        for format in JSON_FORMATS.load(asked):
            if format.matches(header, record):
                return format
    return next(JSON_FORMATS.load(asked), None) if asked else None


def _read_table(context: ReadContext, records: Iterable[Any], name: str = "") -> None:
    context.problems.unit = "record"
    rows = rows_for(context)
    rows.channel = name or rows.channel
    add_by_channel(context, "json", rows, (rows.of_record(r, n) for n, r in enumerate(records, 1)))
