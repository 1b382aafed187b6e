"""Gathering the blocks of a channel's links."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from unbraid.core.links import Links
from unbraid.core.log import Channel
from unbraid.core.records import ROLE_FIELDS


def joined(channel: Channel, blocks: Iterable[Links]) -> Links:
    """Return the whole channel's links. A message that no block covers opens a thread."""
    count = len(channel.messages)
    # Four bytes hold any index, and halve these arrays over millions of messages.
    own = np.arange(count, dtype=np.int32)
    arrays: dict[str, Any] = {
        **{name: own.copy() for name in ("parents", "threads", "topics")},
        "confidence": np.ones(count),
        "sources": np.zeros(count, np.uint8),
        "roles": np.full((count, len(ROLE_FIELDS)), np.nan, np.float32),
    }
    mentions: list[tuple[str, ...]] = [()] * count
    # Equal mentions share one tuple, for the same reason.
    shared: dict[tuple[str, ...], tuple[str, ...]] = {}
    lists: dict[str, Any] = {}
    may_answer: dict[int, tuple[int, float]] = {}
    for block in blocks:
        may_answer.update(block.may_answer)
        span = slice(block.first, block.first + len(block))
        for name, array in arrays.items():
            array[span] = getattr(block, name)
        mentions[span] = map(shared.setdefault, block.mentions, block.mentions)
        for name, blank in (("candidates", ()), ("thresholds", None)):
            if values := getattr(block, name):
                lists[name] = lists.get(name) or [blank] * count
                lists[name][span] = values
    return Links(channel, mentions=mentions, may_answer=may_answer, **arrays, **lists)
