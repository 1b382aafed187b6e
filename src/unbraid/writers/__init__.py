"""Writing a result in each of the output formats.

A format is a module here with a function `write(channels, file)`, imported only when it is used.
ConvoKit's is a folder, and its module is given the folder's path.
"""

import os
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import BinaryIO

from unbraid.core.errors import OutputError, require
from unbraid.core.files import StrPath, whole_file, whole_folder
from unbraid.core.links import By, Links

FORMATS: dict[str, tuple[str, ...]] = {
    "jsonl": (".jsonl", ".ndjson"),
    "html": (".html", ".htm"),
    "csv": (".csv",),
    "parquet": (".parquet",),
    "markdown": (".md", ".markdown"),
    "convokit": (),
    "graph": (".graph", ".graphs.txt", ".graph.txt"),
    "clusters": (".clusters", ".clusters.txt"),
    "threads": (".txt",),
}
"""Each format's file endings, the usual one first. The first format to match a name is taken."""

_FOR_PEOPLE = ("markdown", "threads")


def choose_format(
    path: StrPath | None, to: str | None, formats: dict[str, tuple[str, ...]] = FORMATS
) -> str:
    """Return `to` if it is a format, else the one that the path's ending stands for, else JSONL."""
    if to is not None:
        if to not in formats:
            raise OutputError(f'"{to}" is not an output format. Choose from {", ".join(formats)}.')
        return to
    if path is None:
        return "jsonl"
    name = Path(path).name.lower()
    for format_name, endings in formats.items():
        if name.endswith(endings):
            return format_name
    usual = ", ".join(endings[0] for endings in formats.values() if endings)
    raise OutputError(
        f"{os.fspath(path)}: the name does not say which format to write. "
        f"End it in one of {usual}, or name the format with --to."
    )


def write(
    channels: Sequence[Links],
    target: StrPath | BinaryIO,
    *,
    to: str | None = None,
    by: By = "topic",
) -> None:
    """Write a result to a path, whole or not at all, or to an open binary file.

    Args:
        to: The format. By default a path's ending says which, and an open file gets JSONL.
        by: What the formats for people are grouped by. Records always name both.
    """
    path = target if isinstance(target, str | os.PathLike) else None
    to = choose_format(path, to)
    check_format(to, has_path=path is not None)
    grouped = [links.by(by) for links in channels]
    channels = grouped if to in _FOR_PEOPLE else channels
    writer = import_module(f"{__name__}.{to}")
    # The page finds requests by topic even where it shows threads, so it does its own grouping.
    options = {"by": by} if to == "html" else {}
    if path is None:
        writer.write(channels, target, **options)
        return
    with whole_folder(path) if to == "convokit" else whole_file(path) as draft:
        writer.write(channels, draft, **options)


def check_format(to: str, *, has_path: bool) -> None:
    """Raise if a format cannot be written, so that this is known before any long work."""
    if to == "convokit" and not has_path:
        raise OutputError("A ConvoKit corpus is a folder. Name one with -o.")
    if to == "parquet":
        require("pyarrow", extra="parquet", purpose="Writing Parquet")
