"""Knowing an archive by its first bytes, and opening it so that nothing in it changes."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from unbraid.core.errors import InputError

if TYPE_CHECKING:
    import sqlite3

APPLICATION_ID = 0x756E6272  # "unbr"

_SQLITE = b"SQLite format 3\0"
_ID_BYTES = slice(68, 72)


def starts_archive(head: bytes) -> bool:
    """Say whether these are the first bytes of an archive."""
    return head.startswith(_SQLITE) and head[_ID_BYTES] == APPLICATION_ID.to_bytes(4, "big")


def is_archive(source: object) -> bool:
    """Say whether something is the path of an archive.

    Do not ask while this process has the archive open: closing any handle of a file releases the
    locks that SQLite holds on it.
    """
    if not (isinstance(source, str | os.PathLike) and Path(source).is_file()):
        return False
    try:
        with Path(source).open("rb") as file:
            return starts_archive(file.read(_ID_BYTES.stop))
    except OSError:
        return False


def lone_archive(source: object) -> Path | None:
    """Return the path of an archive, if that is all that a source or a list of sources holds."""
    given: Sequence[Any] = source if isinstance(source, list | tuple) else [source]
    return Path(given[0]) if len(given) == 1 and is_archive(given[0]) else None


def sqlite_uri(path: PurePath, query: str) -> str:
    """Return the URI by which SQLite opens an absolute path."""
    address = path.as_uri().removeprefix("file:")
    # SQLite refuses a host, so the server of a Windows network share has to be part of the path.
    return f"file:{'' if address.startswith('///') else '//'}{address}?{query}"


@contextmanager
def opened_to_read(path: Path) -> "Iterator[sqlite3.Connection]":
    """Yield a connection that sees the archive as it is now, whatever others write meanwhile."""
    import sqlite3

    real = path.resolve()
    if os.access(real, os.W_OK) and os.access(real.parent, os.W_OK):
        # Only a connection that may write can remove the write-ahead log when it closes.
        mode = "mode=rw"
    else:
        mode = "mode=ro" if Path(f"{real}-wal").exists() else "immutable=1"
    try:
        with closing(sqlite3.connect(sqlite_uri(real, mode), uri=True, timeout=30)) as db:
            db.execute("PRAGMA query_only = ON")
            db.execute("BEGIN")
            yield db
    except sqlite3.DatabaseError as error:
        raise InputError(
            f"{path}: the archive cannot be read ({error}). If it is damaged, restore a copy, or "
            "add the exports to a new one."
        ) from error
