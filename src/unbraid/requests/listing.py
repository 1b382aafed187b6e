"""Keeping each request listed once, across channels, while a chat grows and changes."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Protocol

from unbraid.requests.question import Question
from unbraid.requests.repeats import REACH, WEEK, Asking, Key, combined, originals
from unbraid.requests.topic import TopicRequests


class Ledger(Protocol):
    """Where a stream or an archive keeps its topics, and an `Asking` for each request."""

    def topic_of(self, key: Key) -> TopicRequests | None:
        """Return the topic that a message is in."""

    def get(self, key: Key) -> Asking | None:
        """Return what is kept of a request."""

    def put(self, asking: Asking) -> None:
        """Keep a request that is not kept."""

    def remove(self, asking: Asking) -> None:
        """Drop a request that is kept."""

    def before(self, asking: Asking) -> Sequence[Asking]:
        """Return the `REACH` requests of the same asker before this one, in order."""

    def onward(self, asking: Asking) -> Iterator[Asking]:
        """Yield the same asker's requests from this one's place on. They may change meanwhile."""

    def text_of(self, asking: Asking) -> str:
        """Return the words that state a request."""

    def request_stated_by(self, starter: str) -> Key | None:
        """Return the request that has this id among its `starters`."""

    def thread_on(self, starter: str) -> Key | None:
        """Return the first message of the thread that was opened on this one."""


class Listing:
    """Gives each request with its thread and its repeats, and those not at all."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def update(self, keys: Iterable[Key]) -> set[Key]:
        """Take in that these requests may have changed, and return all that this affects."""
        ledger, changed = self._ledger, set(keys)
        changed.update(filter(None, [self._opened_on(key) for key in changed]))
        versions: list[Asking] = []
        for key in changed:
            if old := ledger.get(key):
                ledger.remove(old)
                versions.append(old)
            if new := self._asking(key):
                ledger.put(new._replace(original=old and old.original))
                versions.append(new)
        for asking in sorted({each[:5]: each for each in versions if each.asker}.values()):
            changed.update(self._regroup(asking))
        for asking in versions:
            threads = filter(None, map(self._thread_on, asking.starters))
            restated = (thread.restated for thread in threads)
            changed.update(filter(None, (asking.original, *restated)))
        return changed

    def is_repeat(self, key: Key) -> bool:
        """Say whether a request is listed as part of another."""
        topic, asking = self._ledger.topic_of(key), self._ledger.get(key)
        if topic and topic.restated == key and self._opened_on(key):
            return True
        return bool(asking and asking.original)

    def question(self, key: Key) -> Question | None:
        """Return the request that a message opens, with all that repeats it."""
        if not (own := self._with_thread(key)) or not (asking := self._ledger.get(key)):
            return own
        later = islice(self._ledger.onward(asking), REACH + 1 if asking.asker else 0)
        copies = [self._with_thread(each.key) for each in list(later) if each.original == key]
        return combined(own, list(filter(None, copies)))

    def _asking(self, key: Key) -> Asking | None:
        topic, question = self._ledger.topic_of(key), self._with_thread(key)
        return topic.asking(question) if topic and question else None

    def _with_thread(self, key: Key) -> Question | None:
        topic = self._ledger.topic_of(key)
        question = topic and topic.question(key[1])
        return topic.with_threads(question, self._thread_on) if topic and question else None

    def _thread_on(self, starter: str) -> TopicRequests | None:
        opener = self._ledger.thread_on(starter)
        return self._ledger.topic_of(opener) if opener else None

    def _opened_on(self, key: Key) -> Key | None:
        """Return the request on which the thread was opened whose first topic holds a message."""
        topic = self._ledger.topic_of(key)
        found = self._ledger.request_stated_by(topic.starter) if topic and topic.starter else None
        return found if found and found[0] != key[0] else None

    def _regroup(self, start: Asking) -> Iterator[Key]:
        """Find the originals again from a request's place on, and yield whatever changes."""
        ledger, last, unchanged = self._ledger, start, 0
        for each, original in originals(ledger.before(start), ledger.onward(start), ledger.text_of):
            if original != each.original:
                ledger.remove(each)
                ledger.put(each._replace(original=original))
                yield from filter(None, (each.key, each.original, original))
                last, unchanged = each, 0
            elif (unchanged := unchanged + 1) > REACH or each.moment > last.moment + WEEK:
                return
