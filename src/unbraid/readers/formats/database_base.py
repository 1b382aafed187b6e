"""Reading the SQLite files in which other programs keep chat."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unbraid.core.errors import InputError
from unbraid.readers.context import ReadContext
from unbraid.readers.files.archive_file import sqlite_uri
from unbraid.readers.files.limits import no_temporary_room

if TYPE_CHECKING:
    from sqlite3 import Connection

_START = b"SQLite format 3\x00"


def has_tables(context: ReadContext, *names: str) -> bool:
    """Say whether a file is a database with all of these tables."""
    if not context.first_bytes.startswith(_START):
        return False
    with opened(context) as database:
        found = database.execute("SELECT lower(name) FROM sqlite_master WHERE type = 'table'")
        return {name for (name,) in found} >= set(names)


@contextmanager
def opened(context: ReadContext) -> Iterator["Connection"]:
    """Open a database for reading, as it is at one moment even if its program is running."""
    import sqlite3

    try:
        with ExitStack() as stack:
            address = sqlite_uri(_on_disk(context, stack), "mode=ro")
            database = stack.enter_context(closing(sqlite3.connect(address, uri=True)))
            database.text_factory = lambda data: data.decode(errors="replace")
            database.execute("BEGIN")
            yield database
    except sqlite3.Error as error:
        raise InputError(
            f"{context.name}: the database cannot be read ({error}). Copy it again while its "
            "program is not running, to a folder that you can write to."
        ) from error


def as_object(data: Any) -> dict[str, Any]:
    """Return the JSON object in a cell, or raise a ValueError."""
    if not isinstance(found := json.loads(data), dict):
        raise ValueError("it is not a JSON object")
    return found


def _on_disk(context: ReadContext, stack: ExitStack) -> Path:
    """Return the file's own path, or that of a copy if it is packed or comes through a pipe."""
    source = context.source
    if (path := Path(source.path)).is_absolute() and path.is_file():
        with source.opener() as file:
            if file.read(len(_START)) == _START:
                return path
    from tempfile import TemporaryDirectory

    try:
        path = Path(stack.enter_context(TemporaryDirectory()), "chat.db")
        # The latest messages may still be in the write-ahead log.
        for each, ending in ((source, ""), (source.beside(f"{source.path.name}-wal"), "-wal")):
            with Path(f"{path}{ending}").open("wb") as copy:
                copy.writelines(data for data, _ in (each.chunks() if each else ()))
    except OSError as error:
        raise no_temporary_room(error) from error
    return path
