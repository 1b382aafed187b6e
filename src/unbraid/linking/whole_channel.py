"""Linking a channel whose messages are all at hand, with any scorer and decoder."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from unbraid.core.links import MODEL, Links
from unbraid.core.log import Channel
from unbraid.core.messages import Message
from unbraid.core.progress import Progress, silent
from unbraid.core.scores import Scores
from unbraid.decoders.greedy import greedy
from unbraid.decoders.matching import match, match_oracle
from unbraid.linking.engine import ChannelLinker
from unbraid.linking.joining import joined
from unbraid.linking.marks import Marks
from unbraid.linking.settings import LinkSettings
from unbraid.scorers.base import BLOCK, Scorer
from unbraid.scorers.ensemble import ExtraParents, average, combine


def link_channel(
    channel: Channel,
    settings: LinkSettings,
    *,
    first: int = 0,
    gold: Mapping[int, tuple[int, ...]] | None = None,
    progress: Progress = silent,
) -> Links:
    """Link a channel's messages from `first` on. Those before it open threads.

    Args:
        gold: The labelled parents, which matching-oracle counts.
    """
    messages = channel.messages
    marks = None if settings.ignore_replies else Marks.of(messages)
    linker = ChannelLinker(settings, marks, length=len(messages))
    extra_parents: ExtraParents = {}

    def scored(scorer: Scorer) -> Iterator[Scores]:
        for scores in scorer.score(settings.visible(messages), first=first):
            progress("Splitting", scores.first + len(scores), len(messages))
            yield scores

    def blocks() -> Iterator[Links]:
        if settings.has_window and not first:
            for block in _block_by_block(linker, messages):
                progress("Splitting", linker.placed, len(messages))
                yield block
        elif settings.online:
            for scores in scored(settings.scorer):
                yield linker.place(messages[scores.first : scores.first + len(scores)], scores)
        elif len(messages) > first:
            if settings.ensemble == "prob":
                scores, counter = Scores.join(list(scored(settings.scorer))), settings.counter
                chosen = (
                    match(scores, counter(scores, settings.visible(messages)))
                    if counter
                    else match_oracle(scores, gold or {})
                )
            else:
                each = [Scores.join(list(scored(member))) for member in settings.members]
                scores = average(each)
                chosen, more = combine(settings.ensemble, list(map(greedy, each)), first=first)
                extra_parents.update(more)
            yield linker.place(messages[first:], scores, chosen)

    links = joined(channel, blocks())
    return _with_extra_parents(links, extra_parents, marks) if extra_parents else links


def _block_by_block(linker: ChannelLinker, messages: Sequence[Message]) -> Iterator[Links]:
    for start in range(0, len(messages), BLOCK):
        if block := linker.push(messages[start : start + BLOCK]):
            yield block
    yield from linker.flush()


def _with_extra_parents(links: Links, extra_parents: ExtraParents, marks: Marks | None) -> Links:
    """Add further parents. Each joins two threads, unless both hold a thread of the export's."""
    from scipy.cluster.hierarchy import DisjointSet

    claimed = set(marks.claimed) if marks else set()
    threads = links.threads.tolist()
    merging = DisjointSet(threads)
    kept: ExtraParents = {}
    for child, others in extra_parents.items():
        for parent in others:
            roots = {merging[threads[child]], merging[threads[parent]]}
            forbidden = len(roots & claimed) == 2
            if forbidden or links.sources[child] != MODEL or parent == links.parents[child]:
                continue
            merging.merge(threads[child], threads[parent])
            if roots & claimed:
                claimed.add(merging[threads[child]])
            kept[child] = (*kept.get(child, ()), parent)
    # A thread is named by its earliest message, which the set does not keep as its own root.
    earliest = {root: least for each in merging.subsets() for least in [min(each)] for root in each}
    merged = np.array([earliest[root] for root in threads], np.int64)
    has_topics = (links.topics != links.threads).any() or not np.isnan(links.roles).all()
    topics = links.topics if has_topics else merged
    return replace(links, threads=merged, topics=topics, extra_parents=kept)
