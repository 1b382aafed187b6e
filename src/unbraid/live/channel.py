"""One channel of a live chat."""

import time
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from unbraid.core.errors import warn
from unbraid.core.messages import Message, unmarked
from unbraid.core.records import Record
from unbraid.core.scores import Scores
from unbraid.linking.channel import addressed
from unbraid.linking.context import ResumedFeed, Tail
from unbraid.linking.ledger import Ledger, revived
from unbraid.linking.marks import Marks
from unbraid.scorers.base import Feed, WindowScorer

MARK_REACH = 100_000
"""A marked reply or thread reaches back at least this many messages of its channel."""


@dataclass(frozen=True)
class Settings:
    """How every channel of a stream is split. The fields are those of `Model.stream`."""

    scorer: WindowScorer
    lookahead: int
    decoder: str
    candidates: int
    ignore_replies: bool


class LiveChannel:
    """Scores and places a channel's messages as they come."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._feed: Feed = settings.scorer.open(lookahead=settings.lookahead)
        self._index_of: dict[str, int] = {}
        """By id: the waiting messages, and the placed ones from `_known_from` on."""
        self._marks = None if settings.ignore_replies else Marks(self._index_of)
        self._ledger = Ledger(
            settings.scorer, self._marks, decoder=settings.decoder, candidates=settings.candidates
        )
        self._tail = Tail(settings.scorer.reach_back)
        self._known_from = 0
        """The ledger holds every placed message from this index on."""
        self._waiting: deque[tuple[float, Message]] = deque()
        """Messages that are not placed yet, each with the time at which it came."""
        self._unfed = False
        """Whether the feed has yet to see those, as after a restore."""

    @property
    def waiting(self) -> int:
        """How many messages are not placed yet."""
        return len(self._waiting)

    def extend(self, messages: Sequence[Message]) -> list[Record]:
        """Take more messages, and place those that have now seen their whole lookahead."""
        messages = self._admit(messages)
        if self._unfed:
            messages, self._unfed = [message for _, message in self._waiting], False
        return self._place(self._feed.extend(self._visible(messages)))

    def release(self, came_by: float) -> list[Record]:
        """Place the waiting messages that came at or before a time on the monotonic clock."""
        records = self.extend(()) if self._unfed else []
        if due := sum(came <= came_by for came, _ in self._waiting):
            records += self._place(self._feed.release(self._tail.stop + due))
        return records

    def _admit(self, messages: Iterable[Message]) -> list[Message]:
        """Put messages in the queue, and return them with any repeated id renamed."""
        now, admitted = time.monotonic(), []
        for index, message in enumerate(messages, self._tail.stop + len(self._waiting)):
            if message.id in self._index_of:
                message = self._renamed(message)
            self._index_of[message.id] = index
            self._waiting.append((now, message))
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

    def _visible(self, messages: Sequence[Message]) -> Sequence[Message]:
        return messages if self._marks else [unmarked(message) for message in messages]

    def _place(self, scores: Scores) -> list[Record]:
        if not len(scores):
            return []
        messages = [self._waiting.popleft()[1] for _ in range(len(scores))]
        for index, message in enumerate(messages, scores.first):
            if self._marks and (fault := self._marks.fault(index, message)):
                warn(fault)
        entries = self._ledger.place(scores, messages)
        self._tail.extend(self._visible(messages))
        # Forgetting takes a pass over all that is held, so it is done seldom.
        if self._tail.stop - self._known_from > MARK_REACH * 5 // 4:
            self._forget()
        return entries.records(messages, addressed(scores, messages))

    def _forget(self) -> None:
        self._known_from = self._tail.stop - MARK_REACH
        if self._marks:
            self._marks.threads = {
                name: thread
                for name, thread in self._marks.threads.items()
                if thread.members[-1][0] >= self._known_from
            }
        in_window = (index for index, _ in self._tail.held())
        self._ledger.keep_only([*in_window, *range(self._known_from, self._tail.stop)])
        self._index_ids()

    def _index_ids(self) -> None:
        placed = map(self._ledger.id_of, range(self._known_from, self._tail.stop))
        ids = [*placed, *(message.id for _, message in self._waiting)]
        self._index_of.clear()
        self._index_of.update(zip(ids, count(self._known_from)))

    def state(self) -> dict[str, Any]:
        """Return all that is needed to go on from here, as values that JSON can take."""
        return {
            "tail": self._tail.held(),
            "waiting": [message for _, message in self._waiting],
            "known_from": self._known_from,
            "ledger": self._ledger.state(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        """Take up what `state` returned, in a channel that has had no message yet."""
        held = [(index, revived(fields)) for index, fields in state["tail"]]
        self._tail.restore(held)
        self._feed = ResumedFeed(self._feed, held)
        self._ledger.restore(state["ledger"])
        self._known_from = state["known_from"]
        self._index_ids()
        self._unfed = bool(self._admit(map(revived, state["waiting"])))
