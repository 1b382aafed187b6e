"""Keeping only the threads that the model is sure of, or cutting topics where it is not."""

from dataclasses import replace

import numpy as np

from unbraid.core.errors import UnbraidError
from unbraid.core.links import Links
from unbraid.core.messages import SPOKEN
from unbraid.insights.lazy_sequence import selected


def confident(links: Links, least: float) -> Links:
    """Return the threads in which every message's confidence is at least `least`."""
    if not 0 <= least <= 1:
        raise UnbraidError(f"min_confidence is {least}; it must be from 0 to 1.")
    kept = ~np.isin(links.threads, links.threads[links.confidence < least])
    moved = np.cumsum(kept) - 1
    return Links(
        channel=replace(links.channel, messages=selected(links.channel.messages, kept)),
        parents=moved[links.parents[kept]],
        threads=moved[links.threads[kept]],
        topics=moved[links.topics[kept]],
        confidence=links.confidence[kept],
        sources=links.sources[kept],
        roles=links.roles[kept],
        mentions=selected(links.mentions, kept),
        thresholds=selected(links.thresholds, kept) if links.thresholds else (),
        corrections=links.corrections,
        extra_parents={
            int(moved[child]): tuple(int(moved[at]) for at in others if kept[at])
            for child, others in links.extra_parents.items()
            if kept[child]
        },
        may_answer={
            int(moved[child]): (int(moved[at]), probability)
            for child, (at, probability) in links.may_answer.items()
            if kept[child] and kept[at]
        },
        candidates=[
            [(int(moved[at]), probability) for at, probability in best if kept[at]]
            for best in (selected(links.candidates, kept) if links.candidates else ())
        ],
    )


def cut_at_weak_links(links: Links, least: float) -> Links:
    """Start a new topic at each reply whose confidence is below `least`. Nothing is dropped.

    Parents and threads stay as they are, and so does a thread that the export itself marks.
    """
    if not 0 <= least <= 1:
        raise UnbraidError(f"cut_below is {least}; it must be from 0 to 1.")
    own = np.arange(len(links))
    free = (m.export_thread is None and m.kind in SPOKEN for m in links.channel.messages)
    weak = (links.confidence < least) & np.fromiter(free, bool, len(links))
    inside = links.topics[links.parents] == links.topics
    topics = np.where(weak, own, np.where(inside, links.parents, links.topics))
    # Each round doubles how far up the chain of parents every message has looked.
    while not np.array_equal(further := topics[topics], topics):
        topics = further
    return replace(links, topics=topics, uncorrected=None)
