"""The links of one channel, as arrays of indexes. Ids are looked up only when they are written."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from unbraid.core.corrections import Gold
from unbraid.core.errors import UnbraidError
from unbraid.core.log import Channel
from unbraid.core.messages import SPOKEN, Message
from unbraid.core.records import FIELDS, ROLE_FIELDS, Candidate, Record, Thread
from unbraid.core.scores import Indexes

_STEP = 8192

ROLE_DIGITS = 3
_ROLE_STEPS = 10**ROLE_DIGITS

By = Literal["topic", "thread"]

Options = Sequence[tuple[int, float]]
"""Parents with their probabilities, best first."""


@dataclass(frozen=True, eq=False)
class Links:
    """The links of a channel, or of a block of one, with a row for each message.

    Messages are named by their index in the whole channel.

    Attributes:
        channel: Holds the messages that the rows stand for.
        parents: A message that opens a thread is its own parent.
        threads: The first message of each message's thread.
        confidence: Rounded as it is written.
        marked: Whether the export or a correction fixed the parent.
        mentions: The speakers that each message addresses.
        candidates: Empty, or each message's likeliest parents with their probabilities.
        first: The index of the first row. It is 0 for a whole channel, and only whole channels
            can be grouped into threads.
        earlier_ids: The id of each message before `first` that a row names.
        own_topics: The first message of each message's topic; None if topics are threads.
        roles: None, or shape (messages, 3): the probabilities of `ROLE_FIELDS`, rounded as they
            are written. NaN stands for one that is not known.
        corrected: Whether a correction fixed the parent; None stands for no row.
        corrections: What a corrections file says of any of the messages, by id.
    """

    channel: Channel
    parents: Indexes
    threads: Indexes
    confidence: NDArray[np.float64]
    marked: NDArray[np.bool_]
    mentions: Sequence[tuple[str, ...]]
    extra_parents: Mapping[int, tuple[int, ...]] = field(default_factory=dict)
    candidates: Sequence[Options] = ()
    first: int = 0
    earlier_ids: Mapping[int, str] = field(default_factory=dict)
    own_topics: Indexes | None = None
    roles: NDArray[np.float32] | None = None
    corrected: NDArray[np.bool_] | None = None
    corrections: Mapping[str, Gold] = field(default_factory=dict)

    @property
    def topics(self) -> Indexes:
        """The first message of each message's topic."""
        return self.threads if self.own_topics is None else self.own_topics

    @classmethod
    def joined(cls, channel: Channel, blocks: Iterable["Links"]) -> "Links":
        """Gather a channel's blocks. A message that none of them covers opens a thread."""
        count = len(channel.messages)
        # Four bytes hold any index, and halve these arrays over millions of messages.
        parents: NDArray[Any] = np.arange(count, dtype=np.int32)
        threads = parents.copy()
        confidence, marked = np.ones(count), np.zeros(count, np.bool_)
        mentions: list[tuple[str, ...]] = [()] * count
        candidates: list[Options] = []
        # Equal mentions share one tuple, which matters over millions of messages.
        shared: dict[tuple[str, ...], tuple[str, ...]] = {}
        topics = roles = corrected = None
        corrections: dict[str, Gold] = {}
        for block in blocks:
            span = slice(block.first, block.first + len(block))
            parents[span], threads[span] = block.parents, block.threads
            confidence[span], marked[span] = block.confidence, block.marked
            mentions[span] = map(shared.setdefault, block.mentions, block.mentions)
            if block.candidates:
                candidates = candidates or [[]] * count
                candidates[span] = block.candidates
            if block.own_topics is not None:
                topics = np.arange(count, dtype=parents.dtype) if topics is None else topics
                topics[span] = block.own_topics
            if block.roles is not None:
                roles = np.zeros((count, len(ROLE_FIELDS)), np.float32) if roles is None else roles
                roles[span] = block.roles
            if block.corrected is not None:
                corrected = np.zeros(count, np.bool_) if corrected is None else corrected
                corrected[span] = block.corrected
            corrections.update(block.corrections)
        return cls(
            channel,
            parents,
            threads,
            confidence,
            marked,
            mentions,
            candidates=candidates,
            own_topics=topics,
            roles=roles,
            corrected=corrected,
            corrections=corrections,
        )

    def __len__(self) -> int:
        return len(self.parents)

    def named_earlier(self) -> set[int]:
        """Return the indexes before `first` that any row names."""
        named = {*self.parents.tolist(), *self.threads.tolist(), *self.topics.tolist()}
        named.update(at for options in self.candidates for at, _ in options)
        return {at for at in named if at < self.first}

    def id_of(self, index: int) -> str:
        """Return the id of a message that a row stands for or names."""
        if index < self.first:
            return self.earlier_ids[index]
        return self.channel.messages[index - self.first].id

    def with_ids(self) -> Iterator[tuple[int, Message, str | None, str, str]]:
        """Yield each row's number, its message, and the ids of its parent, thread and topic."""
        ids, last_use = dict(self.earlier_ids), None
        for start in range(0, len(self), _STEP):
            if start:
                # An id is held only until its last use, so that memory stays flat.
                last_use = self._last_use() if last_use is None else last_use
                held = np.fromiter(ids, np.int64, len(ids))
                ids = {index: ids[index] for index in held[last_use[held] >= start].tolist()}
            span = slice(start, start + _STEP)
            rows = zip(
                self.channel.messages[span],
                self.parents[span].tolist(),
                self.threads[span].tolist(),
                self.topics[span].tolist(),
                strict=True,
            )
            for row, (message, parent, thread, topic) in enumerate(rows, start):
                ids[index := row + self.first] = message.id
                yield (
                    row,
                    message,
                    None if parent == index else ids[parent],
                    ids[thread],
                    ids[topic],
                )

    def _last_use(self) -> Indexes:
        """Return, for each index, the last row that names it."""
        last_use = np.zeros(self.first + len(self), np.int64)
        for pointers in (self.parents, self.threads, self.topics):
            np.maximum.at(last_use, pointers, np.arange(len(self)))
        return last_use

    def other_parents(self, row: int) -> tuple[tuple[str, ...], tuple[Candidate, ...]]:
        """Return a message's extra parents and its candidates, by id."""
        index = row + self.first
        return (
            tuple(map(self.id_of, self.extra_parents.get(index, ()))),
            tuple(
                Candidate(None if at == index else self.id_of(at), probability)
                for at, probability in (self.candidates[row] if self.candidates else ())
            ),
        )

    def roles_of(self, row: int) -> list[float | None]:
        """Return a message's values of `ROLE_FIELDS`."""
        if self.roles is None:
            return [None] * len(ROLE_FIELDS)
        # NaN differs from itself. Rounding to a whole number is much faster than to digits.
        values = self.roles[row].tolist()
        return [round(p * _ROLE_STEPS) / _ROLE_STEPS if p == p else None for p in values]

    def source_of(self, row: int) -> str:
        """Return a message's `source`."""
        if not self.marked[row]:
            return "model"
        return "correction" if self.corrected is not None and self.corrected[row] else "export"

    def __iter__(self) -> Iterator[Record]:
        rows = zip(self.with_ids(), self.mentions, strict=True)
        return (self._record(*placed, mentions) for placed, mentions in rows)

    def _record(
        self,
        row: int,
        message: Message,
        parent: str | None,
        thread: str,
        topic: str,
        mentions: tuple[str, ...],
    ) -> Record:
        speaker, text, id_, time, channel, kind, speaker_id, bot, _, url, reply, root = message
        source: Any = self.source_of(row)
        request, answer, solution = self.roles_of(row)
        return Record(
            *(channel, id_, time, speaker, text, speaker_id, bot, mentions, url, kind),
            *(reply, root, parent, thread, self.confidence.item(row), source),
            *(self.other_parents(row) if self.extra_parents or self.candidates else ((), ())),
            topic,
            request,
            answer,
            solution,
            self.corrections.get(id_),
        )

    def by(self, unit: By) -> "Links":
        """Return the links as views for people should see them: by thread, a topic is a thread."""
        if unit not in ("topic", "thread"):
            raise UnbraidError(f'by is {unit!r}; it must be "topic" or "thread".')
        return self if unit == "topic" else replace(self, own_topics=None)

    def conversations(self, by: By = "topic") -> Iterator[Thread]:
        """Yield the topics or threads in which somebody speaks: not a lone system line."""
        return (group for _, group in self.numbered_groups(by, self._opens_conversation(by)))

    def count_conversations(self, by: By = "thread") -> int:
        """Return how many topics or threads `conversations` yields."""
        return int(np.count_nonzero(self._opens_conversation(by)))

    def in_conversation(self) -> NDArray[np.bool_]:
        """Return whether each message is in a thread in which somebody speaks."""
        return self._opens_conversation("thread")[self.threads]

    def _opens_conversation(self, by: By) -> NDArray[np.bool_]:
        opens = np.zeros(len(self), np.bool_)
        opens[(self.threads if by == "thread" else self.by(by).topics)[self._spoken]] = True
        return opens

    @cached_property
    def _spoken(self) -> NDArray[np.bool_]:
        kinds = (message.kind in SPOKEN for message in self.channel.messages)
        return np.fromiter(kinds, bool, len(self))

    def groups(self, by: By) -> Iterator[Thread]:
        """Yield the topics or the threads in the order in which they opened, one at a time."""
        return (group for _, group in self.numbered_groups(by))

    def numbered_groups(
        self, by: By, wanted: NDArray[np.bool_] | None = None
    ) -> Iterator[tuple[list[int], Thread]]:
        """Yield what `groups` does, each with its messages' indexes.

        Args:
            wanted: By the index of its first message, whether a group is to be yielded.
        """
        messages, roots = self.channel.messages, self.by(by).topics
        parents, threads, topics = self.parents.data, self.threads.data, self.topics.data
        order = np.argsort(roots, kind="stable")
        order = order if wanted is None else order[wanted[roots[order]]]
        for root, indexes in groupby(order.data, key=roots.data.__getitem__):
            members = {at: messages[at] for at in indexes}
            # A topic's parent and the start of its thread lie outside it.
            named = {pointers[at] for at in members for pointers in (parents, threads, topics)}
            ids = {at: (members.get(at) or messages[at]).id for at in named}
            records = (
                self._record(
                    at,
                    message,
                    None if parents[at] == at else ids[parents[at]],
                    ids[threads[at]],
                    ids[topics[at]],
                    self.mentions[at],
                )
                for at, message in members.items()
            )
            yield list(members), Thread(self.channel.name, ids[root], tuple(records))


def records_of(channels: Sequence[Links]) -> Iterator[Record]:
    """Yield every channel's records in turn."""
    return (record for links in channels for record in links)


def columns_of(channels: Sequence[Links]) -> list[str]:
    """Return the fields that any of the records has, for the header of a table."""
    roles = ROLE_FIELDS if any(links.roles is not None for links in channels) else ()
    lists = ("extra_parents", "candidates")
    some = (name for name in lists if any(getattr(links, name) for links in channels))
    correction = ["correction"] if any(links.corrections for links in channels) else []
    return [*FIELDS, *roles, *some, *correction]
