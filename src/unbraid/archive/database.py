"""The SQLite file: opening it, its lock and its transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from unbraid.archive import schema
from unbraid.archive.migrations import MIGRATIONS
from unbraid.core.errors import InputError, OutputError
from unbraid.core.files import locked

APPLICATION_ID = 0x756E6272  # "unbr"

_BUSY_SECONDS = 2.0


@contextmanager
def open_database(path: Path) -> Iterator[sqlite3.Connection]:
    """Open an archive, or make it, and keep other servers out until it is closed."""
    with locked(path), ExitStack() as stack:
        try:
            connection = sqlite3.connect(
                path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            stack.enter_context(closing(connection))
            _prepare(connection, path)
        except sqlite3.Error as error:
            raise InputError(
                f"{path}: cannot be opened as a database ({error}). Name a file that "
                "unbraid serve made, or a new one. To read a chat export, use --load."
            ) from error
        yield connection


def _prepare(connection: sqlite3.Connection, path: Path) -> None:
    [(tables,)] = connection.execute("SELECT count(*) FROM sqlite_master")
    [(application,)] = connection.execute("PRAGMA application_id")
    [(version,)] = connection.execute("PRAGMA user_version")
    if tables and application != APPLICATION_ID:
        raise InputError(f"{path}: is another program's database. Name a new file.")
    if tables and version not in (*MIGRATIONS, schema.VERSION):
        raise InputError(
            f"{path}: its schema has version {version}, and this unbraid reads version "
            f"{schema.VERSION}. Upgrade unbraid, or name a new file."
        )
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA secure_delete = ON")
    if not tables or version != schema.VERSION:
        steps = map(MIGRATIONS.__getitem__, range(version, schema.VERSION))
        connection.executescript(
            f"BEGIN IMMEDIATE; {''.join(steps) if tables else schema.TABLES}"
            f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {schema.VERSION}; "
            "COMMIT;"
        )
    # The last run may have been killed between a deletion and the emptying of the log.
    empty_log(connection)


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """Make the changes within it all or none, and on disk once it ends."""
    try:
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            yield
    except sqlite3.OperationalError as error:
        raise OutputError(
            f"The database cannot be written ({error}), so nothing of this request was stored. "
            "Check the disk and any other program that has the file open, and send it again."
        ) from error


def empty_log(connection: sqlite3.Connection) -> bool:
    """Empty the write-ahead log, which holds old pages. False if a reader is in the way."""
    [(busy, _, _)] = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return not busy
