"""Where the tools get their chat: a result in memory, or an archive that is read call by call."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from unbraid.archive.channel_table import ChannelTable
from unbraid.archive.database import snapshot
from unbraid.archive.message_table import MessageTable
from unbraid.archive.reading import read_archive
from unbraid.archive.search import ArchiveSearch
from unbraid.core.conversations import numbered_records, spoken_in
from unbraid.core.records import Record
from unbraid.insights.search.hits import Hit
from unbraid.readers.choice import ChannelChoice
from unbraid.result import Result, links_of


class Summary(NamedTuple):
    """How many messages were written in a channel, and the times of its first and last."""

    messages: int
    first: str | None
    last: str | None


class Source(Protocol):
    """A chat at one moment. Make another when it has changed."""

    @property
    def channels(self) -> dict[str, Summary]:
        """The channels that may be shown, by name."""

    @property
    def search(self) -> Callable[..., list[Hit]]:
        """As `Result.search`."""

    def topic(self, channel: str, id_: str) -> Sequence[Record]:
        """Return the records of a message's topic, or none if there is no such message."""

    def result(self, since: str | None) -> Result:
        """Return at least what the report of a period needs."""


@dataclass
class ResultSource:
    """An export or saved results, which were read whole."""

    whole: Result

    @cached_property
    def channels(self) -> dict[str, Summary]:
        """See `Source`."""
        return {
            links.channel.name: Summary(
                int(spoken_in(links).sum()),
                next((each.time for each in links.channel.messages if each.time), None),
                next((each.time for each in reversed(links.channel.messages) if each.time), None),
            )
            for links in links_of(self.whole)
        }

    @property
    def search(self) -> Callable[..., list[Hit]]:
        """See `Source`."""
        return self.whole.search

    def topic(self, channel: str, id_: str) -> Sequence[Record]:
        """See `Source`."""
        [links] = (each for each in links_of(self.whole) if each.channel.name == channel)
        for at, message in enumerate(links.channel.messages):
            if message.id == id_:
                members = np.flatnonzero(links.topics == links.topics[at])
                return [record for _, record in numbered_records(links, members)]
        return []

    def result(self, since: str | None) -> Result:
        """See `Source`."""
        return self.whole


class ArchiveSource:
    """Reads no more of an archive than a call needs, and never writes.

    Args:
        index: It follows the archive's changes, and so can outlive this.
    """

    def __init__(self, path: Path, choice: ChannelChoice, index: ArchiveSearch) -> None:
        self._path, self._choice = path, choice
        self.search = partial(index.search, choice=choice)
        # The next page of a list is mostly asked for next.
        self.result = lru_cache(1)(self._read)
        with snapshot(path) as connection:
            table = ChannelTable(connection)
            stored, sizes = table.all(), table.sizes()
            self.channels = {
                name: Summary(sizes.get(name, 0), stored[name].first_time, stored[name].last_time)
                for name in choice.among(table.categories())
            }

    def topic(self, channel: str, id_: str) -> Sequence[Record]:
        """See `Source`."""
        with snapshot(self._path) as connection:
            messages = MessageTable(connection)
            found = messages.find(channel, id_)
            return (
                [row.record for row in messages.topic(channel, found.record.topic)] if found else []
            )

    def _read(self, since: str | None) -> Result:
        return Result(read_archive(self._path, self._choice, since))
