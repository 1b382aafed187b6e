"""The topics of a channel's latest records, kept up to date as more come."""

from collections import defaultdict

from unbraid.core.records import Record
from unbraid.requests.recency import Extent
from unbraid.requests.topic import TopicRequests, messages_named_by


class ChannelTopics:
    """Takes a channel's records in order.

    Attributes:
        records, positions: By id, in order.
    """

    def __init__(self) -> None:
        self.records: dict[str, Record] = {}
        self.positions: dict[str, int] = {}
        self.extent = Extent()
        self._topics: defaultdict[str, TopicRequests] = defaultdict(TopicRequests)

    def topic_of(self, id_: str) -> TopicRequests | None:
        """Return the topic that a message is in, if the message is held."""
        return self._topics[self.records[id_].topic] if id_ in self.records else None

    def add(self, record: Record) -> set[str]:
        """Take the next record, and return the ids of the requests that it may change."""
        self.positions[record.id] = position = self.extent.length
        self.records[record.id], self.extent = record, self.extent.extended([record.time])
        changed = self._topics[record.topic].add(position, record)
        for id_ in messages_named_by(record) & self.records.keys():
            changed |= self._topics[self.records[id_].topic].add_naming(position, record)
        return changed

    def replace(self, record: Record) -> set[str]:
        """Take a changed record, and return the ids of the requests that it may change."""
        old, self.records[record.id] = self.records[record.id], record
        named = messages_named_by(old) & self.records.keys()
        changed: set[str] = set()
        for name in {record.topic, *(self.records[id_].topic for id_ in named)}:
            ids = self._topics[name].records
            topic = TopicRequests((self.positions[id_], self.records[id_]) for id_ in ids)
            for each in self.records.values():
                topic.add_naming(self.positions[each.id], each)
            self._topics[name] = topic
            changed.update(ids)
        return changed
