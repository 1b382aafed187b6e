"""Choosing each message's parent from its scores, within what the export marks."""

from collections.abc import Container, Sequence

import numpy as np

from unbraid.core.links import EXPORT, MODEL, ROLE_DIGITS, Links, Options
from unbraid.core.log import Channel
from unbraid.core.messages import REPLIES_MISSING, SPOKEN, Message, unmarked
from unbraid.core.records import ROLE_FIELDS
from unbraid.core.scores import Floats, Indexes, Scores
from unbraid.core.thresholds import STANDARD
from unbraid.decoders.thread_mass import thread_mass
from unbraid.linking.marks import MarkedThread, Marks
from unbraid.linking.outside_answers import other_parents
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
        self._candidates, self._ignores_replies = settings.candidates, settings.ignore_replies

    def place(
        self, scores: Scores, messages: Sequence[Message], proposed: Indexes | None = None
    ) -> Links:
        """Place the next block.

        Args:
            messages: Those that `scores` covers.
            proposed: Parents chosen from the whole log, to stand wherever no mark forbids it.
        """
        parents, confidence = _first_choices(scores, proposed)
        by_mass = self._by_mass and proposed is None
        sources = np.full(len(scores), MODEL, np.uint8)
        threads, marks, roots = self._index.threads, self._index.marks, []
        allowed: dict[int, Options] = {}
        in_marked_thread: dict[int, int] = {}
        for row, index in enumerate(range(scores.first, scores.first + len(scores))):
            threads[index] = index
            if marks and (fixed := self._within_marks(marks, index, messages[row], scores)):
                allowed[index], is_named = fixed
                parents[row], confidence[row] = allowed[index][0]
                sources[row] = EXPORT if is_named else MODEL
                if (name := marks.thread_name(index, messages[row])) is not None:
                    in_marked_thread[index] = marks.threads[name].members[0][0]
            # A candidate with over half of the probability is in the likeliest thread already.
            elif by_mass and confidence[row] <= 0.5:
                parents[row], confidence[row] = self._in_likeliest_thread(scores, index)
            threads[index] = root = threads[parents[row]]
            roots.append(root)
        thresholds = getattr(self._scorer, "thresholds", STANDARD)
        topics = place_in_topics(scores, parents, in_marked_thread, self._index)
        return Links(
            Channel(messages[0].channel, messages),
            np.array(parents, np.int64),
            np.array(roots, np.int64),
            topics,
            np.array(confidence).round(4),
            sources,
            _roles(scores, messages),
            [m.mentions for m in messages] if scores.mentions is None else scores.mentions,
            candidates=self._listed(scores, allowed) if self._candidates else (),
            thresholds=() if thresholds == STANDARD else [thresholds] * len(scores),
            first=scores.first,
            may_answer=self._may_answer(scores, messages, allowed),
        )

    def _may_answer(
        self, scores: Scores, messages: Sequence[Message], marked: Container[int]
    ) -> dict[int, tuple[int, float]]:
        """Return the other parents of a block that has its topics, where no mark rules them out."""
        found = other_parents(scores, getattr(self._scorer, "topic_logit", 0.0), self._index.topics)
        return {
            index: other
            for index, other in found.items()
            if index not in marked
            # A reply to a message that the log lacks is no reply to any that it has.
            if self._ignores_replies or messages[index - scores.first].reply_to is None
        }

    def _in_likeliest_thread(self, scores: Scores, index: int) -> tuple[int, float]:
        parents, log_probs = scores.row(index)
        choices, weights = parents.tolist(), np.exp(log_probs, dtype=np.float64).tolist()
        at = thread_mass(weights, [self._index.threads[choice] for choice in choices])
        return choices[at], weights[at]

    def _listed(self, scores: Scores, allowed: dict[int, Options]) -> list[Options]:
        """Return each message's likeliest parents, among those that its marks allow."""
        indexes = range(scores.first, scores.first + len(scores))
        rows = (allowed.get(index) or _options(scores, index) for index in indexes)
        return [[(at, round(p, 4)) for at, p in row[: self._candidates]] for row in rows]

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


def _roles(scores: Scores, messages: Sequence[Message]) -> Floats:
    if scores.roles is None:
        return np.full((len(scores), len(ROLE_FIELDS)), np.nan, np.float32)
    roles = scores.roles.round(ROLE_DIGITS)
    rows = [row for row, message in enumerate(messages) if message.text.endswith(REPLIES_MISSING)]
    roles[rows, ROLE_FIELDS.index("request_probability")] = 0
    return roles


def _first_choices(scores: Scores, proposed: Indexes | None) -> tuple[list[int], list[float]]:
    """Return each message's proposed or likeliest parent, and its probability."""
    probabilities = np.exp(scores.log_probs, dtype=np.float64)
    if proposed is None:
        best = scores.best()
        return scores.parents[best].tolist(), probabilities[best].tolist()
    chosen = scores.parents == proposed.repeat(scores.counts)
    return proposed.tolist(), np.add.reduceat(probabilities * chosen, scores.offsets[:-1]).tolist()


def _options(scores: Scores, index: int) -> Options:
    parents, log_probs = scores.row(index)
    order = np.argsort(-log_probs, kind="stable")
    probabilities = np.exp(log_probs[order], dtype=np.float64)
    return list(zip(parents[order].tolist(), probabilities.tolist(), strict=True))
