"""One channel of a live chat: the engine, with an index of ids that is built as messages come."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import count

from unbraid.core.corrections import ChannelCorrections, warn_of_faults
from unbraid.core.errors import warn
from unbraid.core.links import Links
from unbraid.core.messages import Message
from unbraid.core.records import Record
from unbraid.linking.context import Numbered
from unbraid.linking.corrector import Corrector, Place
from unbraid.linking.engine import ChannelLinker
from unbraid.linking.marks import Marks
from unbraid.linking.settings import LinkSettings
from unbraid.linking.state import LinkState

MARK_REACH = 100_000
"""A marked reply or thread reaches back at least this many messages of its channel."""


class LiveChannel:
    """Scores and places a channel's messages as they come, perhaps from a saved state on."""

    def __init__(
        self,
        settings: LinkSettings,
        corrections: ChannelCorrections,
        state: LinkState | None = None,
    ) -> None:
        self._index_of: dict[str, int] = {}
        """By id: the waiting messages, and the placed ones from `_known_from` on."""
        self._marks = None if settings.ignore_replies else Marks(self._index_of)
        self._linker = ChannelLinker(settings, self._marks, state)
        self._known_from = state.known_from if state else 0
        self._arrivals = deque([time.monotonic()] * self.waiting)
        """The time at which each waiting message came."""
        self.corrected_ids: set[str] = set()
        """The placed messages that had a correction."""
        self._index_ids()
        self._corrector = Corrector(corrections, state.corrected if state else None)
        index = self._linker.index
        # A correction that is new since the state was saved can name a message from before.
        for id_ in corrections.named:
            if (at := self._index_of.get(id_)) in index.threads:
                thread, topic = index.ids[index.threads[at]], index.ids[index.topics[at]]
                self._corrector.state.places.setdefault(id_, Place(thread, topic, topic))

    @property
    def waiting(self) -> int:
        """How many messages are not placed yet."""
        return len(self._linker.waiting)

    def extend(self, messages: Sequence[Message]) -> list[Record]:
        """Take more messages, and place those that have now seen their whole lookahead."""
        block = self._linker.push(self._admit(messages))
        return self._records([block] if block else [])

    def release(self, came_by: float) -> list[Record]:
        """Place the waiting messages that came at or before a time on the monotonic clock."""
        due = sum(came <= came_by for came in self._arrivals)
        return self._records(self._linker.flush(self._linker.placed + due))

    def revise(self, id_: str, change: Callable[[Message], Message]) -> bool:
        """Change a message wherever it is held, and say whether its id is known."""
        self._linker.revise(id_, change)
        return id_ in self._index_of

    def leading_up_to(self, id_: str) -> Numbered:
        """Return the scorer's window up to a placed message; nothing if that has left it."""
        index = self._index_of.get(id_, -1)
        window = [each for each in self._linker.recent.numbered() if each[0] <= index]
        return window if window and window[-1][0] == index else []

    def state(self) -> LinkState:
        """Return all that is needed to go on from here."""
        state = self._linker.state()
        state.known_from, state.corrected = self._known_from, self._corrector.state
        return state

    def _admit(self, messages: Iterable[Message]) -> list[Message]:
        """Note each message's id and time, and return them with any repeated id renamed."""
        now, admitted = time.monotonic(), []
        for index, message in enumerate(messages, self._linker.placed + self.waiting):
            if message.id in self._index_of:
                message = self._renamed(message)
            self._index_of[message.id] = index
            self._arrivals.append(now)
            admitted.append(message)
        return admitted

    def _renamed(self, message: Message) -> Message:
        choices = (f"{message.id}~{number}" for number in count(2))
        free = next(choice for choice in choices if choice not in self._index_of)
        where = f"{message.channel}: " if message.channel else ""
        warn(
            f"{where}the id {message.id} has come before, so this message is renamed {free}. "
            "A reply to that id goes to the first; send each message once, with an id of its own."
        )
        return message._replace(id=free)

    def _records(self, blocks: Sequence[Links]) -> list[Record]:
        records: list[Record] = []
        for block in blocks:
            for index, message in enumerate(block.channel.messages, block.first):
                self._arrivals.popleft()
                if self._marks and (fault := self._marks.fault(index, message)):
                    warn(fault)
            records += map(self._corrected, block)
        # Forgetting takes a pass over all that is held, so it is done seldom.
        if self._linker.placed - self._known_from > MARK_REACH * 5 // 4:
            self._forget()
        return records

    def _corrected(self, given: Record) -> Record:
        record = self._corrector.correct(given)
        if record.correction:
            self.corrected_ids.add(record.id)
            warn_of_faults(list(self._corrector.faults(record)))
        return record

    def _forget(self) -> None:
        placed = self._linker.placed
        self._known_from = placed - MARK_REACH
        if self._marks:
            self._marks.threads = {
                name: thread
                for name, thread in self._marks.threads.items()
                if thread.members[-1][0] >= self._known_from
            }
        self._linker.forget(keep=range(self._known_from, placed))
        self._corrector.keep_only(set(self._linker.index.ids.values()))
        self._index_ids()

    def _index_ids(self) -> None:
        placed = map(
            self._linker.index.ids.__getitem__, range(self._known_from, self._linker.placed)
        )
        ids = [*placed, *(message.id for message in self._linker.waiting)]
        self._index_of.clear()
        self._index_of.update(zip(ids, count(self._known_from)))
