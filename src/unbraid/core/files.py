"""Writing files and folders so that they appear whole or not at all."""

import os
import re
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from unbraid.core.errors import OutputError

StrPath = str | os.PathLike[str]

# pathlib drops the second slash of a URL, and a single letter before the colon is a Windows drive.
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:/")

_PAUSES = (0.02, 0.1, 0.4, 1.0)


def paths_in(inputs: Iterable[object]) -> tuple[Path, ...]:
    """Return the absolute paths among some inputs, leaving out stdin and open files."""
    named = (each for each in inputs if isinstance(each, str | os.PathLike) and each != "-")
    return tuple(Path(each).absolute() for each in named)


def output_path(path: StrPath) -> Path:
    """Return the path of an output, or raise if it is a URL, which would become a local folder."""
    if _URL.match(os.fspath(path)):
        raise OutputError(
            f"{os.fspath(path)}: is a URL, and unbraid writes only to files. Write to a local or "
            "mounted folder, and copy the output from there."
        )
    return Path(path)


@contextmanager
def locked(path: StrPath) -> Iterator[None]:
    """Keep other runs from using a file. The lock goes with the process, however that ends."""
    import locket

    target = output_path(path).resolve()
    with ExitStack() as stack:
        # The file itself cannot hold the lock, since each save puts a new file in its place.
        lock = locket.lock_file(str(target.with_name(f".{target.name}.lock")), timeout=0)
        try:
            with _explained(Path(path)):
                stack.enter_context(lock)
        except locket.LockError as error:
            raise OutputError(
                f"{os.fspath(path)}: another run is using this file. Wait for it to end, "
                "or name another file."
            ) from error
        yield


@contextmanager
def whole_file(path: StrPath) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only if the block ends without an error."""
    target = output_path(path)
    with _explained(target):
        if target.exists() and not target.is_file():
            # A device or a pipe cannot be replaced, only written to.
            with target.open("wb") as file:
                yield file
            return
        target = target.resolve()
        draft = _draft_of(target)
        try:
            with draft.open("wb") as file:
                yield file
            if target.exists():
                shutil.copymode(target, draft)
            put_in_place(draft, target)
        finally:
            with suppress(OSError):
                draft.unlink()


@contextmanager
def whole_folder(path: StrPath) -> Iterator[Path]:
    """Give an empty folder whose files move into `path` only if the block ends without an error.

    Files already in `path` stay, unless a new file has the same name.
    """
    target = output_path(path).resolve()
    draft = _draft_of(target)
    with _explained(Path(path)):
        try:
            draft.mkdir(parents=True)
            yield draft
            if target.exists():
                shutil.copytree(draft, target, copy_function=put_in_place, dirs_exist_ok=True)
            else:
                draft.rename(target)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def put_in_place(draft: StrPath, target: StrPath) -> None:
    """Rename a file over another.

    Windows refuses while either is open, as it is for a moment in a virus scanner or a reader.
    """
    for pause in _PAUSES:
        with suppress(PermissionError):
            Path(draft).replace(target)
            return
        time.sleep(pause)
    Path(draft).replace(target)


def _draft_of(target: Path) -> Path:
    return target.with_name(f".{target.name[:40]}.{os.urandom(6).hex()}.draft")


@contextmanager
def _explained(target: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(
            f"{target}: cannot be written: {error.strerror or error}. "
            "Check that its folder exists, is writable and has free space, and that no other "
            "program has it open."
        ) from error
