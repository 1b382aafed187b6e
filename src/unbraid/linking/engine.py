"""Linking one channel in order. Files, pools, streams and batches all do it through this class."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from unbraid.core.links import Links
from unbraid.core.messages import Message
from unbraid.core.scores import Indexes, Scores
from unbraid.linking.context import RecentMessages, ResumedFeed
from unbraid.linking.marks import Marks
from unbraid.linking.placing import Placer
from unbraid.linking.settings import LinkSettings
from unbraid.linking.state import LinkState, StoredMessage
from unbraid.linking.thread_index import ThreadIndex
from unbraid.scorers.base import Feed


class ChannelLinker:
    """Takes a channel's messages in order, and returns the links of each block once it is final.

    Args:
        marks: What the export marks, or None to ignore that. A file or a batch indexes its whole
            channel beforehand, and a stream adds to the index as messages come.
        state: What `state` returned, to go on from there.
        length: The channel's length, if the caller holds all of it. The linker then keeps no ids
            and no recent messages, so its blocks are of use only joined, and it has no state.

    Attributes:
        placed: How many of the channel's messages have been placed.
        waiting: The messages that have arrived and still wait for their lookahead.
    """

    def __init__(
        self,
        settings: LinkSettings,
        marks: Marks | None = None,
        state: LinkState | None = None,
        *,
        length: int | None = None,
    ) -> None:
        self._settings = settings
        self.index = ThreadIndex(marks, length)
        self._placer = Placer(settings, self.index)
        self.recent = RecentMessages(getattr(settings.scorer, "reach_back", 0))
        self.placed = 0
        self.waiting: deque[Message] = deque()
        self._feed: Feed | None = None
        if state:
            self.index.restore(state.index)
            self.recent.restore([(at, stored.message()) for at, stored in state.recent])
            self.placed = self.recent.stop
            self.waiting.extend(stored.message() for stored in state.waiting)

    def push(self, messages: Sequence[Message]) -> Links | None:
        """Take more messages, and place those that have now seen their whole lookahead."""
        self.waiting.extend(messages)
        if self._feed is None:
            # A restored linker's feed has yet to see the messages that were waiting.
            self._feed, messages = self._open_feed(), list(self.waiting)
        return self._place_waiting(self._feed.extend(self._settings.visible(messages)))

    def flush(self, stop: int | None = None) -> list[Links]:
        """Place the waiting messages before the index `stop`, or all, with what has arrived."""
        stop = self.placed + len(self.waiting) if stop is None else stop
        blocks = [self.push(()) if self._feed is None else None]
        assert self._feed is not None
        if stop > self.placed:
            blocks.append(self._place_waiting(self._feed.release(stop)))
        return [block for block in blocks if block]

    def place(
        self, messages: Sequence[Message], scores: Scores, proposed: Indexes | None = None
    ) -> Links:
        """Place the next messages with scores that were worked out elsewhere.

        Args:
            proposed: Parents chosen from the whole log, to stand wherever no mark forbids it.
        """
        # A feed has not seen these messages, so the next `push` opens another.
        self._feed = None
        return self._place(messages, scores, proposed)

    def _place(
        self, messages: Sequence[Message], scores: Scores, proposed: Indexes | None = None
    ) -> Links:
        links = self._placer.place(scores, messages, proposed)
        self.placed = scores.first + len(scores)
        if not self.index.keeps_ids:
            return links
        ids = self.index.ids
        ids.update(enumerate([message.id for message in messages], scores.first))
        self.recent.extend(self._settings.visible(messages))
        return replace(links, earlier_ids={at: ids[at] for at in links.named_earlier()})

    def revise(self, id_: str, change: Callable[[Message], Message]) -> None:
        """Change a message wherever it is held. Its link, if it has one yet, stays."""
        if any(message.id == id_ for message in self.waiting):
            self.waiting = deque(change(m) if m.id == id_ else m for m in self.waiting)
            self._feed = None
        for index, message in [each for each in self.recent.held() if each[1].id == id_]:
            if (changed := self._settings.visible([change(message)])[0]) != message:
                self.recent.replace(index, changed)
                # A new feed reads the window as it now is, just as one would after a restart.
                self._feed = None
        for thread in self.index.marks.threads.values() if self.index.marks else ():
            thread.members = [(at, change(m) if m.id == id_ else m) for at, m in thread.members]

    def forget(self, keep: Iterable[int]) -> None:
        """Free the placed messages, except those in the scorer's window and those in `keep`."""
        self.index.keep_only([*(at for at, _ in self.recent.numbered()), *keep])

    def state(self) -> LinkState:
        """Return all that another linker needs to go on from here."""
        recent = [(at, StoredMessage.of(message)) for at, message in self.recent.numbered()]
        return LinkState(recent, list(map(StoredMessage.of, self.waiting)), self.index.state())

    def _open_feed(self) -> Feed:
        scorer, wanted = self._settings.window_scorer, self._settings.lookahead
        lookahead = scorer.lookahead if wanted is None else wanted
        if not self.placed:
            return scorer.open(lookahead=lookahead)
        return ResumedFeed(scorer, lookahead, self.recent.numbered())

    def _place_waiting(self, scores: Scores) -> Links | None:
        if not len(scores):
            return None
        return self._place([self.waiting.popleft() for _ in range(len(scores))], scores)
