"""Refusing to write an output over one of the command's inputs."""

import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from unbraid.core.errors import OutputError
from unbraid.core.files import StrPath, output_path
from unbraid.readers.files.archive_file import is_archive
from unbraid.readers.files.sources import files_under

# The pages that unbraid writes forbid every request. No export's page does.
_OWN_PAGE = re.compile(rb"""Content-Security-Policy"\s+content="default-src 'none';""")


def refuse_to_overwrite(output: StrPath | None, inputs: Iterable[StrPath]) -> None:
    """Raise if the output is a URL, an archive or an input, is part of an input, or holds one.

    The input `-` is whatever file stdin comes from.
    """
    if output is None or not (output_path(output).is_file() or Path(output).is_dir()):
        return
    target = Path(output).resolve()
    if is_archive(re.sub("-(wal|shm)$", "", str(target))):
        raise OutputError(
            f"{os.fspath(output)}: is an archive, and an output never replaces one. Write to "
            "another path, or store chat in it with unbraid add."
        )
    for source in inputs:
        # An input that is gone, or a stdin that is no file, cannot be overwritten.
        with suppress(OSError, ValueError, AttributeError):
            if clash := _clash(target, source):
                raise OutputError(f"{os.fspath(output)}: {clash}. Write to another path.")


def _clash(target: Path, source: StrPath) -> str | None:
    status = os.fstat(sys.stdin.fileno()) if source == "-" else Path(source).stat()
    if os.path.samestat(status, target.stat()):
        return "this is also the input"
    if source == "-":
        return None
    if Path(source).is_dir() and target.is_file() and _is_part_of(Path(source), target):
        return f"this is part of the input {os.fspath(source)}"
    if Path(source).resolve().parent.samefile(target):
        return f"this folder holds the input {os.fspath(source)}"
    return None


def _is_part_of(folder: Path, target: Path) -> bool:
    """Say whether a file belongs to the export in a folder, if only as a list of its users."""
    with target.open("rb") as file:
        start = file.read(2048)
    if not start or _OWN_PAGE.search(start):
        return False
    if target.is_relative_to(folder.resolve()):
        steps = target.relative_to(folder.resolve()).parts
        is_notes = target.suffix in (".md", ".markdown") and target.name != "chat.md"
        if not is_notes and not any(step.startswith(".") for step in steps):
            return True
    return any(map(target.samefile, files_under(folder)))
