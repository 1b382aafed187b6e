"""What the commands show on stderr: notes and progress."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from unbraid.core.progress import Progress, silent
from unbraid.core.terminal import inert

if TYPE_CHECKING:
    import rich.progress

_BAR_DELAY = 0.7
"""Seconds of work before a bar appears, so that short work never pays for importing rich."""


def note(text: str) -> None:
    """Print a line on stderr."""
    print(inert(text), file=sys.stderr, flush=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Give a `Progress` that draws a bar, if stderr is a terminal and the work takes a while."""
    if not sys.stderr.isatty():
        yield silent
        return
    bar = _Bar()
    try:
        yield bar.update
    finally:
        bar.close()


class _Bar:
    def __init__(self) -> None:
        self._due = time.monotonic() + _BAR_DELAY
        self._display: rich.progress.Progress | None = None
        self._task: str | None = None

    def update(self, task: str, done: float, total: float | None) -> None:
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + 0.1
        display = self._display or self._open()
        if task != self._task:
            for finished in display.task_ids:
                display.remove_task(finished)
            display.add_task(inert(task), total=total)
            self._task = task
        display.update(display.task_ids[0], completed=done, total=total)

    def _open(self) -> "rich.progress.Progress":
        from rich import console, progress

        self._display = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeRemainingColumn(),
            console=console.Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
        )
        self._display.start()
        return self._display

    def close(self) -> None:
        if self._display:
            self._display.stop()
