"""Where a command's output goes, and in which format."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO, cast

import click

from unbraid.cli.console import note, progress_bar
from unbraid.core.errors import OutputError
from unbraid.core.files import whole_file
from unbraid.core.links import By
from unbraid.result import Result, links_of
from unbraid.writers import check_format, choose_format, write
from unbraid.writers.overwrite import refuse_to_overwrite

output_option: Callable[[Callable[..., Any]], Any] = click.option(
    "-o",
    "--output",
    metavar="FILE",
    callback=lambda context, option, value: None if value == "-" else value,
    help="Write to this file instead of stdout. It appears whole or not at all.",
)

by_option: Callable[[Callable[..., Any]], Any] = click.option(
    "--by",
    type=click.Choice(["topic", "thread"], case_sensitive=False),
    default="topic",
    help="Group by topic, as a forum would, or by all that replies join.  [default: topic]",
)


def format_option(formats: dict[str, tuple[str, ...]]) -> Callable[[Callable[..., Any]], Any]:
    """Return the option `--to`, for one of `formats`."""
    return click.option(
        "--to",
        type=click.Choice(list(formats), case_sensitive=False),
        metavar="FORMAT",
        help=f"{', '.join(formats)}. By default the ending of -o says which.",
    )


def check_output(
    output: str | None,
    to: str | None,
    formats: dict[str, tuple[str, ...]],
    *,
    inputs: Sequence[str],
    on_terminal: str,
    in_pipe: str = "jsonl",
) -> str:
    """Raise, before any long work, if the output cannot be written; else return its format.

    The format is `to` if given, else the one that the file's ending names. With no file it is
    `on_terminal` for a terminal, and `in_pipe` for a pipe.
    """
    corrections = click.get_current_context().params.get("corrections")
    refuse_to_overwrite(output, [*inputs, corrections] if corrections else inputs)
    terminal = output is None and sys.stdout.isatty()
    if output is None and to is None:
        to = on_terminal if terminal else in_pipe
    to = choose_format(output, to, formats)
    check_format(to, has_path=output is not None)
    if terminal and to == "parquet":
        raise OutputError("Parquet cannot be shown on a terminal. Name a file with -o.")
    if output is not None and to != "convokit" and not Path(output).parent.is_dir():
        raise OutputError(f"{output}: its folder does not exist. Make it, or give another path.")
    return to


@contextmanager
def opened(output: str | None, task: str | None = "Writing") -> Iterator[BinaryIO]:
    """Open the output file, which appears whole or not at all, or stdout.

    Args:
        task: The name of a progress bar that shows meanwhile, or None for no bar.
    """
    with ExitStack() as bar:
        if task:
            bar.enter_context(progress_bar(task))
        if output is None:
            yield cast(BinaryIO, _Stdout(bar.close))
        else:
            with whole_file(output) as file:
                yield file


class _Stdout:
    """Standard output, which takes the bar away before it may write on the same screen."""

    def __init__(self, close_bar: Callable[[], None]) -> None:
        self._close_bar, self._file = close_bar, sys.stdout.buffer
        # A pipe may end on the screen too, and only a file can seek.
        self._shares_screen = self._file.isatty() or not self._file.seekable()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)

    def write(self, data: bytes) -> int:
        if self._shares_screen:
            self._close_bar()
        return self._file.write(data)

    def writelines(self, lines: Iterable[bytes]) -> None:
        for line in lines:
            self.write(line)


def write_result(result: Result, output: str | None, to: str, by: By = "topic") -> None:
    """Write a result to the output file or folder, or to stdout."""
    if output is None:
        with opened(None) as file:
            write(links_of(result), file, to=to, by=by)
    else:
        with progress_bar("Writing"):
            write(links_of(result), output, to=to, by=by)


def print_summary(text: str) -> None:
    """Print the summary on stderr. stdout is flushed first, so that the summary comes last."""
    sys.stdout.flush()
    note(text)
