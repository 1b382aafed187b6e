"""What the commands show on stderr: notes and progress."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from unbraid.core.progress import Progress, silent
from unbraid.core.terminal import inert

_BAR_DELAY = 0.7
"""Seconds of work before a bar appears, so that short work never pays for importing rich."""


def note(text: str) -> None:
    """Print a line on stderr."""
    print(inert(text), file=sys.stderr, flush=True)


@contextmanager
def progress_bar(task: str = "Working") -> Iterator[Progress]:
    """Draw a bar if stderr is a terminal and the work takes a while, and give its `Progress`.

    While no amount is known, the bar pulses under the name `task`. Of bars that are opened inside
    one another, the latest shows.
    """
    if not sys.stderr.isatty():
        yield silent
        return
    bar = _Bar(task)
    _DISPLAY.add(bar)
    try:
        yield bar.update
    finally:
        _DISPLAY.remove(bar)


class _Bar:
    def __init__(self, task: str) -> None:
        self._idle = task, 0, None
        self.state: tuple[str, float, float | None] = self._idle

    def update(self, task: str, done: float, total: float | None) -> None:
        self.state = self._idle if total is not None and done >= total else (task, done, total)


class _Display:
    """Draws from a thread of its own, so that work which reports nothing still shows."""

    def __init__(self) -> None:
        self._bars: list[_Bar] = []
        self._closing, self._lock = threading.Event(), threading.Lock()
        self._thread = threading.Thread()

    def add(self, bar: _Bar) -> None:
        with self._lock:
            self._bars.append(bar)
            if len(self._bars) == 1:
                self._closing.clear()
                self._thread = threading.Thread(target=self._draw, daemon=True)
                self._thread.start()

    def remove(self, bar: _Bar) -> None:
        with self._lock:
            if self._bars == [bar]:
                self._closing.set()
                self._thread.join()
            self._bars.remove(bar)

    def _draw(self) -> None:
        if self._closing.wait(_BAR_DELAY):
            return
        from rich import console, progress

        with progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeRemainingColumn(),
            console=console.Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            auto_refresh=False,
        ) as display:
            shown = None
            while not self._closing.is_set():
                task, done, total = self._bars[-1].state
                if (task, total is None) != shown:
                    shown = task, total is None
                    for finished in display.task_ids:
                        display.remove_task(finished)
                    display.add_task(inert(task), total=total)
                display.update(display.task_ids[0], completed=done, total=total, refresh=True)
                self._closing.wait(0.2)


_DISPLAY = _Display()
