"""The SQLite file: opening it, its versions and its transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from unbraid.archive import schema
from unbraid.archive.migrations import MIGRATIONS
from unbraid.core.errors import InputError, OutputError
from unbraid.core.files import locked, output_path
from unbraid.readers.files.archive_file import APPLICATION_ID, opened_to_read

_BUSY_SECONDS = 20
"""How long a change waits for another process's transaction."""

_LOG_BUSY_SECONDS = 0.05


@contextmanager
def open_database(path: Path) -> Iterator[sqlite3.Connection]:
    """Open an archive to change it, or make it. Other processes may have it open too."""
    with ExitStack() as stack:
        try:
            connection = sqlite3.connect(
                output_path(path), _BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            stack.enter_context(closing(connection))
            _prepare(connection, path)
        except sqlite3.OperationalError as error:
            raise InputError(
                f"{path}: cannot be opened as an archive ({error}). Check that its folder exists, "
                "is writable and has free space."
            ) from error
        except sqlite3.Error as error:
            raise InputError(
                f"{path}: cannot be opened as an archive ({error}). Name one that unbraid made, or "
                "a new file. If it is a chat export, store it with: unbraid add ARCHIVE EXPORT"
            ) from error
        yield connection


@contextmanager
def snapshot(path: Path) -> Iterator[sqlite3.Connection]:
    """Open an archive to read it as it is now. One of an earlier version is left unchanged."""
    with opened_to_read(path) as connection:
        if _version(connection, path) == schema.VERSION:
            yield connection
            return
        # SQLite keeps a database without a name in a temporary file.
        with closing(sqlite3.connect("", isolation_level=None)) as copy:
            connection.backup(copy)
            connection.rollback()
            _upgrade(copy, _version(copy, path))
            yield copy


def _version(connection: sqlite3.Connection, path: Path) -> int:
    """Return the version of the schema, or 0 for an empty file."""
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
    return version if tables else 0


def _prepare(connection: sqlite3.Connection, path: Path) -> None:
    connection.execute("PRAGMA secure_delete = ON")
    if _version(connection, path) != schema.VERSION:
        # This is a server's lock. One of an earlier release must not have its tables changed.
        with locked(path):
            if (version := _version(connection, path)) != schema.VERSION:
                _upgrade(connection, version)
    # A new file gets its header before this, so that others can tell at once what it is.
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")
    # The last run may have been killed between a deletion and the emptying of the log.
    with suppress(OutputError):
        empty_log(connection)


def _upgrade(connection: sqlite3.Connection, version: int) -> None:
    steps = map(MIGRATIONS.__getitem__, range(version, schema.VERSION))
    connection.executescript(
        f"BEGIN IMMEDIATE; {''.join(steps) if version else schema.TABLES}"
        f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {schema.VERSION}; COMMIT;"
    )


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """Make the changes within it all or none, and on disk once it ends."""
    try:
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            yield
    except sqlite3.OperationalError as error:
        raise OutputError(
            f"The archive cannot be written ({error}), so this change was not stored. Check the "
            "disk and any other program that has the file open, and try again."
        ) from error


def empty_log(connection: sqlite3.Connection) -> bool:
    """Empty the write-ahead log, which holds old pages. False if a reader is in the way."""
    connection.execute(f"PRAGMA busy_timeout = {_LOG_BUSY_SECONDS * 1000:.0f}")
    try:
        [(busy, _, _)] = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    except sqlite3.OperationalError as error:
        raise OutputError(
            f"The archive cannot be written ({error}), so erased text is still on disk. Make room "
            "on the disk, and try again."
        ) from error
    finally:
        connection.execute(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")
    return not busy
