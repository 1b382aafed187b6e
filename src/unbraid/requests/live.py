"""The requests among the latest records of a live chat's channels."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from unbraid.core.records import Record
from unbraid.requests.channel import ChannelTopics
from unbraid.requests.listing import Listing
from unbraid.requests.question import Question
from unbraid.requests.recency import Recency, silences
from unbraid.requests.repeats import REACH, Asking, Key
from unbraid.requests.topic import TopicRequests, starter_of

Change = tuple[Question | None, Question | None]
"""A request as it was and as it is. None stands for no request."""


class LiveRequests:
    """Takes each channel's records in order, and keeps the list of their requests.

    Attributes:
        channels: By name.
    """

    def __init__(self, records: Mapping[str, Iterable[Record]]) -> None:
        self.channels = defaultdict[str, ChannelTopics](ChannelTopics)
        self._ledger = _Ledger(self.channels)
        self._listing = Listing(self._ledger)
        self._listed = defaultdict[str, dict[str, Question]](dict)
        for name, own in records.items():
            self.restart(name, own)

    def add(self, record: Record) -> list[Change]:
        """Take a channel's next record, and return the requests that it may have changed."""
        return self._update(record.channel, self._take(record))

    def replace(self, record: Record) -> list[Change]:
        """Take a changed record, and return the requests that it may have changed."""
        return self._update(record.channel, self.channels[record.channel].replace(record))

    def restart(self, channel: str, records: Iterable[Record]) -> None:
        """Hold only these of a channel's records."""
        ids = self._ledger.forget(channel)
        self.channels[channel] = ChannelTopics()
        self._update(channel, ids.union(*map(self._take, records)))

    def questions(self) -> Iterator[Question]:
        """Yield each channel's requests as they stand, in the order in which they were asked."""
        quiet = silences([each.extent for each in self.channels.values()])
        for (name, channel), silence in zip(self.channels.items(), quiet, strict=True):
            recency, listed = self._recency(name, silence), self._listed[name]
            for id_ in sorted(listed, key=channel.positions.__getitem__):
                yield recency.marked(channel.positions[id_], listed[id_])

    def with_recency(self, question: Question) -> Question:
        """Return a request with `too_recent` as it stands at its channel's latest record."""
        position = self.channels[question.channel].positions[question.id]
        return self._recency(question.channel, 0).marked(position, question)

    def _recency(self, name: str, silence: float) -> Recency:
        channel, listed = self.channels[name], self._listed[name]
        waits = ((channel.positions[id_], each.wait_seconds) for id_, each in listed.items())
        return Recency(channel.extent, silence, waits)

    def _take(self, record: Record) -> set[str]:
        channel = self.channels[record.channel]
        if not channel.records and (starter := starter_of(record)):
            self._ledger.threads[starter] = record.channel, record.id
        return channel.add(record)

    def _update(self, channel: str, ids: Iterable[str]) -> list[Change]:
        def place(key: Key) -> tuple[str, int]:
            return key[0], self.channels[key[0]].positions.get(key[1], -1)

        changes: list[Change] = []
        for key in sorted(self._listing.update((channel, id_) for id_ in ids), key=place):
            listed = self._listed[key[0]]
            before = listed.pop(key[1], None)
            question = None if self._listing.is_repeat(key) else self._listing.question(key)
            if question and question.status != "dismissed":
                listed[key[1]] = question
            changes.append((before, listed.get(key[1])))
        return changes


class _Ledger:
    """A `Ledger` in memory."""

    def __init__(self, channels: Mapping[str, ChannelTopics]) -> None:
        self._channels = channels
        self._askings: dict[Key, Asking] = {}
        self._by_asker = defaultdict[str, list[Asking]](list)
        self._by_starter: dict[str, Key] = {}
        self.threads: dict[str, Key] = {}

    def forget(self, channel: str) -> set[str]:
        """Forget that a channel is a thread, and return the ids of its requests."""
        self.threads = {id_: key for id_, key in self.threads.items() if key[0] != channel}
        return {id_ for name, id_ in self._askings if name == channel}

    def topic_of(self, key: Key) -> TopicRequests | None:
        return self._channels[key[0]].topic_of(key[1])

    def get(self, key: Key) -> Asking | None:
        return self._askings.get(key)

    def put(self, asking: Asking) -> None:
        self._askings[asking.key] = asking
        insort(self._by_asker[asking.asker], asking)
        self._by_starter.update(dict.fromkeys(asking.starters, asking.key))

    def remove(self, asking: Asking) -> None:
        del self._askings[asking.key]
        self._by_asker[asking.asker].remove(asking)
        if not self._by_asker[asking.asker]:
            del self._by_asker[asking.asker]
        for id_ in asking.starters:
            if self._by_starter.get(id_) == asking.key:
                del self._by_starter[id_]

    def before(self, asking: Asking) -> Sequence[Asking]:
        own = self._by_asker.get(asking.asker, [])
        return own[max((at := bisect_left(own, asking[:5])) - REACH, 0) : at]

    def onward(self, asking: Asking) -> Iterator[Asking]:
        own = self._by_asker.get(asking.asker, [])
        return iter(own[bisect_left(own, asking[:5]) :])

    def text_of(self, asking: Asking) -> str:
        records = self._channels[asking.channel].records
        return "\n".join(records[id_].text for id_ in asking.stated)

    def request_stated_by(self, starter: str) -> Key | None:
        return self._by_starter.get(starter)

    def thread_on(self, starter: str) -> Key | None:
        return self.threads.get(starter)
