"""Searching a chat that is not in an archive."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from unbraid.core.conversations import numbered_groups, numbered_records
from unbraid.core.links import Links
from unbraid.core.records import Record
from unbraid.insights.arguments import When
from unbraid.insights.search.hits import Hit, search
from unbraid.insights.search.index import Filter, Index
from unbraid.insights.search.passages import Passage, Request, passages_of
from unbraid.insights.timeline import Timeline
from unbraid.requests.whole_log import find_questions


class LogSearch:
    """Indexes a chat once, for any number of searches."""

    def __init__(self, channels: Sequence[Links]) -> None:
        self._channels = {links.channel.name: links for links in channels}
        self._timeline = Timeline(channels)
        self._requests: defaultdict[tuple[str, str], list[Request]] = defaultdict(list)
        for question in find_questions(channels):
            self._requests[question.channel, question.topic].append(Request.of(question))
        self._index = Index()
        self._index.add(self._passages())

    def search(
        self,
        words: str,
        *,
        limit: int = 10,
        answered: bool = False,
        since: When | None = None,
        until: When | None = None,
    ) -> list[Hit]:
        """Return the topics that match best. See `Result.search`."""
        among = Filter(answered)
        if since is not None or until is not None:
            period = Timeline(list(self._channels.values()), since, until).period
            among = Filter(answered, None, period.start, period.stop)
        return search(self._index, self._read, words, among, limit)

    def _passages(self) -> Iterator[tuple[Passage, float]]:
        for name, links in self._channels.items():
            seconds = self._timeline.channels[name].seconds
            for members in numbered_groups(links):
                records = [record for _, record in members]
                places = {record.id: at for at, record in members}
                for passage in passages_of(
                    records, self._requests.get((name, records[0].topic), ())
                ):
                    yield passage, seconds.item(places[passage.first])

    def _read(self, channel: str, topic: str) -> tuple[list[Record], Sequence[Request]]:
        links = self._channels[channel]
        members = np.flatnonzero(links.topics == self._timeline.channels[channel].index_of(topic))
        records = [record for _, record in numbered_records(links, members)]
        return records, self._requests.get((channel, topic), ())
