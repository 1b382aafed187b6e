"""Scoring pieces in several processes, some of them while the log is still being read."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from itertools import chain, repeat
from operator import itemgetter
from typing import Any

from unbraid.core.messages import Message, from_columns
from unbraid.core.scores import Scores
from unbraid.core.workers import Workers
from unbraid.linking.pieces import Piece, cut, score_all
from unbraid.linking.settings import LinkSettings

LONGEST_TASK = 8192
"""Messages scored in one go. A piece also reads what came before it, so long ones waste least."""

WORTH_A_PROCESS = 6000
"""Fewer messages than this are scored in about the time that starting a worker takes."""

_MOST_EARLY = 10
"""How many pieces may be scored during reading. The scores of each take 2 MB until it ends."""

_SETTLED_LATE = ("channel", "url", "channel_category")
"""Fields that may change once all files are read, and that bear on no score."""

_scored_fields = itemgetter(*(at for at, f in enumerate(Message._fields) if f not in _SETTLED_LATE))

Task = list[Piece]
_PackedTask = list[tuple[Piece, list[tuple[Any, ...]]]]


class Pool:
    """Scores pieces with one model, in the calling process and in others.

    Reading a long file keeps only one process busy, so the others score its start meanwhile.
    Sorting and joining files may change a channel afterwards. So early scores are kept under a
    hash of all that they depend on, and are used only for a piece that has the same.
    """

    def __init__(self, settings: LinkSettings, workers: Workers) -> None:
        self.settings, self.workers = settings, workers
        self._early: dict[int, dict[int, Future[list[Scores]]]] = {}
        self._followed: Sequence[Message] = ()
        self._pieces: Iterator[Piece] = iter(())
        self._next = 0

    @property
    def early_sizes(self) -> list[int]:
        """The sizes in which a channel's start has to be cut for early scores to fit."""
        return [LONGEST_TASK] * len(self._early)

    def follow(self, messages: Sequence[Message]) -> None:
        """Take note that a channel which is being read has grown."""
        if len(messages) < 2 * WORTH_A_PROCESS or not self.settings.gains_from_workers:
            return
        if messages is not self._followed:
            self._followed, self._next = messages, 0
            self._pieces = cut(messages, self.settings, repeat(LONGEST_TASK))
        self.workers.start(len(messages) // WORTH_A_PROCESS)
        while (
            self._next + LONGEST_TASK + self.settings.window_scorer.lookahead < len(messages)
            and sum(map(len, self._early.values())) < _MOST_EARLY
            and self.workers.has_room
        ):
            piece = next(self._pieces)
            self._next += LONGEST_TASK
            started = self._early.setdefault(piece.first, {})
            if (key := _hash_of(piece)) not in started:
                started[key] = self._submit([piece])

    def scored(self, tasks: Iterable[Task]) -> Iterator[tuple[Task, list[Scores]]]:
        """Yield the tasks in order with their pieces' scores, holding only a few at a time.

        The calling process also links and writes, so it scores a task only when each of the others
        has its next one waiting.
        """
        self._followed, self._pieces = (), iter(())
        share = 1 / (2 * self.workers.count + 1.5)
        return self.workers.in_order(
            tasks, self._start, lambda task: score_all(task, self.settings), lambda _: share
        )

    def _start(self, task: Task) -> Future[list[Scores]] | None:
        piece = task[0]
        started = self._early.get(piece.first) if len(piece.messages) == LONGEST_TASK else None
        if started and len(task) == 1 and (future := started.pop(_hash_of(piece), None)):
            return future
        return self._submit(task) if self.workers.has_room else None

    def _submit(self, task: Task) -> Future[list[Scores]]:
        # Columns are pickled several times faster than messages.
        packed = [(p._replace(messages=()), list(zip(*p.messages, strict=True))) for p in task]
        return self.workers.submit(_Scoring(self.settings), packed)


@dataclass(frozen=True)
class _Scoring:
    settings: LinkSettings

    def __call__(self, task: _PackedTask) -> list[Scores]:
        pieces = [piece._replace(messages=from_columns(columns)) for piece, columns in task]
        return score_all(pieces, self.settings)


def _hash_of(piece: Piece) -> int:
    messages = chain((message for _, message in piece.before), piece.messages, piece.after)
    return hash((*(at for at, _ in piece.before), *map(_scored_fields, messages)))
