"""What a language model has replied, kept in the user's cache so that it is paid for once."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

import msgspec

from unbraid.core.cache import cache_folder
from unbraid.core.errors import OutputError

Value = TypeVar("Value")


class ReplyCache:
    """Values by a digest of what was asked. Any thread may call it, and several runs may share it.

    Args:
        asked_of: The endpoint and the model. What others replied is not used.
    """

    def __init__(self, asked_of: tuple[str, ...]) -> None:
        self.path = cache_folder().expanduser() / "replies.sqlite"
        self._asked_of, self._lock = asked_of, threading.Lock()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        # Summaries of private chat are kept here.
        self.path.touch(0o600)
        with self._explained():
            self._db = sqlite3.connect(self.path, timeout=60, check_same_thread=False)
            self._db.execute("CREATE TABLE IF NOT EXISTS replies (key BLOB PRIMARY KEY, value)")

    def key(self, *asked: str | None) -> bytes:
        """Return the key of a question, given in parts."""
        return hashlib.sha256(json.dumps([*self._asked_of, *asked]).encode()).digest()[:16]

    def get(self, key: bytes, kind: type[Value]) -> Value | None:
        """Return what is kept under a key, if anything."""
        with self._explained():
            row = self._db.execute("SELECT value FROM replies WHERE key = ?", (key,)).fetchone()
            return row and msgspec.json.decode(row[0], type=kind)

    def keep(self, values: Mapping[bytes, object]) -> None:
        """Keep some values, all or none."""
        rows = [(key, msgspec.json.encode(value)) for key, value in values.items()]
        with self._explained(), self._db:
            self._db.executemany("INSERT OR REPLACE INTO replies VALUES (?, ?)", rows)

    def close(self) -> None:
        """Close the file."""
        with self._lock:
            self._db.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.Error, msgspec.DecodeError) as error:
            raise OutputError(
                f"{self.path}: the kept replies cannot be used ({error}). Check that the disk has "
                "space, or delete the file to ask afresh."
            ) from error
