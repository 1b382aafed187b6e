"""Scoring one long channel in several processes, a piece at a time."""

import multiprocessing
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any

from unbraid.core.messages import Message, from_columns
from unbraid.core.process import collect_seldom, deaf_children, reuse_large_blocks
from unbraid.core.scores import Scores
from unbraid.linking.context import Held, Tail, score_piece
from unbraid.scorers.base import WindowScorer

PIECE = 16_384
"""The most messages in a piece. Each also reads the scorer's reach back, so it should be long."""

_scorer: WindowScorer
"""Set in a worker alone."""


def score_in_parallel(
    scorer: WindowScorer, messages: Sequence[Message], workers: int
) -> Iterator[Scores]:
    """Yield what `scorer.score(messages)` does, holding only a few pieces at a time.

    The calling process is one of the workers, of which there are at least two.
    """
    rounds = -(-len(messages) // (PIECE * workers))
    size = -(-len(messages) // (rounds * workers))
    try:
        # A fork would copy the locks of the caller's threads, a progress bar's among them.
        context = multiprocessing.get_context("spawn")
        pool = ProcessPoolExecutor(workers - 1, context, _start, (scorer,))
    except (OSError, NotImplementedError):  # Some sandboxes have no semaphores.
        yield from scorer.score(messages)
        return
    tail = Tail(scorer.reach_back)
    waiting: deque[tuple[Future[Scores] | None, Callable[[], Scores]]] = deque()
    try:
        for number, first in enumerate(range(0, len(messages), size)):
            piece = messages[first : first + size + scorer.lookahead]
            before, stop, future = tail.held(), min(first + size, len(messages)), None
            if number % workers:
                starting = deaf_children() if number < workers else nullcontext()
                with suppress(BrokenExecutor, OSError), starting:
                    # Columns are pickled several times faster than messages.
                    future = pool.submit(_score, before, list(zip(*piece, strict=True)), stop)
            waiting.append((future, partial(score_piece, scorer, before, piece, stop)))
            tail.extend(piece[:size])
            if len(waiting) > workers:
                yield _outcome(*waiting.popleft())
        while waiting:
            yield _outcome(*waiting.popleft())
    finally:
        pool.shutdown(cancel_futures=True)


def _outcome(future: Future[Scores] | None, score_here: Callable[[], Scores]) -> Scores:
    """Wait for a piece; or score it in this process, if no other took it or that one died."""
    if future:
        with suppress(BrokenExecutor):
            return future.result()
    return score_here()


def _start(scorer: WindowScorer) -> None:
    global _scorer
    _scorer = scorer
    collect_seldom()
    reuse_large_blocks()
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _score(before: Held, columns: list[tuple[Any, ...]], stop: int) -> Scores:
    return score_piece(_scorer, before, from_columns(columns), stop)
