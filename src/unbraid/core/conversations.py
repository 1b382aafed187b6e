"""Grouping a whole channel's records into its topics or its threads."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from unbraid.core.links import By, Links
from unbraid.core.messages import SPOKEN
from unbraid.core.records import Record, Thread
from unbraid.core.scores import Indexes

_STEP = 1024


def groups(links: Links, wanted: NDArray[np.bool_] | None = None) -> Iterator[Thread]:
    """Yield the topics in the order in which they opened. For threads, give `links.by("thread")`.

    Args:
        wanted: By the index of its first message, whether a group is to be yielded.
    """
    for members in numbered_groups(links, wanted):
        records = tuple(record for _, record in members)
        yield Thread(links.channel.name, records[0].id, records)


def numbered_groups(
    links: Links, wanted: NDArray[np.bool_] | None = None
) -> Iterator[list[tuple[int, Record]]]:
    """Yield the records of each group that `groups` yields, with their indexes."""
    order = np.argsort(links.topics, kind="stable")
    order = order if wanted is None else order[wanted[links.topics[order]]]
    for _, members in groupby(numbered_records(links, order), lambda each: each[1].topic):
        yield list(members)


def numbered_records(links: Links, indexes: Indexes) -> Iterator[tuple[int, Record]]:
    """Yield the records at some indexes, each with its index."""
    for start in range(0, len(indexes), _STEP):
        rows = indexes[start : start + _STEP]
        named = np.unique([rows, links.parents[rows], links.threads[rows], links.topics[rows]])
        others = [links.may_answer[at][0] for at in rows.tolist() if at in links.may_answer]
        # A long channel lies in a file, which is fastest to read in order.
        messages = {at: links.channel.messages[at] for at in sorted({*named.tolist(), *others})}
        ids, own = {at: message.id for at, message in messages.items()}, rows.tolist()
        mentions = [links.mentions[at] for at in own]
        records = links.records_at(rows, [messages[at] for at in own], mentions, ids)
        yield from zip(own, records, strict=True)


def conversations(links: Links) -> Iterator[Thread]:
    """Yield the groups in which somebody speaks, which leaves out a lone system line."""
    return groups(links, opens_conversation(links, spoken_in(links)))


def count_conversations(links: Links) -> dict[By, int]:
    """Return how many threads and how many topics `conversations` would yield."""
    spoken, views = spoken_in(links), (links.by("thread"), links)
    return {view.unit: int(opens_conversation(view, spoken).sum()) for view in views}


def spoken_in(links: Links) -> NDArray[np.bool_]:
    """Return whether each message was written by a person or a bot."""
    return np.fromiter((each.kind in SPOKEN for each in links.channel.messages), bool, len(links))


def opens_conversation(links: Links, spoken: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Return whether each message is the first of a group in which somebody speaks."""
    opens = np.zeros(len(links), np.bool_)
    opens[links.topics[spoken]] = True
    return opens
