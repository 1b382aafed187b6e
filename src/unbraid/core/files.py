"""Writing files and folders so that they appear whole or not at all."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from unbraid.core.errors import OutputError

StrPath = str | os.PathLike[str]


def paths_in(inputs: Iterable[object]) -> tuple[Path, ...]:
    """Return the absolute paths among some inputs, leaving out stdin and open files."""
    named = (each for each in inputs if isinstance(each, str | os.PathLike) and each != "-")
    return tuple(Path(each).absolute() for each in named)


@contextmanager
def whole_file(path: StrPath) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only if the block ends without an error."""
    target = Path(path)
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
            draft.replace(target)
        finally:
            with suppress(OSError):
                draft.unlink()


@contextmanager
def whole_folder(path: StrPath) -> Iterator[Path]:
    """Give an empty folder whose files move into `path` only if the block ends without an error.

    Files already in `path` stay, unless a new file has the same name.
    """
    target = Path(path).resolve()
    draft = _draft_of(target)
    with _explained(Path(path)):
        try:
            draft.mkdir(parents=True)
            yield draft
            if target.exists():
                shutil.copytree(draft, target, copy_function=os.replace, dirs_exist_ok=True)
            else:
                draft.rename(target)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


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
            "Check that its folder exists, is writable and has free space."
        ) from error
