"""Reading the records that unbraid wrote back into a result."""

import codecs
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from typing import IO, Any

from unbraid.core.errors import InputError, warn
from unbraid.core.files import StrPath
from unbraid.core.links import Links
from unbraid.core.progress import Progress
from unbraid.core.records import Record
from unbraid.readers.channels.saved_channel import SavedChannel, parse_record
from unbraid.readers.channels.store import Spool
from unbraid.readers.choice import ChannelChoice
from unbraid.readers.files.archive_file import is_archive
from unbraid.readers.files.sources import Source, sources_of
from unbraid.readers.formats.saved_table import saved_rows

Saved = StrPath | IO[bytes]

_LINK_FIELDS = {"parent", "thread", "confidence", "source"}
_LONGEST_FIRST_LINE = 1 << 24
_WARNINGS = 5


def read_links(
    given: Sequence[Saved], choice: ChannelChoice, progress: Progress, before: Iterable[Record]
) -> list[Links]:
    """Return each channel's links. See `unbraid.read_results`.

    Args:
        before: Records that come before those of the files.
    """
    categories: dict[str, str | None] = {}
    spool, rooms = Spool(), dict[str, SavedChannel]()
    with ExitStack() as stack:
        files = [file for each in given for file in _files(each, stack)]
        for record in chain(before, _records(files, progress)):
            name = record.channel
            if name not in rooms:
                rooms[name] = SavedChannel(name, spool)
            categories[name] = record.channel_category
            rooms[name].add(record)
    where = files[0].name if files else "The input"
    if not rooms:
        raise InputError(f"{where}: holds no records. Make some with unbraid split --to jsonl.")
    return [rooms[name].links() for name in choice.among(categories)]


def holds_results(source: Saved) -> bool:
    """Say whether each file of an input starts with a saved record, or it is an archive.

    An open file is rewound.
    """
    if is_archive(source):
        return True
    try:
        with ExitStack() as stack:
            files = _files(source, stack)
            return bool(files) and all(map(_starts_with_record, files))
    except InputError:
        return False
    finally:
        if not isinstance(source, str | os.PathLike):
            source.seek(0)


def _starts_with_record(file: Source) -> bool:
    head = b""
    for data, _ in _chunks(file):
        head += data
        if b"\n" in data or b"{" not in head[:4] or len(head) > _LONGEST_FIRST_LINE:
            break
    try:
        record = json.loads(head.partition(b"\n")[0])
    except (ValueError, RecursionError):
        return False
    return isinstance(record, dict) and record.keys() >= _LINK_FIELDS


def _files(source: Saved, stack: ExitStack) -> list[Source]:
    # A folder of parts has a _manifest.json too.
    return [each for each in sources_of(source, stack) if each.named or each.path.name[0] != "_"]


def _records(files: list[Source], progress: Progress) -> Iterator[Record]:
    skipped = done = 0
    total = sum(file.size for file in files)
    for file in files:
        lines: Iterable[bytes | dict[str, Any]] = saved_rows(file) or _lines(
            file, done, total, progress
        )
        for number, line in enumerate(lines, 1):
            try:
                if isinstance(line, dict) or line.strip():
                    yield parse_record(line)
            except ValueError as error:
                problem = f"{file.name}:{number}: not a saved record ({error})"
                if number == 1:
                    advice = "Give a JSONL, CSV or Parquet file made by unbraid split."
                    raise InputError(f"{problem}. {advice}") from error
                skipped += 1
                if skipped <= _WARNINGS:
                    warn(f"{problem}. It is skipped; split the log again to mend the file.")
        done += file.size
    if skipped > _WARNINGS:
        warn(f"{skipped - _WARNINGS:,} more lines are not saved records, and are skipped.")


def _lines(file: Source, done: int, total: int, progress: Progress) -> Iterator[bytes]:
    rest = b""
    for data, within in _chunks(file):
        *lines, rest = (rest + data).split(b"\n")
        yield from lines
        progress("Reading", done + within, total)
    yield rest


def _chunks(file: Source) -> Iterator[tuple[bytes, int]]:
    """Yield a file's content as UTF-8. Windows PowerShell saves what follows `>` as UTF-16."""
    decoder = None
    for number, (data, within) in enumerate(file.chunks()):
        if number == 0 and data.startswith(codecs.BOM_UTF16_LE):
            decoder = codecs.getincrementaldecoder("utf-16")("replace")
        yield (decoder.decode(data).encode() if decoder else data), within
