"""Finding the files that a log was rotated to, and the old place in a log that was edited."""

import math
import os
import re
from contextlib import ExitStack, suppress
from difflib import SequenceMatcher
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO, NamedTuple

from unbraid.core.errors import InputError
from unbraid.live.shared_file import open_shared
from unbraid.readers.files.sources import sources_of

_COMPRESSED = r"\.(?:gz|bz2|xz|zst|zip)"
_DATE = r"\d{4}-?\d\d[\d_.-]*"
_SEARCHED = 1 << 20
"""After an edit, the lines last read are looked for within so many bytes of where they were."""


class Rotated(NamedTuple):
    """A file that was once the log. These sort from the oldest to the newest.

    Attributes:
        rank: Orders the files that were last written within one tick of the clock.
    """

    modified_ns: int
    rank: float
    path: Path


def open_unpacked(path: Path) -> BinaryIO:
    """Open a file, or a temporary copy of its content if it is compressed, so that it can seek."""
    if not re.fullmatch(_COMPRESSED, path.suffix):
        return open_shared(path)
    if path.suffix == ".zst":
        raise InputError(f"{path}: cannot be read, since it is compressed with zstd.")
    with ExitStack() as copy_on_error, ExitStack() as archive:
        copy = copy_on_error.enter_context(TemporaryFile())
        for source in sources_of(path, archive):
            copy.writelines(data for data, _ in source.chunks())
        copy_on_error.pop_all()
    return copy


def rotated_files(log: Path, like: Path | None = None) -> list[Rotated]:
    """List the files such as `c.log.1`, `c.1.log` and `c-20310301.log` beside `c.log`.

    Args:
        like: A file that is known to have been the log. Names that differ from its name only in
            their numbers count too. Otherwise `c-2.log` could be the log of another channel.
    """
    name, stem, suffix = map(re.escape, (log.name, log.stem, log.suffix))
    forms = [rf"{name}[-._](?:[\d_.-]+|old)", rf"{stem}(?:\.\d+|[-._]{_DATE}){suffix}"]
    if like and re.search(r"\d", like.name.removeprefix(log.stem)):
        forms.append(stem + re.sub(r"\d+", r"\\d+", re.escape(like.name.removeprefix(log.stem))))
    pattern = re.compile(rf"(?:{'|'.join(forms)})(?:{_COMPRESSED})?")
    found = []
    with suppress(OSError):
        for path in log.parent.iterdir():
            with suppress(OSError):
                if path != log and pattern.fullmatch(path.name) and not _is_being_packed(path):
                    found.append(Rotated(path.stat().st_mtime_ns, _rank(path, log), path))
    return sorted(found)


def _is_being_packed(path: Path) -> bool:
    return bool(re.fullmatch(_COMPRESSED, path.suffix)) and path.with_suffix("").exists()


def _rank(path: Path, log: Path) -> float:
    digits = (
        re.sub(r"\D", "", re.sub(f"{_COMPRESSED}$", "", path.name.removeprefix(log.stem))) or "0"
    )
    # A later date is newer, but a higher count is older.
    return int(digits) if len(digits) >= len("YYYYMM") else -int(digits)


def place_of(status: os.stat_result, among: list[Rotated]) -> Rotated | None:
    """Return the one of the rotated files that is this file, or was made by compressing it."""
    for each in among:
        with suppress(OSError):
            if os.path.samestat(each.path.stat(), status):
                return each
    # Compressing a file removes it, and gives its time to the new one.
    packed = (each for each in among if re.fullmatch(_COMPRESSED, each.path.suffix))
    return next((each for each in packed if each.modified_ns == status.st_mtime_ns), None)


def newer_than(modified_ns: int, among: list[Rotated]) -> list[Rotated]:
    """Return the rotated files that were last written after a time."""
    return [each for each in among if each[:2] > (modified_ns, math.inf)]


def offset_after_edit(file: BinaryIO, offset: int, last_read: bytes) -> int | None:
    """Return where the bytes that ended at `offset` end now, or None if most of them are gone."""
    *lines, unfinished = last_read.split(b"\n")
    if offset > len(last_read):
        del lines[:1]  # Only its end is known.
    start = file.seek(max(offset - _SEARCHED, 0))
    present = file.read(2 * _SEARCHED).split(b"\n")[:-1]
    blocks = SequenceMatcher(None, lines, present, autojunk=False).get_matching_blocks()[:-1]
    if not blocks or 2 * sum(block.size for block in blocks) < len(lines):
        return None
    # The lines after the last one that matches were edited, and were read in their old form.
    count = min(blocks[-1].b + len(lines) - blocks[-1].a, len(present))
    end = [*accumulate((len(line) + 1 for line in present[:count]), initial=start)][-1]
    file.seek(end)
    return end + len(unfinished) if file.read(len(unfinished)) == unfinished else None
