"""Putting a user's corrections in place of the parents and topics that were chosen."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from unbraid.core.corrections import ChannelCorrections
from unbraid.core.errors import warn
from unbraid.core.links import Links
from unbraid.core.messages import Message


class Corrector:
    """Takes one channel's messages in order. A field that names no earlier message does nothing.

    Attributes:
        index_of: By id, the messages so far that a correction names.
    """

    def __init__(self, corrections: ChannelCorrections) -> None:
        self.corrections = corrections
        self.index_of: dict[str | None, int] = {}
        self._has_warned = False
        # The rows that named each topic before its first message came, and so do not count.
        self._too_early = Counter[str | None]()

    def correct(
        self, index: int, message: Message, parent: int, threads: Any
    ) -> tuple[int | None, int | None]:
        """Return a message's corrected parent, and a message whose topic it takes.

        Either is None where it is left as it was, and `index` where it opens a thread or a topic.

        Args:
            parent: The parent that it has without corrections.
            threads: The thread of each earlier message, by index.
        """
        corrections, index_of = self.corrections, self.index_of
        if message.id in corrections.named:
            index_of[message.id] = index
        gold = corrections.of(message)
        corrected = None
        if "gold_parent" in gold:
            corrected = index if gold["gold_parent"] is None else index_of.get(gold["gold_parent"])
        topic = index_of.get(gold.get("gold_topic"))
        if topic is None:
            self._too_early[gold.get("gold_topic")] += 1
            starts = corrections.topics[message.id] > self._too_early[message.id]
            return corrected, index if starts else None
        parent = parent if corrected is None else corrected
        if topic == index or (parent != index and threads[parent] == threads[topic]):
            return corrected, topic
        # A topic lies within one thread, so a message that joins one elsewhere is linked to it.
        if corrected is None:
            return topic, topic
        if not self._has_warned:
            self._has_warned = True
            warn(
                f"{corrections.rows[message.id].where}: the gold_parent of message {message.id} "
                f"keeps it out of the thread of its gold_topic, {gold['gold_topic']}. Here and in "
                "any later such row, the parent decides the topic; to merge, leave gold_parent out."
            )
        return corrected, corrected

    def faults(self, index: int, message: Message) -> list[str]:
        """Say which of a message's corrections name no earlier one, in a log that still grows."""
        row = self.corrections.rows[message.id]
        return [
            f"{row.where}: the {name} of message {message.id} is {target}, which has not come "
            "before it, so it is left to the model. Give the id of an earlier message."
            for name, target in row.pointers()
            if self.index_of.get(target, index + 1) > index
        ]


def corrected(links: Links, corrections: ChannelCorrections) -> Links:
    """Correct a whole channel that has its links already, as saved results do."""
    if not corrections:
        return links
    corrector, said = Corrector(corrections), dict(links.corrections)
    old_parents, old_threads, old_topics = links.parents.data, links.threads.data, links.topics.data
    parents, threads, topics = links.parents.copy(), links.threads.copy(), links.topics.copy()
    changed = np.zeros(len(links), np.bool_)
    for index, message in enumerate(links.channel.messages):
        if gold := corrections.of(message):
            said[message.id] = {**said.get(message.id, {}), **gold}
        old = old_parents[index]
        new, topic = corrector.correct(index, message, old, threads)
        parents[index] = parent = old if new is None else new
        changed[index] = new is not None
        # A further parent can have joined a message that has none of its own to an earlier thread.
        above = old_threads[index] if new is None and old == index else parent
        threads[index] = index if above == index else threads[above]
        if topic is None:
            topic = old_topics[index]
            was_cut = topic == index and old != index
            was_merged = topic not in (index, old_topics[old]) and new is None
            if not was_cut and not (was_merged and threads[topic] == threads[index]):
                topic = above
        topics[index] = index if topic == index else topics[topic]
    return replace(
        links,
        parents=parents,
        threads=threads,
        own_topics=topics,
        confidence=np.where(changed, 1.0, links.confidence),
        marked=links.marked | changed,
        corrected=changed if links.corrected is None else changed | links.corrected,
        corrections=said,
        extra_parents={at: others for at, others in links.extra_parents.items() if not changed[at]},
    )
