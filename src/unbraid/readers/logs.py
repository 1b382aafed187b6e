"""Making a `Log` of whatever a user gives: files, folders, archives, frames or messages."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from functools import partial
from io import BytesIO
from pathlib import PurePath
from typing import Any

from unbraid.core.errors import InputError, UnbraidWarning, warn
from unbraid.core.files import StrPath, paths_in
from unbraid.core.log import Log
from unbraid.core.messages import Message
from unbraid.core.process import collector_paused
from unbraid.core.progress import Progress, silent
from unbraid.core.workers import Workers
from unbraid.readers.ahead import read_ahead
from unbraid.readers.channels.fragment import ChannelFragment
from unbraid.readers.channels.merge import assemble
from unbraid.readers.channels.own_output import without_own_output
from unbraid.readers.channels.store import Spool
from unbraid.readers.choice import ChannelChoice, Chosen, Patterns
from unbraid.readers.context import (
    DamagedFileWarning,
    EmptyError,
    NotChatError,
    Options,
    ReadContext,
)
from unbraid.readers.corrections import read_corrections, with_corrections
from unbraid.readers.files.limits import LimitError
from unbraid.readers.files.sources import Source, sources_of
from unbraid.readers.formats import discord_server
from unbraid.readers.formats.acceptance import format_of, is_chat, no_speech
from unbraid.readers.formats.frames import read_frame
from unbraid.readers.formats.registry import check_format_name
from unbraid.readers.objects import log_of
from unbraid.readers.whole_file import read_whole

_SKIPPED_FILES_SHOWN = 5


def read(
    source: Any,
    *,
    format: str | None = None,
    channel: Chosen = None,
    exclude_channel: Patterns = None,
    date_order: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    corrections: StrPath | None = None,
    workers: int = 1,
    progress: Progress = silent,
) -> Log:
    """Read a chat export, detecting its format.

    Args:
        source: The path of a file, folder or zip; "-" for stdin; an open file; a list of these;
            or a pandas frame.
        format: A name that `--from` takes, if the content does not tell.
        channel: The channel, category or forum to read, or several; `*` and `?` are wildcards.
            The default is all.
        exclude_channel: The same, for what to leave out.
        date_order: `dmy`, `mdy` or `ymd`, for dates that the file leaves ambiguous.
        columns: A table's column for each field, as in `{"speaker": "Agent"}`.
        encoding: The text's encoding, such as `cp1252`. The default is a guess from the start of
            each file.
        corrections: A corrections file, which is applied when the log is split or scored.
        workers: How many processes may share the files; the result is the same. Above 1, a
            script needs the usual `if __name__ == "__main__":` guard.
        progress: Called now and then with a description, the bytes read and their total.

    Raises:
        InputError: The input is missing, damaged, not chat, or without messages. What can be
            skipped draws an `UnbraidWarning` instead.
    """
    with Workers(workers) as processes:
        return read_with(
            source,
            processes,
            format=format,
            channel=channel,
            exclude_channel=exclude_channel,
            date_order=date_order,
            columns=columns,
            encoding=encoding,
            corrections=corrections,
            progress=progress,
        )


def read_with(
    source: Any,
    workers: Workers,
    on_growth: Callable[[Sequence[Message]], None] | None = None,
    *,
    format: str | None = None,
    channel: Chosen = None,
    exclude_channel: Patterns = None,
    date_order: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    corrections: StrPath | None = None,
    progress: Progress = silent,
) -> Log:
    """Do what `read` does, with workers that may go on to other work. See `Spool.on_growth`."""
    wanted, spool = ChannelChoice.of(channel, exclude_channel), Spool()
    options = Options(
        format and format.lower(), date_order, dict(columns or {}), wanted, encoding, spool
    )
    check_format_name(options.format)
    rows = None if corrections is None else read_corrections(corrections)
    spool.on_growth = on_growth
    log = _read(source, options, workers, progress)
    spool.on_growth = None
    return log if rows is None else with_corrections(log, rows, chosen=bool(wanted))


def _read(source: Any, options: Options, workers: Workers, progress: Progress) -> Log:
    wanted = options.channels
    if _is_frame(source):
        frame = Source("The frame", PurePath("chat"), 0, lambda: nullcontext(BytesIO()))
        fill = partial(read_frame, frame=source)
        context = read_whole(frame, options, lambda _: None, fill)
        context.problems.warn()
        return assemble(context.fragments, channels=wanted, not_understood=context.problems.skipped)
    given = list(source) if isinstance(source, list | tuple) else [source]
    if not given:
        raise InputError("No log was named. Give a file, a folder or a zip.")
    with ExitStack() as stack, collector_paused():
        inputs = [(each, sources_of(each, stack)) for each in given]
        fragments, skipped = _read_all(inputs, options, workers, progress)
        discord_server.complete(fragments, wanted)
    return replace(
        assemble(fragments, channels=wanted, not_understood=skipped), paths=paths_in(given)
    )


def as_log(chat: Any, read: Callable[[Any], Log] = read) -> Log:
    """Return a Log for a Log, anything that `read` takes, or Messages or dicts in order."""
    if isinstance(chat, Log):
        return chat
    listed = chat if isinstance(chat, list | tuple) and chat else [chat]
    if _is_frame(chat) or all(isinstance(each, str | os.PathLike) for each in listed):
        return read(chat)
    if hasattr(chat, "read"):
        return read(chat)
    if not isinstance(chat, Iterable) or isinstance(chat, Mapping | bytes):
        raise InputError(
            f"Cannot split a {type(chat).__name__}. Give a log from unbraid.read, a path, "
            "a data frame, or a list of Messages or dicts."
        )
    return log_of(chat)


def _is_frame(source: Any) -> bool:
    return hasattr(source, "itertuples")


def _read_all(
    inputs: list[tuple[Any, list[Source]]], options: Options, workers: Workers, progress: Progress
) -> tuple[list[ChannelFragment], int]:
    """Read every file. One in a folder or zip is skipped if it fails, unless they all fail."""
    total = sum(source.size for _, sources in inputs for source in sources)
    unread = _without_repeats([sources for _, sources in inputs])
    files = [(given, s) for (given, _), fresh in zip(inputs, unread, strict=True) for s in fresh]
    ahead = read_ahead(files, options, workers)
    fragments: list[ChannelFragment] = []
    without_speech: list[ReadContext] = []
    empty: list[InputError] = []
    formats_of_chat: set[str] = set()
    done = skipped = 0

    def advance(within: int) -> None:
        progress("Reading", done + within, total)

    for (_, sources), fresh in zip(inputs, unread, strict=True):
        failures: list[InputError] = []
        for source in fresh:
            try:
                context = next(ahead) or read_whole(source, options, advance)
                if context.finish:
                    context.finish(context)
                fragments += context.fragments
                skipped += context.problems.skipped
                if is_chat(context):
                    formats_of_chat.add(format_of(context))
                    context.problems.warn()
                else:
                    without_speech.append(context)
            except InputError as error:
                if isinstance(error, LimitError) or (
                    source.named and type(error) is not EmptyError
                ):
                    raise
                failures.append(error)
            done += source.size
            advance(0)
        lost = [error for error in failures if not isinstance(error, EmptyError)]
        lost.sort(key=lambda error: isinstance(error, NotChatError))
        if failures and len(failures) == len(sources):
            if lost:
                raise lost[0]
            empty.append(failures[0])
        skipped += sum(not isinstance(error, NotChatError) for error in lost)
        for failure in lost[:_SKIPPED_FILES_SHOWN]:
            kind = UnbraidWarning if isinstance(failure, NotChatError) else DamagedFileWarning
            warnings.warn(f"{failure} The file is skipped.", kind, stacklevel=3)
        if (more := len(lost) - _SKIPPED_FILES_SHOWN) > 0:
            warn(f"{more:,} more files could not be read, and are skipped.")
    # A server's export has a file for each empty channel too, and a shell's * names them all.
    if empty and not fragments:
        raise empty[0]
    if empty:
        others = f", as are {len(empty) - 1:,} more without messages" if empty[1:] else ""
        warn(f"{empty[0]} It is skipped{others}.")
    # A quiet day among the other days of an export is no sign of a misreading.
    for context in without_speech:
        if format_of(context) in formats_of_chat:
            context.problems.warn()
        elif context.source.named or not formats_of_chat:
            raise no_speech(context)
        else:
            warn(f"{no_speech(context)} The file is skipped.")
            fragments = [each for each in fragments if each.path != context.source.path]
    named = {source.path for _, sources in inputs for source in sources if source.named}
    return without_own_output(fragments, named), skipped


def _without_repeats(inputs: list[list[Source]]) -> list[list[Source]]:
    """Leave out of each input the files that an earlier one holds."""
    seen: set[PurePath] = set()
    unread = []
    for sources in inputs:
        unread.append([s for s in sources if s.path not in seen or not s.path.is_absolute()])
        seen.update(source.path for source in sources)
    return unread
