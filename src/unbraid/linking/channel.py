"""Gathering the links of a whole channel."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from unbraid.core.links import Links
from unbraid.core.log import Channel
from unbraid.core.messages import Message
from unbraid.core.scores import Indexes, Scores
from unbraid.linking.linker import Linker, Options
from unbraid.linking.marks import Marks
from unbraid.scorers.base import Scorer


def link_channel(
    channel: Channel,
    blocks: Iterable[Scores],
    scorer: Scorer,
    *,
    decoder: str,
    candidates: int = 0,
    ignore_replies: bool = False,
    proposed: Indexes | None = None,
    extra_parents: Mapping[int, tuple[int, ...]] | None = None,
) -> Links:
    """Place every message that the blocks cover. Those before the first block open threads.

    Args:
        proposed: Shape (messages,): parents chosen from the whole log, in place of `decoder`.
        extra_parents: Further proposed parents. They join threads, unless a mark forbids it.
    """
    count = len(channel.messages)
    parents, threads = np.arange(count), np.arange(count)
    confidence, marked = np.ones(count), np.zeros(count, np.bool_)
    mentions: list[tuple[str, ...]] = [()] * count
    options: list[Options] = [[]] * count if candidates else []
    shared: dict[tuple[str, ...], tuple[str, ...]] = {}
    marks = None if ignore_replies else Marks.of(channel.messages)
    linker = Linker(scorer, threads.data, marks, decoder=decoder, candidates=candidates)
    for scores in blocks:
        span = slice(scores.first, scores.first + len(scores))
        messages = channel.messages[span] if marks or scores.mentions is None else ()
        placed = linker.place(scores, messages, None if proposed is None else proposed[span])
        parents[span], confidence[span], marked[span] = placed[:3]
        mentions[span] = [shared.setdefault(each, each) for each in addressed(scores, messages)]
        if candidates:
            options[span] = placed.candidates
    links = Links(channel, parents, threads, confidence, marked, mentions, candidates=options)
    return _with_extra_parents(links, extra_parents, marks) if extra_parents else links


def addressed(scores: Scores, messages: Sequence[Message]) -> Sequence[tuple[str, ...]]:
    """Return whom each message addresses: as the scorer found, else as the export says."""
    return [m.mentions for m in messages] if scores.mentions is None else scores.mentions


def _with_extra_parents(
    links: Links, extra_parents: Mapping[int, tuple[int, ...]], marks: Marks | None
) -> Links:
    claimed = set(marks.claimed) if marks else set()
    merged_into = np.arange(len(links))

    def root(index: int) -> int:
        at = int(links.threads[index])
        while merged_into[at] != at:
            merged_into[at] = at = int(merged_into[merged_into[at]])
        return at

    kept: dict[int, tuple[int, ...]] = {}
    for child, others in extra_parents.items():
        for parent in others:
            earlier, later = sorted((root(child), root(parent)))
            forbidden = earlier != later and earlier in claimed and later in claimed
            if forbidden or links.marked[child] or parent == links.parents[child]:
                continue
            merged_into[later] = earlier
            if later in claimed:
                claimed.add(earlier)
            kept[child] = (*kept.get(child, ()), parent)
    threads = np.array([root(index) for index in range(len(links))], np.int64)
    return replace(links, threads=threads, extra_parents=kept)
