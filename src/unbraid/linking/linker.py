"""Giving each message of a channel its parent and its thread, in order."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from unbraid.core.messages import SPOKEN, Message, unmarked
from unbraid.core.scores import Indexes, Scores
from unbraid.decoders.thread_mass import thread_mass
from unbraid.linking.marks import MarkedThread, Marks
from unbraid.scorers.base import Scorer

_NEAR = 100
"""Lines within which a thread's latest members are left to the scores of the whole channel."""

Options = list[tuple[int, float]]
"""Parents with their probabilities, best first."""


class Threads(Protocol):
    """The first message of each placed message's thread, by index."""

    def __getitem__(self, index: int, /) -> int: ...
    def __setitem__(self, index: int, root: int, /) -> None: ...


class Placed(NamedTuple):
    """The links of a block of messages, an item for each. See `Links`."""

    parents: list[int]
    confidence: list[float]
    marked: list[bool]
    candidates: list[Options]


class Linker:
    """Decodes one channel block by block, for a file and for a stream alike.

    Args:
        scorer: Scores a marked thread on its own when its members lie far apart.
        threads: Filled in as messages are placed.
        candidates: How many of the likeliest parents to report.
    """

    def __init__(
        self,
        scorer: Scorer,
        threads: Threads,
        marks: Marks | None,
        *,
        decoder: str,
        candidates: int = 0,
    ) -> None:
        self._scorer, self._threads, self._marks = scorer, threads, marks
        self._by_mass = decoder == "thread-mass"
        self._candidates = candidates

    def place(
        self, scores: Scores, messages: Sequence[Message], proposed: Indexes | None = None
    ) -> Placed:
        """Place the next block.

        Args:
            messages: Those that `scores` covers; read only if there are marks.
            proposed: Parents chosen from the whole log, to stand wherever no mark forbids it.
        """
        probabilities = np.exp(scores.log_probs, dtype=np.float64)
        if proposed is None:
            best = scores.best()
            parents, confidence = scores.parents[best].tolist(), probabilities[best].tolist()
        else:
            chosen = scores.parents == np.repeat(proposed, np.diff(scores.offsets))
            parents = proposed.tolist()
            confidence = np.add.reduceat(probabilities * chosen, scores.offsets[:-1]).tolist()
        by_mass = self._by_mass and proposed is None
        placed = Placed(parents, confidence, [False] * len(scores), [])
        threads, marks, offsets = self._threads, self._marks, scores.offsets.tolist()
        for row, index in enumerate(range(scores.first, scores.first + len(scores))):
            threads[index] = index
            fixed = marks and self._within_marks(marks, index, messages[row], scores)
            if fixed:
                options, placed.marked[row] = fixed
                parents[row], confidence[row] = options[0]
            elif by_mass and confidence[row] <= 0.5:  # Above a half, no thread can outweigh it.
                span = slice(offsets[row], offsets[row + 1])
                choices, weights = scores.parents[span].tolist(), probabilities[span].tolist()
                at = thread_mass(weights, [threads[choice] for choice in choices])
                parents[row], confidence[row] = choices[at], weights[at]
            threads[index] = threads[parents[row]]
            if self._candidates:
                options = fixed[0] if fixed else _options(scores, index)
                best_few = options[: self._candidates]
                placed.candidates.append([(at, round(p, 4)) for at, p in best_few])
        return placed._replace(confidence=np.round(confidence, 4).tolist())

    def _within_marks(
        self, marks: Marks, index: int, message: Message, scores: Scores
    ) -> tuple[Options, bool] | None:
        """Return the parents that the marks allow, and whether they name one; None if any."""
        target = marks.target(index, message)
        name = marks.thread_name(index, message)
        if name is None:
            return None if target is None else ([(target, 1.0)], True)
        thread = marks.threads.pop(name, None)
        if thread is None:
            # A root is known too late only in a stream, where it need not say that it is one.
            unannounced = marks.index_of.get(name, index)
            free = (
                at
                for at in (target, unannounced)
                if at is not None and at < index and self._threads[at] not in marks.claimed
            )
            parent = next(free, index)
            marks.threads[name] = MarkedThread(self._threads[parent], [(index, message)])
            marks.claimed.add(self._threads[parent])
            return [(parent, 1.0)], parent == target
        marks.threads[name] = thread
        if target is not None and self._threads[target] == thread.root:
            fixed = [(target, 1.0)], True
        else:
            fixed = self._inside(thread, index, message, scores), False
        thread.add(index, message)
        return fixed

    def _inside(
        self, thread: MarkedThread, index: int, message: Message, scores: Scores
    ) -> Options:
        """Weigh the members of a marked thread as parents of its next message."""
        members = [at for at, _ in thread.members]
        if len(members) == 1 or message.kind not in SPOKEN:
            return [(members[0], 1.0)]
        options = []
        if index - members[-3:][0] <= _NEAR:
            options = [(at, p) for at, p in _options(scores, index) if at in members and p > 0]
        if not options:
            alone = [*(unmarked(member) for _, member in thread.members), unmarked(message)]
            own = Scores.join(list(self._scorer.score(alone, first=len(members))))
            options = [
                (members[at], p) for at, p in _options(own, len(members)) if at < len(members)
            ]
        total = sum(p for _, p in options)
        if not total:
            return [(members[-1], 1 / len(members))]
        return [(at, p / total) for at, p in options]


def _options(scores: Scores, index: int) -> Options:
    parents, log_probs = scores.row(index)
    order = np.argsort(-log_probs, kind="stable")
    probabilities = np.exp(log_probs[order], dtype=np.float64)
    return list(zip(parents[order].tolist(), probabilities.tolist(), strict=True))
