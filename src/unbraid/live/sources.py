"""Where a live log's bytes come from: a growing file, or a pipe."""

import os
import queue
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, Protocol

from unbraid.core.errors import InputError, warn
from unbraid.live import rotation
from unbraid.live.shared_file import open_shared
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
        self._file: BinaryIO = open_shared(path)
        self._offset, self._landmark = 0, b""
        self._opened_as = path
        # The status of the compressed file, while `_file` is a copy of its content.
        self._packed: os.stat_result | None = None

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
        position = FilePosition(self._offset, self._landmark.hex())
        if not self._offset:
            earlier = rotation.rotated_files(self._path)
            if own := rotation.place_of(self._status(), earlier):
                earlier = [each for each in earlier if each < own]
            position.last_rotated_ns = earlier[-1].modified_ns if earlier else 0
        return position

    def restore(self, state: FilePosition | None) -> None:
        if state is None:
            return
        self._offset, self._landmark = state.offset, bytes.fromhex(state.landmark)
        if state.last_rotated_ns is not None:
            rotated = rotation.rotated_files(self._path)
            self._turn_to_first(rotation.newer_than(state.last_rotated_ns, rotated))

    def close(self) -> None:
        self._file.close()

    def _status(self) -> os.stat_result:
        return self._packed or os.fstat(self._file.fileno())

    def _after_landmark(self, file: BinaryIO, size: int) -> bytes | None:
        """Return the bytes that follow what was read, or None if the file does not hold that."""
        file.seek(self._offset - len(self._landmark))
        data = file.read(len(self._landmark) + size)
        return data[len(self._landmark) :] if data.startswith(self._landmark) else None

    def _is_replaced(self) -> bool:
        try:
            named = self._path.stat()
        except (FileNotFoundError, PermissionError):
            # Windows denies access to a deleted file for as long as it is open.
            return False
        # While the new file is empty, the writer may still be adding to the old one.
        return named.st_size > 0 and not os.path.samestat(named, self._status())

    def _find_copy(self) -> bool:
        """Turn to the rotated copy beside the log, if any: it has the lines not read in time."""
        with suppress(OSError):
            for path in sorted(self._path.parent.iterdir()):
                if path.name.startswith(self._path.stem) and path.is_file():
                    with suppress(OSError, InputError), rotation.open_unpacked(path) as file:
                        if self._after_landmark(file, 0) is not None:
                            self._turn_to(path)
                            return True
        return False

    def _reopen(self, *, lost: bool) -> bytes:
        """Turn to the file that comes next. Return a line end if the old one lacked its last."""
        rotated = rotation.rotated_files(self._path, like=self._opened_as)
        own = rotation.place_of(self._status(), rotated)
        if own:
            unread = [each for each in rotated if each > own]
        else:
            unread = rotation.newer_than(self._status().st_mtime_ns, rotated)
        try:
            self._turn_to_first([] if lost else unread)
        except FileNotFoundError:
            time.sleep(_PAUSE)
            return b""
        if self._after_landmark(self._file, 0) is not None:
            return b""  # The same log, saved again under its name.
        if lost or not own:
            if self._find_place():
                warn(f"{self._path}: was edited. It is read on from the last line that was read.")
                return b""
            warn(f"{self._path}: was truncated or rewritten, so it is read from its start.")
        unfinished = not self._landmark.endswith(b"\n")
        self._offset, self._landmark = 0, b""
        return b"\n" if unfinished else b""

    def _turn_to_first(self, unread: list[rotation.Rotated]) -> None:
        """Turn to the oldest of the rotated files that can be read, or else to the log."""
        for each in unread:
            try:
                self._turn_to(each.path)
                return
            except InputError as error:
                warn(f"{error} Its lines are left out: unpack it, and run unbraid split on it.")
        self._turn_to(self._path)

    def _find_place(self) -> bool:
        """Move to the end of what was read, in a file whose earlier lines have been changed."""
        offset = rotation.offset_after_edit(self._file, self._offset, self._landmark)
        if offset is not None:
            start = self._file.seek(max(offset - _LANDMARK, 0))
            self._offset, self._landmark = offset, self._file.read(offset - start)
        return offset is not None

    def _turn_to(self, path: Path) -> None:
        status, file = path.stat(), rotation.open_unpacked(path)
        self._file.close()
        self._file, self._opened_as = file, path
        self._packed = None if file.name == str(path) else status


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
