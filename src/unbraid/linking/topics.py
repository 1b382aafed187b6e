"""Cutting threads into topics, once each message has its parent."""

from collections.abc import Mapping, Sequence

import numpy as np

from unbraid.core.scores import Indexes, Scores
from unbraid.linking.thread_index import ThreadIndex


def place_in_topics(
    scores: Scores,
    parents: Sequence[int],
    in_marked_thread: Mapping[int, int],
    index: ThreadIndex,
) -> Indexes:
    """Return the first message of each message's topic.

    Args:
        in_marked_thread: For each member of a thread that the export marks, that thread's first
            member. Such a thread is one topic, whatever the scores say.
    """
    topics, found = index.topics, []
    rows = zip(parents, _starts_topic(scores, parents), strict=True)
    for at, (parent, starts) in enumerate(rows, scores.first):
        if at in in_marked_thread:
            # A stream may learn only from its first reply that an earlier message opened it.
            first = in_marked_thread[at]
            parent, starts = parent if first == at else first, False
        topics[at] = topic = at if starts or parent == at else topics[parent]
        found.append(topic)
    return np.array(found, np.int64)


def _starts_topic(scores: Scores, parents: Sequence[int]) -> list[bool]:
    if scores.topic_starts is None:
        return [False] * len(parents)
    # A parent that is no candidate, as a far marked reply's is, takes the value of the first pair.
    margins = scores.topic_starts[scores.offsets[:-1]]
    [chosen] = (scores.parents == np.array(parents).repeat(scores.counts)).nonzero()
    margins[scores.offsets[1:].searchsorted(chosen, "right")] = scores.topic_starts[chosen]
    return list((margins > 0).tolist())
