"""Getting a result from what a command was given: an export, saved records or an archive."""

import shutil
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import wraps
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any, NamedTuple

import click

from unbraid.cli.console import progress_bar
from unbraid.cli.help import Section
from unbraid.cli.reading import MOST_WORKERS, describe, reading_options, usual_workers
from unbraid.cli.splitting import Splitting, splitting_options
from unbraid.core.links import Links
from unbraid.core.log import Log
from unbraid.core.process import collect_seldom
from unbraid.core.progress import Progress
from unbraid.core.workers import Workers
from unbraid.linking.pool import Pool
from unbraid.model import split_log
from unbraid.readers.channels.saved_channel import RepeatedRecordError
from unbraid.readers.choice import ChannelChoice
from unbraid.readers.files.archive_file import lone_archive
from unbraid.readers.logs import read_with
from unbraid.readers.saved_results import holds_results
from unbraid.result import Result, links_of, stored_result
from unbraid.writers.display import counted


class Input(NamedTuple):
    """The logs that a command was given, and the options on how to turn them into a result."""

    logs: tuple[str, ...]
    reading: dict[str, Any]
    splitting: Splitting
    min_confidence: float | None
    cut_below: float | None
    pseudonymize: bool
    workers: int | None

    @property
    def archive(self) -> Path | None:
        """The archive's path, if the command was given only that, and no option needs a model."""
        return None if self.splitting.chosen or self.reading["columns"] else lone_archive(self.logs)

    @property
    def unaltered_archive(self) -> Path | None:
        """`archive`, if no option changes its records, so that its own indexes can answer."""
        changes = self.reading["corrections"], self.cut_below, self.min_confidence
        return self.archive if changes == (None, None, None) and not self.pseudonymize else None

    def load(
        self,
        *,
        candidates: int = 0,
        optional_candidates: int = 0,
        on_block: Callable[[Links], None] | None = None,
    ) -> tuple[Result, str]:
        """Return the result, and a line for the user that says what was read.

        Saved records and an archive keep their links, unless an option asks for something that
        needs a model. Of an archive, a command with `--since` gets only what that period needs.

        Args:
            optional_candidates: As `candidates`, but no reason to split stored records again.
            on_block: Called with all of the result's links, in order: block by block while the
                rest is still being scored, if no option changes them afterwards.
        """
        collect_seldom()
        split_again = self.splitting.chosen or candidates or self.reading["columns"]
        is_final = not self.pseudonymize and self.cut_below is self.min_confidence is None
        since = click.get_current_context().params.get("since") if is_final else None
        with ExitStack() as stack:
            # No bar is drawn over what someone types or pastes into stdin.
            logs = [_rereadable(log, stack) for log in self.logs]
            progress = stack.enter_context(progress_bar())
            if result := None if split_again else self._stored(logs, since, progress):
                kind = "archive" if self.archive else "saved results"
                summary = f"{kind}, {counted(len(result), 'record')}"
            else:
                listed = max(candidates, optional_candidates)
                log, result = self._split(logs, listed, progress, on_block if is_final else None)
                on_block = None if is_final else on_block
                summary = describe(log)
            if self.pseudonymize:
                result = result.pseudonymized()
            if self.cut_below is not None:
                result = result.cut_below(self.cut_below)
            if self.min_confidence is not None:
                whole, result = len(result), result.confident(self.min_confidence)
                summary += f", {whole - len(result):,} left out by --min-confidence"
            if on_block:
                for links in links_of(result):
                    on_block(links)
        return result, summary

    def _split(
        self,
        logs: list[Any],
        candidates: int,
        progress: Progress,
        on_block: Callable[[Links], None] | None,
    ) -> tuple[Log, Result]:
        with Workers(self.workers or usual_workers()) as workers:
            # Another model may take long to load, and a fault in the log should not wait for that.
            pool = (
                None if self.splitting.chosen else Pool(Splitting().settings(candidates), workers)
            )
            follow = pool.follow if pool else None
            log = read_with(logs, workers, follow, progress=progress, **self.reading)
            pool = pool or Pool(self.splitting.settings(candidates), workers)
            return log, split_log(
                log, pool.settings, pool=pool, progress=progress, on_block=on_block
            )

    def _stored(self, logs: list[Any], since: str | None, progress: Progress) -> Result | None:
        """Return the links that the logs hold, or None if they have to be split."""
        if not all(map(holds_results, logs)):
            return None
        choice = ChannelChoice.of(self.reading["channel"])
        try:
            return stored_result(logs, choice, self.reading["corrections"], progress, since)
        except RepeatedRecordError:
            # Results that overlap are merged as exports are. Open files have been read by now.
            if len(logs) == 1 or not all(isinstance(log, str) for log in logs):
                raise
            return None


_PARAMETERS = (
    click.argument("logs", nargs=-1, required=True, metavar="LOG..."),
    Section.MODEL.option(
        "--min-confidence",
        type=click.FloatRange(0, 1),
        metavar="P",
        help="Keep only the threads whose links are all at least this sure.",
    ),
    Section.MODEL.option(
        "--cut-below",
        type=click.FloatRange(0, 1),
        metavar="P",
        help="Start a new topic at each reply that is less sure than this. Nothing is dropped.",
    ),
    Section.CHAT.option(
        "--pseudonymize",
        is_flag=True,
        help="Replace speakers' names and ids, e-mail addresses and phone numbers.",
    ),
    Section.MODEL.option(
        "--workers",
        type=click.IntRange(1, 60),
        metavar="N",
        help=f"Processes that read and score.  [default: the cores, up to {MOST_WORKERS}]",
    ),
)


def input_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add LOG... and every option of `Input` to a command, which gets them as `given`."""

    @wraps(command)
    def with_input(**arguments: Any) -> None:
        command(given=Input(*map(arguments.pop, Input._fields)), **arguments)

    decorated: Callable[..., None] = with_input
    for parameter in reversed(_PARAMETERS):
        decorated = parameter(decorated)
    return splitting_options(reading_options(decorated))


class _SpooledInput(SpooledTemporaryFile[bytes]):
    name = "stdin"


def _rereadable(log: str, stack: ExitStack) -> Any:
    """Return a path as it is, but a copy of stdin or a pipe, which can be read only once."""
    if not (sys.stdin if log == "-" else Path(log).is_fifo()):
        return log
    copy = stack.enter_context(_SpooledInput(1 << 24))
    if log == "-":
        shutil.copyfileobj(sys.stdin.buffer, copy)
    else:
        copy.name = log
        with Path(log).open("rb") as pipe:
            shutil.copyfileobj(pipe, copy)
    copy.seek(0)
    return copy
