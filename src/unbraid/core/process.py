"""Fitting long work to the machine and to the interpreter."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_OPEN_FILES = 10_240
"""The most that every version of macOS lets a process ask for."""


def cores() -> int:
    """Return how many cores this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def allow_many_open_files() -> None:
    """Raise the limit on open files, which is 256 on macOS: each zip in a folder stays open.

    This holds for the whole process, so only the command asks for it.
    """
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
        if 0 <= soft < wanted:
            with suppress(OSError, ValueError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def raise_mmap_threshold() -> None:
    """Make glibc take large arrays from the heap, which avoids page faults for each new one.

    glibc raises its mmap threshold to the size of the largest block that it has seen freed.
    """
    bytes(12 << 20)


def collect_seldom() -> None:
    """Stop Python searching a log's many small tuples for cycles again and again.

    This holds for the whole process, so only the command and its workers ask for it.
    """
    gc.set_threshold(200_000)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Turn off garbage collection, for work that makes many objects and keeps nearly all."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@contextmanager
def ignore_sigint_in_workers() -> Iterator[None]:
    """Start processes within this, so that only their parent handles Ctrl-C."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


@contextmanager
def exit_when_terminated() -> Iterator[None]:
    """Turn SIGTERM and SIGHUP into `SystemExit`, so that drafts are removed on the way out.

    This holds for the whole process, so only the command asks for it.
    """
    in_main = threading.current_thread() is threading.main_thread()
    ending = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP") and in_main]
    # A signal that is ignored, as SIGHUP is under nohup, stays ignored.
    handled = [each for each in ending if signal.getsignal(each) == signal.SIG_DFL]
    for each in handled:
        signal.signal(each, lambda number, frame: sys.exit(128 + number))
    try:
        yield
    finally:
        for each in handled:
            signal.signal(each, signal.SIG_DFL)
