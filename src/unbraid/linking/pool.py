"""Scoring pieces in several processes."""

import multiprocessing
import os
import threading
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import nullcontext, suppress
from typing import Any

from unbraid.core.messages import from_columns
from unbraid.core.process import collect_seldom, ignore_sigint_in_workers, raise_mmap_threshold
from unbraid.core.scores import Scores
from unbraid.linking.pieces import Piece, score_all
from unbraid.linking.settings import LinkSettings

Task = list[Piece]

_settings: LinkSettings
"""Set only in a worker, once, so that the model is not sent with every piece."""


def score_in_pool(
    tasks: Iterable[Task], settings: LinkSettings, workers: int
) -> Generator[tuple[Task, list[Scores]], None, None]:
    """Yield the tasks in order with their pieces' scores, holding only a few at a time.

    The calling process is one of the workers, of which there are at least two. It also links and
    writes, so it scores a task only when each of the others has its next one waiting.
    """
    try:
        # A fork would copy the locks of the caller's threads, a progress bar's among them.
        context = multiprocessing.get_context("spawn")
        pool = ProcessPoolExecutor(workers - 1, context, _start, (settings,))
    except (OSError, NotImplementedError):  # Some sandboxes have no semaphores.
        yield from ((task, score_all(task, settings)) for task in tasks)
        return
    waiting: deque[tuple[Task, Future[list[Scores]]]] = deque()
    try:
        for number, task in enumerate(tasks):
            future: Future[list[Scores]] | None = None
            if sum(not each.done() for _, each in waiting) < 2 * (workers - 1):
                starting = ignore_sigint_in_workers() if number < 2 * workers else nullcontext()
                with suppress(BrokenExecutor, OSError), starting:
                    future = pool.submit(_score, list(map(_as_columns, task)))
            if future is None:
                future = Future[list[Scores]]()
                future.set_result(score_all(task, settings))
            waiting.append((task, future))
            # One at a time, so that the others are given more work before they run out.
            if waiting[0][1].done() or len(waiting) > 2 * workers + 1:
                yield _outcome(*waiting.popleft(), settings)
        while waiting:
            yield _outcome(*waiting.popleft(), settings)
    finally:
        pool.shutdown(cancel_futures=True)


def _as_columns(piece: Piece) -> tuple[Piece, list[tuple[Any, ...]]]:
    """Part a piece from its messages, since columns are pickled several times faster."""
    return piece._replace(messages=()), list(zip(*piece.messages, strict=True))


def _outcome(
    task: Task, future: Future[list[Scores]], settings: LinkSettings
) -> tuple[Task, list[Scores]]:
    """Wait for a task; or score it in this process, if its worker died."""
    with suppress(BrokenExecutor):
        return task, future.result()
    return task, score_all(task, settings)


def _start(settings: LinkSettings) -> None:
    global _settings
    _settings = settings
    collect_seldom()
    raise_mmap_threshold()
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _score(task: list[tuple[Piece, list[tuple[Any, ...]]]]) -> list[Scores]:
    pieces = [piece._replace(messages=from_columns(columns)) for piece, columns in task]
    return score_all(pieces, _settings)
