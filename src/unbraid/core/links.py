"""The links of one channel, as arrays of indexes. Ids are looked up only when they are written."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, repeat
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from unbraid.core.corrections import Gold
from unbraid.core.errors import UnbraidError
from unbraid.core.log import Channel
from unbraid.core.messages import Message
from unbraid.core.records import ROLE_FIELDS, Candidate, OtherParent, Record, Source
from unbraid.core.scores import Floats, Indexes
from unbraid.core.thresholds import Thresholds

_STEP = 4096

ROLE_DIGITS = 3

SOURCES: tuple[Source, ...] = get_args(Source)
MODEL, EXPORT = SOURCES.index("model"), SOURCES.index("export")

By = Literal["topic", "thread"]

Options = Sequence[tuple[int, float]]
"""Parents with their probabilities, best first."""


@dataclass(frozen=True, eq=False)
class Links:
    """The links of a channel, or of a block of one, with a row for each message.

    Messages are named by their index in the whole channel. Iterating gives the records.

    Attributes:
        channel: Holds the messages that the rows stand for.
        parents: A message that opens a thread is its own parent.
        threads: The first message of each message's thread, and `topics` of its topic.
        confidence: Rounded as it is written.
        sources: Indexes into `SOURCES`.
        roles: Shape (messages, 3): the probabilities of `ROLE_FIELDS`, rounded as they are
            written. NaN stands for one that is not known.
        mentions: The speakers that each message addresses.
        candidates: Empty, or each message's likeliest parents with their probabilities.
        thresholds: Empty, or each record's `thresholds`.
        corrections: What corrections say of any of the messages, by id.
        uncorrected: The same rows as they were before corrections were applied, if that is known.
        first: The index of the first row. It is 0 for a whole channel, and only whole channels
            can be grouped into threads.
        earlier_ids: The id of each message before `first` that a row names.
        may_answer: By index, for the few messages that have it: an index and a probability.
        usual_wait: If older topics were left out: see `usual_wait` in `requests/recency.py`.
        unread_open: How many open requests are in the topics that were left out.
        unit: What views for people should call the groups that `topics` makes.
    """

    channel: Channel
    parents: Indexes
    threads: Indexes
    topics: Indexes
    confidence: NDArray[np.float64]
    sources: NDArray[np.uint8]
    roles: Floats
    mentions: Sequence[tuple[str, ...]]
    extra_parents: Mapping[int, tuple[int, ...]] = field(default_factory=dict)
    candidates: Sequence[Options] = ()
    thresholds: Sequence[Thresholds | None] = ()
    corrections: Mapping[str, Gold] = field(default_factory=dict)
    uncorrected: "Links | None" = None
    first: int = 0
    earlier_ids: Mapping[int, str] = field(default_factory=dict)
    may_answer: Mapping[int, tuple[int, float]] = field(default_factory=dict)
    usual_wait: int | None = None
    unread_open: int = 0
    unit: By = "topic"

    def __len__(self) -> int:
        return len(self.parents)

    def __iter__(self) -> Iterator[Record]:
        return chain.from_iterable(self.record_blocks())

    def by(self, unit: By) -> "Links":
        """Return the links as views for people should see them: by thread, a topic is a thread."""
        if unit not in ("topic", "thread"):
            raise UnbraidError(f'by is {unit!r}; it must be "topic" or "thread".')
        return self if unit == "topic" else replace(self, topics=self.threads, unit=unit)

    def named_earlier(self) -> set[int]:
        """Return the indexes before `first` that any row names."""
        named = {*self.parents.tolist(), *self.threads.tolist(), *self.topics.tolist()}
        named.update(at for options in self.candidates for at, _ in options)
        named.update(at for at, _ in self.may_answer.values())
        return {at for at in named if at < self.first}

    def id_of(self, index: int) -> str:
        """Return the id of a message that a row stands for or names."""
        if index < self.first:
            return self.earlier_ids[index]
        return self.channel.messages[index - self.first].id

    def record_blocks(self) -> Iterator[list[Record]]:
        """Yield the records in order, a few thousand at a time."""
        ids, last_use = dict(self.earlier_ids), None
        for start in range(0, len(self), _STEP):
            if start:
                # An id is held only until its last use, so that memory stays flat.
                last_use = self._last_use() if last_use is None else last_use
                held = np.fromiter(ids, np.int64, len(ids))
                ids = {index: ids[index] for index in held[last_use[held] >= start].tolist()}
            span = slice(start, start + _STEP)
            messages = self.channel.messages[span]
            ids.update(enumerate([message.id for message in messages], self.first + start))
            rows = np.arange(start, start + len(messages))
            yield self.records_at(rows, messages, self.mentions[span], ids)

    def _last_use(self) -> Indexes:
        """Return, for each index, the last row that names it."""
        last_use = np.zeros(self.first + len(self), np.int64)
        for pointers in (self.parents, self.threads, self.topics):
            np.maximum.at(last_use, pointers, np.arange(len(self)))
        for index, (at, _) in self.may_answer.items():
            last_use[at] = max(last_use[at], index - self.first)
        return last_use

    def records_at(
        self,
        rows: Indexes,
        messages: Sequence[Message],
        mentions: Sequence[tuple[str, ...]],
        ids: Mapping[int, str],
    ) -> list[Record]:
        """Return some rows' records. Making them column by column is several times faster.

        Args:
            messages, mentions: Those of the rows.
            ids: By index, at least the ids of the rows' parents, threads, topics and `may_answer`.
        """
        columns: dict[str, Iterable[Any]]
        columns = dict(zip(Message._fields, zip(*messages, strict=True), strict=True))
        indexes, roles = (rows + self.first).tolist(), self.roles[rows].T.astype(np.float64)
        parents = zip(self.parents[rows].tolist(), indexes, strict=True)
        others = map(self.may_answer.get, indexes)
        known: Any = roles.round(ROLE_DIGITS)
        if np.isnan(known).any():
            known = np.where(np.isnan(known), np.array(None), known)
        columns.update(
            zip(ROLE_FIELDS, known.tolist(), strict=True),
            mentions=mentions,
            parent=[None if parent == own else ids[parent] for parent, own in parents],
            thread=map(ids.__getitem__, self.threads[rows].tolist()),
            topic=map(ids.__getitem__, self.topics[rows].tolist()),
            confidence=self.confidence[rows].tolist(),
            source=map(SOURCES.__getitem__, self.sources[rows].tolist()),
            extra_parents=map(self._extra_parents, indexes) if self.extra_parents else repeat(()),
            candidates=map(self._candidates, indexes) if self.candidates else repeat(()),
            may_answer=[each and OtherParent(ids[each[0]], each[1]) for each in others],
            correction=map(self.corrections.get, columns["id"]),
            thresholds=[self.thresholds[at] for at in rows] if self.thresholds else repeat(None),
        )
        return list(map(Record, *(columns[name] for name in Record.__struct_fields__)))

    def _extra_parents(self, index: int) -> tuple[str, ...]:
        return tuple(map(self.id_of, self.extra_parents.get(index, ())))

    def _candidates(self, index: int) -> tuple[Candidate, ...]:
        options = self.candidates[index - self.first]
        return tuple(Candidate(None if at == index else self.id_of(at), p) for at, p in options)


def records_of(channels: Sequence[Links]) -> Iterator[Record]:
    """Yield every channel's records in turn."""
    return chain.from_iterable(channels)
