"""Scoring one long channel in several processes, a piece at a time."""

import multiprocessing
import os
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import nullcontext, suppress
from typing import Any

from unbraid.core.messages import Message, from_columns
from unbraid.core.process import collect_seldom, deaf_children, reuse_large_blocks
from unbraid.core.scores import Scores
from unbraid.linking.pieces import Piece, cut, score
from unbraid.linking.settings import LinkSettings

PIECE = 16_384
"""The most messages in a piece. Each also reads the scorer's reach back, so it should be long."""

_settings: LinkSettings
"""Set only in a worker, once, so that the model is not sent with every piece."""


def score_in_pool(
    messages: Sequence[Message], settings: LinkSettings, workers: int
) -> Iterator[tuple[Piece, Scores]]:
    """Yield a channel's pieces in order with their scores, holding only a few at a time.

    The calling process is one of the workers, of which there are at least two.
    """
    rounds = -(-len(messages) // (PIECE * workers))
    pieces = cut(messages, settings, -(-len(messages) // (rounds * workers)))
    try:
        # A fork would copy the locks of the caller's threads, a progress bar's among them.
        context = multiprocessing.get_context("spawn")
        pool = ProcessPoolExecutor(workers - 1, context, _start, (settings,))
    except (OSError, NotImplementedError):  # Some sandboxes have no semaphores.
        yield from ((piece, score(piece, settings)) for piece in pieces)
        return
    waiting: deque[tuple[Piece, Future[Scores] | None]] = deque()
    try:
        for number, piece in enumerate(pieces):
            future = None
            if number % workers:
                starting = deaf_children() if number < workers else nullcontext()
                with suppress(BrokenExecutor, OSError), starting:
                    # Columns are pickled several times faster than messages.
                    columns = list(zip(*piece.messages, strict=True))
                    future = pool.submit(_score, piece._replace(messages=()), columns)
            waiting.append((piece, future))
            if len(waiting) > workers:
                yield _outcome(*waiting.popleft(), settings)
        while waiting:
            yield _outcome(*waiting.popleft(), settings)
    finally:
        pool.shutdown(cancel_futures=True)


def _outcome(
    piece: Piece, future: Future[Scores] | None, settings: LinkSettings
) -> tuple[Piece, Scores]:
    """Wait for a piece; or score it in this process, if no other took it or that one died."""
    if future:
        with suppress(BrokenExecutor):
            return piece, future.result()
    return piece, score(piece, settings)


def _start(settings: LinkSettings) -> None:
    global _settings
    _settings = settings
    collect_seldom()
    reuse_large_blocks()
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _score(surroundings: Piece, columns: list[tuple[Any, ...]]) -> Scores:
    return score(surroundings._replace(messages=from_columns(columns)), _settings)
