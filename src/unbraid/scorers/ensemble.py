"""Combining several models: by their probabilities, or by the links that they choose."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from unbraid.core.messages import Message
from unbraid.core.scores import Floats, Indexes, Scores, offsets_of
from unbraid.core.thresholds import STANDARD, Thresholds
from unbraid.scorers.base import Feed, Scorer, WindowScorer

ExtraParents = dict[int, tuple[int, ...]]


def averaged(scorers: Sequence[Scorer]) -> Scorer:
    """Return the mean of several scorers' probabilities (Prob-AVG, DialBERT A.5).

    It has a window if they all do, and then serves streams and batches too.
    """
    windowed = [scorer for scorer in scorers if isinstance(scorer, WindowScorer)]
    return WindowAverage(windowed) if len(windowed) == len(scorers) else Average(scorers)


def _shared_decoder(scorers: Sequence[Scorer]) -> str:
    decoders = {getattr(scorer, "decoder", "greedy") for scorer in scorers}
    return decoders.pop() if len(decoders) == 1 else "greedy"


def _mean_thresholds(scorers: Sequence[Scorer]) -> Thresholds:
    own = [getattr(scorer, "thresholds", STANDARD) for scorer in scorers]
    return Thresholds(*np.mean(own, axis=0).round(4).tolist())


def _mean_topic_logit(scorers: Sequence[Scorer]) -> float:
    own = [scorer.topic_logit for scorer in scorers if hasattr(scorer, "topic_logit")]
    return float(np.mean(own)) if own else 0.0


class WindowAverage(WindowScorer):
    """The mean of window scorers. Its window holds all of theirs."""

    def __init__(self, scorers: Sequence[WindowScorer]) -> None:
        self._scorers = list(scorers)
        self.reach_back = max(scorer.reach_back for scorer in scorers)
        self.lookahead = max(scorer.lookahead for scorer in scorers)
        self.decoder, self.thresholds = _shared_decoder(scorers), _mean_thresholds(scorers)
        self.topic_logit = _mean_topic_logit(scorers)

    def open(self, *, lookahead: int) -> Feed:
        return _AverageFeed([s.open(lookahead=min(lookahead, s.lookahead)) for s in self._scorers])


class _AverageFeed:
    """Holds the scores of the members that look less far ahead, until the others have theirs."""

    def __init__(self, feeds: Sequence[Feed]) -> None:
        self._feeds = feeds
        self._waiting = [Scores.empty(0) for _ in feeds]
        self._scored = 0

    def extend(self, messages: Sequence[Message]) -> Scores:
        return self._shared([feed.extend(messages) for feed in self._feeds])

    def release(self, stop: int) -> Scores:
        return self._shared([feed.release(stop) for feed in self._feeds])

    def _shared(self, arrived: Sequence[Scores]) -> Scores:
        pairs = zip(self._waiting, arrived, strict=True)
        held = [Scores.join([block for block in pair if len(block)]) for pair in pairs]
        first, count = self._scored, min(map(len, held))
        self._scored += count
        self._waiting = [own.since(self._scored) for own in held]
        return average([own.before(self._scored) for own in held]) if count else Scores.empty(first)


class Average:
    """The mean of scorers of which some need the whole log."""

    def __init__(self, scorers: Sequence[Scorer]) -> None:
        self._scorers = list(scorers)
        self.decoder, self.thresholds = _shared_decoder(scorers), _mean_thresholds(scorers)
        self.topic_logit = _mean_topic_logit(scorers)

    def score(self, messages: Sequence[Message], *, first: int = 0) -> Iterator[Scores]:
        """Yield the scores of `messages[first:]`, holding one block of each member at a time."""
        sources = [scorer.score(messages, first=first) for scorer in self._scorers]
        waiting = [Scores.empty(first) for _ in sources]
        while first < len(messages):
            waiting = [own or next(source) for own, source in zip(waiting, sources, strict=True)]
            count = min(map(len, waiting))
            yield average([own.before(first + count) for own in waiting])
            first += count
            waiting = [own.since(first) for own in waiting]


def average(members: Sequence[Scores]) -> Scores:
    """Average scores of the same messages. A candidate that a member lacks counts as 0.

    Topics and roles are the mean of the members that have them.
    """
    first, count = members[0].first, len(members[0])
    children = np.concatenate([each.children for each in members])
    parents = np.concatenate([each.parents for each in members])
    log_probs = np.concatenate([each.log_probs for each in members]).astype(np.float64)
    order = np.lexsort((-parents, children))
    children, parents = children[order], parents[order]
    starts = np.flatnonzero(np.diff(children, prepend=-1) | np.diff(parents, prepend=-1))
    means = np.logaddexp.reduceat(log_probs[order], starts) - np.log(len(members))
    roles = [each.roles for each in members if each.roles is not None]
    return Scores(
        first,
        offsets_of(np.bincount(children[starts] - first, minlength=count)),
        parents[starts],
        means.astype(np.float32),
        next((each.mentions for each in members if each.mentions is not None), None),
        _mean_topic_starts(members, order, starts),
        np.mean(roles, axis=0) if roles else None,
    )


def _mean_topic_starts(members: Sequence[Scores], order: Indexes, starts: Indexes) -> Floats | None:
    """Average the members' pairs, which `order` sorts and `starts` divides by candidate."""
    if all(each.topic_starts is None for each in members):
        return None
    unknown = [np.full(len(each.parents), np.nan) for each in members]
    own = [
        u if m.topic_starts is None else m.topic_starts
        for m, u in zip(members, unknown, strict=True)
    ]
    values = np.concatenate(own)[order]
    known = np.add.reduceat(~np.isnan(values), starts, dtype=np.int64)
    means = np.add.reduceat(np.nan_to_num(values), starts) / known.clip(min=1)
    # A candidate that only members without topics have takes the value of its message's first pair,
    # as does any parent that is no candidate.
    children = np.concatenate([each.children for each in members])[order][starts]
    return np.where(known, means, means[np.searchsorted(children, children)]).astype(np.float32)


def combine(
    method: str, choices: Sequence[Indexes], *, first: int = 0
) -> tuple[Indexes, ExtraParents]:
    """Join the parents that each model chose for the messages from `first` on.

    Args:
        method: `vote` takes the most agreed link, the shorter on a tie. `union` adds the other
            chosen links to it, but never gives a message both a self-link and a parent.
            `intersect` keeps it only inside threads on which all models agree.

    Returns:
        Each message's parent, and by its index any further parents.
    """
    ranked = [_by_votes(own) for own in np.stack(choices, axis=1).tolist()]
    voted = np.array([own[0] for own in ranked], np.int64)
    if method == "union":
        others = {
            at: tuple(parent for parent in own[1:] if parent != at)
            for at, own in enumerate(ranked, first)
            if own[0] != at
        }
        return voted, {at: parents for at, parents in others.items() if parents}
    if method == "intersect":
        alone = np.arange(first, first + len(voted))
        return np.where(_in_agreed_thread(choices, first), voted, alone), {}
    return voted, {}


def _by_votes(parents: list[int]) -> list[int]:
    votes = Counter(parents)
    return sorted(votes, key=lambda parent: (-votes[parent], -parent))


def _in_agreed_thread(choices: Sequence[Indexes], first: int) -> NDArray[np.bool_]:
    roots = np.stack([_roots(parents, first) for parents in choices], axis=1)
    # If the models put a message in different threads, all of those threads are disputed.
    disputed = roots[(roots != roots[:, :1]).any(axis=1)]
    return ~np.isin(roots[:, 0], disputed)


def _roots(parents: Indexes, first: int) -> Indexes:
    roots = list(range(first + len(parents)))
    for index, parent in enumerate(parents.tolist(), first):
        roots[index] = roots[parent]
    return np.array(roots[first:], np.int64)
