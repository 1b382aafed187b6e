"""Choosing each message's parent from its scores, within what the export marks."""

from collections.abc import Sequence

import numpy as np

from unbraid.core.links import ROLE_DIGITS, Links, Options
from unbraid.core.log import Channel
from unbraid.core.messages import SPOKEN, Message, unmarked
from unbraid.core.scores import Indexes, Scores
from unbraid.decoders.thread_mass import thread_mass
from unbraid.linking.marks import MarkedThread, Marks
from unbraid.linking.settings import LinkSettings
from unbraid.linking.thread_index import ThreadIndex
from unbraid.linking.topics import place_in_topics

_NEAR = 100
"""A marked thread whose latest members lie further back than this is scored again on its own."""


class Placer:
    """Decodes one channel block by block, and enters each message's thread in the index."""

    def __init__(self, settings: LinkSettings, index: ThreadIndex) -> None:
        self._scorer, self._index = settings.scorer, index
        self._by_mass = settings.decoder == "thread-mass"
        self._candidates, self._corrections = settings.candidates, settings.corrections

    def place(
        self, scores: Scores, messages: Sequence[Message], proposed: Indexes | None = None
    ) -> Links:
        """Place the next block.

        Args:
            messages: Those that `scores` covers.
            proposed: Parents chosen from the whole log, to stand wherever no mark forbids it.
        """
        probabilities = np.exp(scores.log_probs, dtype=np.float64)
        if proposed is None:
            best = scores.best()
            parents, confidence = scores.parents[best].tolist(), probabilities[best].tolist()
        else:
            chosen = scores.parents == proposed.repeat(scores.counts)
            parents = proposed.tolist()
            confidence = np.add.reduceat(probabilities * chosen, scores.offsets[:-1]).tolist()
        by_mass = self._by_mass and proposed is None
        marked = np.zeros(len(scores), np.bool_)
        roots, candidates = [], []
        in_marked_thread: dict[int, int] = {}
        own = self._corrections.of(messages[0].channel)
        corrector = self._index.corrector_for(own) if own else None
        corrected, corrected_topics = marked.copy(), dict[int, int]()
        threads, marks, offsets = self._index.threads, self._index.marks, scores.offsets.tolist()
        for row, index in enumerate(range(scores.first, scores.first + len(scores))):
            threads[index] = index
            fixed = marks and self._within_marks(marks, index, messages[row], scores)
            if fixed:
                options, marked[row] = fixed
                parents[row], confidence[row] = options[0]
                if marks and (name := marks.thread_name(index, messages[row])) is not None:
                    in_marked_thread[index] = marks.threads[name].members[0][0]
            # A candidate with over half of the probability is in the likeliest thread already.
            elif by_mass and confidence[row] <= 0.5:
                span = slice(offsets[row], offsets[row + 1])
                choices, weights = scores.parents[span].tolist(), probabilities[span].tolist()
                at = thread_mass(weights, [threads[choice] for choice in choices])
                parents[row], confidence[row] = choices[at], weights[at]
            if corrector:
                parent, topic = corrector.correct(index, messages[row], parents[row], threads)
                if topic is not None:
                    corrected_topics[index] = topic
                if parent is not None:
                    parents[row], confidence[row], fixed = parent, 1.0, ([(parent, 1.0)], True)
                    marked[row] = corrected[row] = True
                if marks and index in in_marked_thread:
                    # It follows its parent, which a correction may have put in another topic.
                    in_marked_thread[index] = index
                    marks.move(index, messages[row], threads[parents[row]])
            threads[index] = root = threads[parents[row]]
            roots.append(root)
            if self._candidates:
                options = fixed[0] if fixed else _options(scores, index)
                best_few = options[: self._candidates]
                candidates.append([(at, round(p, 4)) for at, p in best_few])
        return Links(
            Channel(messages[0].channel, messages),
            np.array(parents, np.int64),
            np.array(roots, np.int64),
            np.array(confidence).round(4),
            marked,
            [m.mentions for m in messages] if scores.mentions is None else scores.mentions,
            candidates=candidates,
            first=scores.first,
            own_topics=place_in_topics(
                scores, parents, in_marked_thread, self._index, corrected_topics if own else None
            ),
            roles=None if scores.roles is None else scores.roles.round(ROLE_DIGITS),
            corrected=corrected if own else None,
            corrections={m.id: gold for m in messages if (gold := own.of(m))} if own else {},
        )

    def _within_marks(
        self, marks: Marks, index: int, message: Message, scores: Scores
    ) -> tuple[Options, bool] | None:
        """Return the parents that the marks allow, and whether a mark names the parent itself.

        None means that no mark restricts this message.
        """
        target = marks.target(index, message)
        name = marks.thread_name(index, message)
        if name is None:
            return None if target is None else ([(target, 1.0)], True)
        thread = marks.threads.pop(name, None)
        if thread is None:
            # In a stream, a thread's first message may arrive unmarked. Look it up by id when
            # its first reply comes.
            unannounced = marks.index_of.get(name, index)
            free = (
                at
                for at in (target, unannounced)
                if at is not None and at < index and self._index.threads[at] not in marks.claimed
            )
            parent = next(free, index)
            marks.threads[name] = MarkedThread(self._index.threads[parent], [(index, message)])
            marks.claimed.add(self._index.threads[parent])
            return [(parent, 1.0)], parent == target
        marks.threads[name] = thread
        if target is not None and self._index.threads[target] == thread.root:
            fixed: tuple[Options, bool] = [(target, 1.0)], True
        else:
            fixed = self._weigh_members(thread, index, message, scores), False
        thread.add(index, message)
        return fixed

    def _weigh_members(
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
