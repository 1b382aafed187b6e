"""The requests among a channel's latest records, kept up to date as more come."""

from collections import defaultdict
from collections.abc import Iterable

from unbraid.core.records import Record
from unbraid.requests.question import Question
from unbraid.requests.recency import Extent, Recency
from unbraid.requests.topic import TopicRequests, requests_named_by

Change = tuple[Question | None, Question | None]
"""A request as it was and as it is. None stands for no request."""


class ChannelRequests:
    """Takes a channel's records in order.

    Attributes:
        records: By id, in order.
    """

    def __init__(self, records: Iterable[Record] = ()) -> None:
        self.records: dict[str, Record] = {}
        self.extent = Extent()
        self._positions: dict[str, int] = {}
        self._topics: defaultdict[str, TopicRequests] = defaultdict(TopicRequests)
        self._questions: dict[str, Question] = {}
        self._update({id_ for record in records for id_ in self._take(record)})

    def add(self, record: Record) -> list[Change]:
        """Take the next record, and return the requests that it may have changed."""
        return self._update(self._take(record))

    def replace(self, record: Record) -> list[Change]:
        """Take a changed record, and return the requests that it may have changed."""
        old, self.records[record.id] = self.records[record.id], record
        named = requests_named_by(old) & self.records.keys()
        changed: set[str] = set()
        for name in {record.topic, *(self.records[id_].topic for id_ in named)}:
            ids = self._topics[name].records
            topic = TopicRequests((self._positions[id_], self.records[id_]) for id_ in ids)
            for each in self.records.values():
                topic.add_naming(self._positions[each.id], each)
            self._topics[name] = topic
            changed.update(ids)
        return self._update(changed)

    def questions(self, silence: float) -> list[Question]:
        """Return the requests in order. `silence` is that of `silences`."""
        recency, ids = (
            self._recency(silence),
            sorted(self._questions, key=self._positions.__getitem__),
        )
        return [recency.marked(self._positions[id_], self._questions[id_]) for id_ in ids]

    def with_recency(self, question: Question) -> Question:
        """Return a request with `too_recent` as it stands at the channel's latest record."""
        return self._recency(0).marked(self._positions[question.id], question)

    def _recency(self, silence: float) -> Recency:
        waits = ((self._positions[id_], each.wait_seconds) for id_, each in self._questions.items())
        return Recency(self.extent, silence, waits)

    def _take(self, record: Record) -> set[str]:
        self._positions[record.id] = position = self.extent.length
        self.records[record.id], self.extent = record, self.extent.extended([record.time])
        changed = self._topics[record.topic].add(position, record)
        for id_ in requests_named_by(record) & self.records.keys():
            changed |= self._topics[self.records[id_].topic].add_naming(position, record)
        return changed

    def _update(self, ids: Iterable[str]) -> list[Change]:
        changes: list[Change] = []
        for id_ in sorted(ids, key=self._positions.__getitem__):
            before = self._questions.pop(id_, None)
            question = self._topics[self.records[id_].topic].question(id_)
            if question and question.status != "dismissed":
                self._questions[id_] = question
            changes.append((before, self._questions.get(id_)))
        return changes
