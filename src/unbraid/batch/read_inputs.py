"""The tasks that read the inputs, and so find out which parts the output needs."""

import hashlib
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any

from unbraid.batch.cutting import parts_of
from unbraid.batch.job import Job, digest
from unbraid.batch.plan import Input, Part
from unbraid.core.errors import InputError, UnbraidWarning, warn
from unbraid.core.log import Channel, Log
from unbraid.readers import read
from unbraid.readers.choice import ChannelChoice
from unbraid.readers.context import DamagedFileWarning, EmptyError

Survey = tuple[list[Input], list[str]]
"""Inputs with their parts, and the warnings that reading them drew."""

_LONGEST_HEAD = 1 << 28
_catching = threading.Lock()


def survey(paths: list[str], named: bool, finished: Input | None, job: Job) -> Survey:
    """Read and cut one export, unless it is as it was when its parts were finished.

    Args:
        named: Whether the user named it, rather than a folder that holds it.
    """
    job.linking()
    found = Input(paths, digest(job.signature, job.reading, _contents(paths)))
    if finished and finished.digest == found.digest:
        return [finished], []
    with _caught(found.errors) as texts:
        if log := _read_what_can_be(paths, job, found.errors, may_be_empty=not named):
            found.channels = [channel.name for channel in log.channels]
            found.export_keys = [each.export_key for each in log.channels if each.export_key]
            found.system_lines, found.not_understood = log.system_lines, log.not_understood
            found.parts = _parts(log.channels, log, job)
    return [found], texts


def survey_together(inputs: list[Input], read_with: str, job: Job) -> Survey:
    """Read exports as one log, which merges or renames their channels just as `split` does."""
    with _caught() as texts:
        log = _read_what_can_be([path for each in inputs for path in each.paths], job, [])
        if log is None:
            raise InputError("it can no longer be read")
        counts = [len(each.channels) for each in inputs]
        if sum(counts) != len(log.channels):
            # Channels were merged, and cannot be traced to one export each.
            counts = [len(log.channels), *(0 for _ in inputs[1:])]
        channels = iter(log.channels)
        return [
            replace(each, read_with=read_with, parts=_parts([*islice(channels, count)], log, job))
            for each, count in zip(inputs, counts, strict=True)
        ], texts


def survey_head(paths: list[str], share: float, job: Job) -> list[str]:
    """Cut the start of a long export, and return pieces that can be scored while all is read.

    This is only a guess at the pieces that `survey` will find. A piece is named by its content,
    so a wrong guess is never used.
    """
    with _caught(), suppress(InputError, OSError):
        head: list[str] | BytesIO = paths[: int(len(paths) * share) + 1]
        if len(paths) == 1:
            with Path(paths[0]).open("rb") as file:
                size = min(int(file.seek(0, 2) * share), _LONGEST_HEAD)
                file.seek(0)
                head = BytesIO(file.read(size))
            head.name = paths[0]
        log = read(head, **_every_channel(job))
        parts = _parts(log.channels, log, job)
        return [part.piece for part in parts[:-1] if part.cut]
    return []


def _every_channel(job: Job) -> dict[str, Any]:
    """One export need not hold every channel that was asked for, so they are chosen later."""
    return job.reading | {"channel": None, "exclude_channel": None}


def _parts(channels: Sequence[Channel], log: Log, job: Job) -> list[Part]:
    """Return the parts of those of a log's `channels` that were asked for."""
    choice = ChannelChoice.of(job.reading.get("channel"), job.reading.get("exclude_channel"))
    chosen = choice.found_among({each.name: each.category for each in log.channels})
    return list(parts_of([each for each in channels if each.name in chosen], job))


def _read_what_can_be(
    paths: list[str], job: Job, errors: list[str], *, may_be_empty: bool = False
) -> Log | None:
    """Read the files as one log, leaving out the bad ones and adding their faults to `errors`."""
    options = _every_channel(job)
    if len(paths) > 1:
        with suppress(InputError):
            return read(paths, **options)
        may_be_empty = True  # A quiet day among daily logs.
    sound = []
    for path in paths:
        try:
            log = read(path, **options)
            sound.append(path)
        except InputError as error:
            if may_be_empty and isinstance(error, EmptyError):
                warn(f"{error} The file is skipped.")
            else:
                errors.append(str(error))
    if len(paths) > 1 and sound:
        return read(sound, **options)
    return log if sound else None


def _contents(paths: list[str]) -> list[tuple[str, str]]:
    """Return a digest of each file. Unlike a size and a date, it cannot miss a change."""
    found = []
    for given in map(Path, paths):
        for path in sorted(given.rglob("*")) if given.is_dir() else [given]:
            # Reading says what is wrong with a file that cannot be opened.
            with suppress(OSError), path.open("rb") as file:
                found.append((str(path), hashlib.file_digest(file, "sha256").hexdigest()))
    return found


@contextmanager
def _caught(errors: list[str] | None = None) -> Iterator[list[str]]:
    """Gather the warnings of a block. Python has one filter for all threads, hence the lock.

    Args:
        errors: Takes those about a damaged file inside an export.
    """
    texts: list[str] = []
    with _catching:
        # Later tasks would repeat these warnings in the worker's log.
        warnings.simplefilter("ignore", UnbraidWarning)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UnbraidWarning)
            yield texts
    texts += (str(each.message) for each in caught if each.category is UnbraidWarning)
    if errors is not None:
        errors += dict.fromkeys(str(w.message) for w in caught if w.category is DamagedFileWarning)
