"""Where a live log's bytes come from: a growing file, or a pipe."""

import os
import queue
import re
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, Protocol

from unbraid.core.errors import InputError, warn
from unbraid.live.state import FilePosition

_BLOCK = 1 << 18
_LANDMARK = 1024
"""This many bytes before the read position are kept, to recognise the file after a change."""

_PAUSE = 0.05
"""Seconds that `read` waits when nothing has come."""


class Source(Protocol):
    """Bytes as they are written."""

    def read(self) -> bytes | None:
        """Return what has come, which after a short wait may be nothing; None at the end."""

    def state(self) -> FilePosition | None:
        """Return how far it has been read; None for a pipe."""

    def restore(self, state: FilePosition | None) -> None:
        """Go on from where `state` was taken, if that is possible."""

    def close(self) -> None:
        """Let go of the file."""


def open_source(name: str) -> Source:
    """Open a file by its path, or stdin by "-"."""
    if name == "-":
        if sys.stdin is None:
            raise InputError("stdin: is closed. Pipe a log in, or name a file.")
        return Pipe(sys.stdin.buffer)
    path = Path(name)
    try:
        return GrowingFile(path) if path.is_file() else Pipe(path.open("rb"))
    except OSError as error:
        raise InputError(
            f"{name}: {error.strerror}. Name a log that is being written, or - for stdin."
        ) from error


class GrowingFile:
    """A file read from its start and then as it grows, through rotation and truncation."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file: BinaryIO = path.open("rb", buffering=0)
        self._offset, self._landmark = 0, b""

    def read(self) -> bytes:
        # Looked at before reading, so that the old file is drained after the writer has left it.
        replaced = self._is_replaced()
        data = self._after_landmark(self._file, _BLOCK)
        if data is None:
            return b"" if self._find_copy() else self._reopen(lost=True)
        if data:
            self._offset += len(data)
            self._landmark = (self._landmark + data)[-_LANDMARK:]
        elif replaced:
            return self._reopen(lost=False)
        else:
            time.sleep(_PAUSE)
        return data

    def state(self) -> FilePosition | None:
        return FilePosition(self._offset, self._landmark.hex())

    def restore(self, state: FilePosition | None) -> None:
        if state is not None:
            self._offset, self._landmark = state.offset, bytes.fromhex(state.landmark)

    def close(self) -> None:
        self._file.close()

    def _after_landmark(self, file: BinaryIO, size: int) -> bytes | None:
        """Return the bytes that follow what was read, or None if the file does not hold that."""
        file.seek(self._offset - len(self._landmark))
        data = file.read(len(self._landmark) + size)
        return data[len(self._landmark) :] if data.startswith(self._landmark) else None

    def _is_replaced(self) -> bool:
        try:
            named = self._path.stat()
        except FileNotFoundError:
            return False
        # While the new file is empty, the writer may still be adding to the old one.
        return named.st_size > 0 and not os.path.samestat(named, os.fstat(self._file.fileno()))

    def _find_copy(self) -> bool:
        """Turn to the rotated copy beside the log, if any: it has the lines not read in time."""
        with suppress(OSError):
            for path in sorted(self._path.parent.iterdir()):
                if path.name.startswith(self._path.stem) and path.is_file():
                    with suppress(OSError), path.open("rb") as file:
                        if self._after_landmark(file, 0) is not None:
                            self._turn_to(path)
                            return True
        return False

    def _reopen(self, *, lost: bool) -> bytes:
        """Turn to the file that comes next. Return a line end if the old one lacked its last."""
        try:
            self._turn_to(self._path if lost else self._successor())
        except FileNotFoundError:
            time.sleep(_PAUSE)
            return b""
        if self._after_landmark(self._file, 0) is not None:
            return b""  # The same log, saved again under its name.
        if lost:
            warn(f"{self._path}: was truncated or rewritten, so it is read from its start.")
        unfinished = not self._landmark.endswith(b"\n")
        self._offset, self._landmark = 0, b""
        return b"\n" if unfinished else b""

    def _successor(self) -> Path:
        """Return the log, unless it was rotated again in between: then the oldest unread file."""
        rotated = re.compile(rf"{re.escape(self._path.name)}[-.][\d_-]+")
        written = os.fstat(self._file.fileno()).st_mtime_ns
        with suppress(OSError):
            paths = (path for path in self._path.parent.iterdir() if rotated.fullmatch(path.name))
            times = [(path.stat().st_mtime_ns, path) for path in paths]
            return min((each for each in times if each[0] > written), default=(0, self._path))[1]
        return self._path

    def _turn_to(self, path: Path) -> None:
        file = path.open("rb", buffering=0)
        self._file.close()
        self._file = file


class Pipe:
    """Stdin or a named pipe. A thread reads it, so that a silent writer holds nothing up."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._blocks: queue.Queue[bytes | OSError] = queue.Queue(maxsize=4)
        threading.Thread(target=self._pump, daemon=True).start()

    def _pump(self) -> None:
        # A buffered read would wait for a whole block, and hold a lock that Python needs to exit.
        raw = getattr(self._file, "raw", self._file)
        try:
            while block := raw.read(_BLOCK):
                self._blocks.put(block)
        except OSError as error:
            self._blocks.put(error)
        self._blocks.put(b"")

    def read(self) -> bytes | None:
        try:
            block = self._blocks.get(timeout=_PAUSE)
        except queue.Empty:
            return b""
        if isinstance(block, OSError):
            raise block
        return block or None

    def state(self) -> FilePosition | None:
        return None

    def restore(self, state: FilePosition | None) -> None:
        """Do nothing: a pipe brings only what is new."""

    def close(self) -> None:
        """Do nothing: closing would wait for the thread's read."""
