"""The thread and the id of each placed message that a later one may be linked to."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from unbraid.linking.marks import MarkedThread, Marks
from unbraid.linking.state import IndexState, StoredMessage, StoredThread


class ThreadIndex:
    """Holds one channel's placed messages by index.

    Args:
        length: The channel's length, if the caller holds all of its messages. Threads are then
            kept in an array, which is far smaller than a dict, and no ids are kept.

    Attributes:
        threads: The index of the first message of each one's thread.
        topics: The same for topics.
    """

    def __init__(self, marks: Marks | None, length: int | None = None) -> None:
        self.marks = marks
        self.keeps_ids = length is None
        self.ids: dict[int, str] = {}
        self.threads: Any = {} if length is None else np.arange(length, dtype=np.int32).data
        self.topics: Any = {} if length is None else np.arange(length, dtype=np.int32).data

    def keep_only(self, indexes: Iterable[int]) -> None:
        """Forget every placed message but these, and those that marks need."""
        marked = self.marks.threads.values() if self.marks else ()
        members = (at for thread in marked for at, _ in thread.members)
        self.threads = {at: self.threads[at] for at in (*indexes, *members)}
        roots = set(self.threads.values())
        self.topics = {at: self.topics[at] for at in self.threads}
        self.ids = {at: self.ids[at] for at in (*self.threads, *roots, *self.topics.values())}
        if self.marks:
            self.marks.claimed &= roots

    def state(self) -> IndexState:
        """Return what is held."""
        marks = self.marks or Marks()
        return IndexState(
            ids=(list(self.ids), list(self.ids.values())),
            threads=(list(self.threads), list(self.threads.values())),
            marked_threads=[
                StoredThread(name, each.root, [(at, StoredMessage.of(m)) for at, m in each.members])
                for name, each in marks.threads.items()
            ],
            claimed=sorted(marks.claimed),
            topics=(list(self.topics), list(self.topics.values())),
        )

    def restore(self, state: IndexState) -> None:
        """Take up what `state` returned."""
        self.ids.update(zip(*state.ids, strict=True))
        self.threads.update(zip(*state.threads, strict=True))
        self.topics.update(self.threads | dict(zip(*state.topics or (), strict=True)))
        if self.marks:
            self.marks.claimed.update(state.claimed)
            for each in state.marked_threads:
                members = [(at, stored.message()) for at, stored in each.members]
                self.marks.threads[each.name] = MarkedThread(each.root, members)
