"""Refusing to write an output over one of the command's inputs."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from unbraid.core.errors import OutputError
from unbraid.core.files import StrPath, output_path
from unbraid.readers.files.sources import files_under

_NEVER_READ = (".html", ".md")


def refuse_to_overwrite(output: StrPath | None, inputs: Iterable[StrPath]) -> None:
    """Raise if the output is a URL, or is an input, is read as part of one, or holds one.

    The input `-` is whatever file stdin comes from.
    """
    if output is None or not (output_path(output).is_file() or Path(output).is_dir()):
        return
    target = Path(output).resolve()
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
    readable = Path(source).is_dir() and target.suffix not in _NEVER_READ
    if readable and any(map(target.samefile, files_under(Path(source)))):
        return f"this is part of the input {os.fspath(source)}"
    if Path(source).resolve().parent == target:
        return f"this folder holds the input {os.fspath(source)}"
    return None
