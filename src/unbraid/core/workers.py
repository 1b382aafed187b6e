"""Sharing work with other processes. If one cannot start, or dies, that costs only time."""

import gc
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self, TypeVar

from unbraid.core.process import collect_seldom, ignore_sigint_in_workers, raise_mmap_threshold

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_QUEUED = 2
"""A process holds its next task too, so that it does not wait while the caller is busy."""

_SWITCH_INTERVAL = 0.0002
"""Seconds. A thread takes in an outcome 64 kB at a time, and waits this long for Python's lock
each time. At the usual 5 ms, the process that sends it would stand still for much of the time."""


class Workers:
    """Up to `count` processes, the caller's among them. The others start when they are needed.

    A job is a callable that can be pickled. Each process is sent equal jobs only once, so a job
    may hold something large, such as a model.
    """

    def __init__(self, count: int = 1) -> None:
        self.count = count
        self._others: list[_Worker] = []
        self._usual_interval = sys.getswitchinterval()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        while self._others:
            sys.setswitchinterval(self._usual_interval)
            self._others.pop().stop()

    def start(self, count: int) -> int:
        """Have this many processes at work if that is allowed, and return how many there are."""
        while len(self._others) + 1 < min(count, self.count):
            try:
                self._others.append(_Worker())
                sys.setswitchinterval(_SWITCH_INTERVAL)
            except (OSError, NotImplementedError):  # Some sandboxes have no semaphores.
                self.count = len(self._others) + 1
        return len(self._others) + 1

    @property
    def has_room(self) -> bool:
        """Whether another process is about to run out of work."""
        return any(each.load() < _QUEUED for each in self._others)

    def submit(self, job: Callable[[Task], Outcome], task: Task) -> Future[Outcome]:
        """Give a task to the least busy of the others. Take its outcome with `outcome_of`."""
        return min(self._others, key=_Worker.load).submit(job, task)

    def in_order(
        self,
        tasks: Iterable[Task],
        start: Callable[[Task], Future[Outcome] | None],
        do: Callable[[Task], Outcome],
        share: Callable[[Task], float],
    ) -> Iterator[tuple[Task, Outcome]]:
        """Yield each task with its outcome, working some way ahead.

        Args:
            start: Submits a task, or returns None to have it done in this process.
            do: Does a task in this process.
            share: How much of the room for work done ahead a task takes up. All of it is 1.
        """
        waiting: deque[tuple[Task, Future[Outcome]]] = deque()
        taken = 0.0

        def oldest() -> tuple[Task, Outcome]:
            nonlocal taken
            task, future = waiting.popleft()
            taken -= share(task)
            outcome = outcome_of(future)
            return task, do(task) if outcome is None else outcome

        for task in tasks:
            if (future := start(task)) is None:
                future = Future()
                future.set_result(do(task))
            waiting.append((task, future))
            taken += share(task)
            # Outcomes are passed on only while the others have work, unless the room is used up.
            while waiting and (taken > 1 or (waiting[0][1].done() and not self.has_room)):
                yield oldest()
        while waiting:
            yield oldest()


def outcome_of(future: Future[Outcome]) -> Outcome | None:
    """Wait for a task, and return None if its process died."""
    with suppress(BrokenExecutor):
        return future.result()
    return None


class _Worker:
    """One other process. With an executor of its own, it is known which jobs it has been sent."""

    def __init__(self) -> None:
        # Importing these would slow the start on every short log.
        import multiprocessing
        from concurrent.futures import ProcessPoolExecutor

        # A fork would copy the locks of the caller's threads, a progress bar's among them.
        context = multiprocessing.get_context("spawn")
        theirs, self._line = context.Pipe(duplex=False)
        self._executor = ProcessPoolExecutor(1, context, _start, (theirs,))
        self._jobs: list[Callable[[Any], Any]] = []
        self._tasks: list[Future[Any]] = []
        self._is_dead = False
        with ignore_sigint_in_workers():
            self._send(os.getpid)

    def load(self) -> int:
        self._tasks = [each for each in self._tasks if not each.done()]
        return _QUEUED if self._is_dead else len(self._tasks)

    def submit(self, job: Callable[[Task], Outcome], task: Task) -> Future[Outcome]:
        if job not in self._jobs:
            self._jobs.append(job)
            self._send(_learn, job)
        self._tasks.append(self._send(_do, self._jobs.index(job), task))
        return self._tasks[-1]

    def stop(self) -> None:
        self._line.close()
        self._executor.shutdown(cancel_futures=True)

    def _send(self, *call: Any) -> Future[Any]:
        try:
            return self._executor.submit(*call)
        except (BrokenExecutor, OSError):
            self._is_dead, failed = True, Future[Any]()
            failed.set_exception(BrokenExecutor())
            return failed


# These two are set only in a worker.
_jobs: list[Callable[[Any], Any]] = []
_line: "Connection[Any, Any] | None" = None


def stop_if_unwanted() -> None:
    """Raise in a worker whose caller has stopped, as on Ctrl-C. A long task calls this often."""
    if _line and _line.poll():
        raise CancelledError


def _start(line: "Connection[Any, Any]") -> None:
    global _line
    _line = line
    # On Windows a process does not inherit that Ctrl-C is ignored.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_seldom()
    raise_mmap_threshold()
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _learn(job: Callable[[Any], Any]) -> None:
    _jobs.append(job)
    gc.freeze()  # Jobs and modules stay to the end, so searching them for garbage is a waste.


def _do(job: int, task: Any) -> Any:
    stop_if_unwanted()
    return _jobs[job](task)
