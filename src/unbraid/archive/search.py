"""Searching an archive, while other threads and processes go on changing it."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from unbraid.archive.channel_table import ChannelTable
from unbraid.archive.database import snapshot
from unbraid.archive.message_table import MessageTable
from unbraid.archive.search_index import Indexed, SearchIndex
from unbraid.core.process import collector_paused
from unbraid.insights.arguments import When
from unbraid.insights.period import check_order, parse_bound
from unbraid.insights.search.hits import Hit, search, similar
from unbraid.insights.search.index import Filter, Index
from unbraid.insights.search.passages import Passage
from unbraid.readers.choice import ChannelChoice


class ArchiveSearch:
    """Holds an archive's passages in memory, and takes in its changes before each search.

    It never writes. Any thread may call it.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        self._clear()

    def search(
        self,
        words: str,
        *,
        limit: int = 10,
        answered: bool = False,
        since: When | None = None,
        until: When | None = None,
        choice: ChannelChoice | None = None,
    ) -> list[Hit]:
        """Return the topics that match best. See `Result.search`."""
        with self._current() as (connection, stored):
            channels = ChannelTable(connection)
            start, stop = (
                None if when is None else parse_bound(when, name).moment(channels.latest())
                for when, name in ((since, "since"), (until, "until"))
            )
            if start is not None and stop is not None:
                check_order(start, stop, since, until)
            names = choice.among(channels.categories()) if choice else None
            return search(
                self._index, stored.read, words, Filter(answered, names, start, stop), limit
            )

    def similar(self, channel: str, id_: str, limit: int) -> list[Hit] | None:
        """Return the earlier answered requests that are like one; None if it is no request."""
        with self._current() as (connection, stored):
            if row := MessageTable(connection).find(channel, id_):
                for request in stored.read(channel, row.record.topic)[1]:
                    if request.question.id == id_:
                        return similar(
                            self._index, stored.read, request.question, row.moment, limit
                        )
        return None

    @contextmanager
    def _current(self) -> Iterator[tuple[sqlite3.Connection, SearchIndex]]:
        with self._lock, snapshot(self._path) as connection:
            stored = SearchIndex(connection)
            try:
                with collector_paused():
                    self._take_in_changes(stored)
            except BaseException:
                self._clear()
                raise
            yield connection, stored

    def _clear(self) -> None:
        self._index, self._stored_key, self._stale_key = Index(), 0, 0
        self._numbers: dict[str, dict[str, range]] = {}
        self._written: int | None = None

    def _take_in_changes(self, stored: SearchIndex) -> None:
        if stored.is_outdated():
            # An archive of an earlier release has no passages, nor any record of what changed.
            if (written := _last_written(self._path)) != self._written:
                self._clear()
                self._replace(stored.indexed(*place) for place in stored.every_topic())
                self._written = written
            return
        if not self._stored_key:
            stored.load_vectors()
        last = stored.last_key()
        if self._written or last < self._stored_key or self._index.is_mostly_removed():
            self._clear()
        self._replace(stored.stored(self._stored_key))
        stale = stored.stale(self._stale_key)
        self._replace(stored.indexed(channel, topic) for _, channel, topic in stale)
        self._stored_key, self._stale_key = last, stale[-1][0] if stale else self._stale_key

    def _replace(self, topics: Iterable[Indexed]) -> None:
        gone: list[int] = []

        def numbered(first: int) -> Iterator[tuple[Passage, float]]:
            for channel, topic, passages in topics:
                own = self._numbers.setdefault(channel, {})
                gone.extend(own.get(topic, ()))
                own[topic] = range(first, first := first + len(passages))
                yield from passages

        self._index.add(numbered(len(self._index)))
        if gone:
            self._index.remove(gone)


def _last_written(path: Path) -> int:
    files = path, Path(f"{path.resolve()}-wal")
    return max(each.stat().st_mtime_ns for each in files if each.exists() and each.stat().st_size)
