"""Reading the files of an export ahead of their turn, in several processes.

A file is read ahead only if that must give what reading it in its turn would. Any other is left
for its turn, and so is any that fails, so errors and warnings come as they do in one process.
"""

import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import Any, NamedTuple, NoReturn, cast

from unbraid.core.errors import InputError
from unbraid.core.messages import Message
from unbraid.core.workers import Workers, stop_if_unwanted
from unbraid.readers.channels.fragment import ChannelFragment
from unbraid.readers.channels.store import Spool, Store, packed, unpacked
from unbraid.readers.context import Options, ReadContext
from unbraid.readers.files.sources import Source, sources_of
from unbraid.readers.problems import Problems
from unbraid.readers.whole_file import read_whole

WORTH_A_PROCESS = 4 << 20
"""Fewer bytes than this are read in about the time that starting a worker takes."""

TASK = 1 << 20
"""Small files are handed over this many bytes at a time."""

_LARGEST = 32 << 20
"""A larger file is read in its turn, where its progress shows and its messages can go to disk."""

_HELD = 96 << 20
"""How many bytes of files may wait for their turn, once they have been read."""

_OWN_TO_A_PROCESS = ("/dev/fd/", "/dev/std", "/proc/")


class _Reading(NamedTuple):
    """What a file held. Each fragment's messages are packed in blocks beside it."""

    fragments: list[tuple[ChannelFragment, list[bytes]]]
    problems: Problems
    finish: Callable[[ReadContext], None] | None


class _Task(NamedTuple):
    """Files that follow one another, each with the path that was given for it, if there is one."""

    files: list[tuple[str | None, Source]]
    size: int


class _Outcome(NamedTuple):
    """A reading or None for each file, up to any that depends on the files before it."""

    readings: list[_Reading | None]
    is_dependent: bool = False


def read_ahead(
    files: Sequence[tuple[Any, Source]], options: Options, workers: Workers
) -> Iterator[ReadContext | None]:
    """Yield for each file what it holds, or None if it has to be read now.

    Args:
        files: Each with what the user gave for it, such as its folder or zip.
    """
    tasks = list(_tasks(files)) if workers.count > 1 else []
    sizes = [task.size for task in tasks]
    worth = min((sum(sizes) - max(sizes, default=0)) // WORTH_A_PROCESS + 1, len(tasks))
    if workers.start(worth) == 1:
        yield from (None for _ in files)
        return
    job, is_dependent = _Reader(replace(options, spool=cast(Spool, None), shared={})), False

    def start(task: _Task) -> Future[_Outcome] | None:
        if is_dependent or not task.size or not workers.has_room:
            return None
        return workers.submit(job, [(given, s.path, s.size) for given, s in task.files])

    def do(task: _Task) -> _Outcome:
        if is_dependent or not task.size:
            return _Outcome([])
        return _read_all([source for _, source in task.files], options)

    for task, outcome in workers.in_order(tasks, start, do, lambda task: task.size / _HELD):
        # The other files of such an export would depend on earlier ones too.
        is_dependent |= outcome.is_dependent
        readings = iter(outcome.readings)
        for _, source in task.files:
            reading = next(readings, None)
            yield reading and _restored(reading, source, options)


def _tasks(files: Sequence[tuple[Any, Source]]) -> Iterator[_Task]:
    """Gather files into tasks. One of size 0 holds a file that is not to be read ahead."""
    paths: dict[int, str | None] = {}
    gathered: list[tuple[str | None, Source]] = []
    size = 0
    for given, source in files:
        if id(given) not in paths:
            paths[id(given)] = _lasting_path(given)
        path = paths[id(given)]
        is_left = path is None or source.size > _LARGEST
        if gathered and (is_left or size >= TASK):
            yield _Task(gathered, size)
            gathered, size = [], 0
        if is_left:
            yield _Task([(None, source)], 0)
        else:
            gathered.append((path, source))
            size += source.size
    if gathered:
        yield _Task(gathered, size)


def _lasting_path(given: Any) -> str | None:
    """Return the path that was given, unless another process would find something else there."""
    if not isinstance(given, str | os.PathLike) or given == "-":
        return None
    path = Path(given)
    is_lasting = (path.is_file() or path.is_dir()) and not str(path).startswith(_OWN_TO_A_PROCESS)
    return str(path) if is_lasting else None


@dataclass(eq=False)
class _Reader:
    """Reads files in a worker. An open zip cannot be sent there, so it lists each input again."""

    options: Options
    _listed: dict[str | None, dict[tuple[PurePath, int], Source]] = field(default_factory=dict)
    _stack: ExitStack = field(default_factory=ExitStack)

    def __call__(self, files: list[tuple[str | None, PurePath, int]]) -> _Outcome:
        wanted = {given for given, _, _ in files}
        if wanted.isdisjoint(self._listed):
            self._stack.close()
            self._listed.clear()
        for given in wanted - self._listed.keys():
            self._listed[given] = {}
            # The caller has listed the same input, and has reported on it.
            with warnings.catch_warnings(action="ignore"), suppress(InputError):
                self._listed[given] = {(s.path, s.size): s for s in sources_of(given, self._stack)}
        found = [self._listed[given].get((path, size)) for given, path, size in files]
        return _read_all(found, self.options)


class _DependentError(Exception):
    """A file needs what other files of its export have shown."""


class _NothingShared:
    """Stands in for `Options.shared`, and raises at any use."""

    def _refuse(self, *_: object) -> NoReturn:
        raise _DependentError

    __contains__ = __getitem__ = __setitem__ = __getattr__ = _refuse


class _MemoryOnly(Spool):
    def spill(self, block: list[Message]) -> NoReturn:
        raise InputError("The file has too many messages to be held until its turn.")


def _read_all(sources: Sequence[Source | None], options: Options) -> _Outcome:
    readings: list[_Reading | None] = []
    try:
        for source in sources:
            readings.append(_read(source, options) if source else None)
    except _DependentError:
        return _Outcome(readings, is_dependent=True)
    return _Outcome(readings)


def _read(source: Source, options: Options) -> _Reading | None:
    alone = replace(options, spool=_MemoryOnly(), shared=cast(Any, _NothingShared()))
    try:
        context = read_whole(source, alone, lambda _: stop_if_unwanted())
    except InputError:
        return None
    fragments = [
        (replace(each, store=cast(Store, None)), list(map(packed, each.store.blocks())))
        for each in context.fragments
    ]
    return _Reading(fragments, context.problems, context.finish)


def _restored(reading: _Reading, source: Source, options: Options) -> ReadContext:
    context = ReadContext(source, options, lambda _: None)
    context.problems, context.finish = reading.problems, reading.finish
    for fragment, blocks in reading.fragments:
        messages = (m for block in blocks for m in unpacked(block, fragment.name))
        context.fragments.append(replace(fragment, store=Store(options.spool, messages)))
    return context
