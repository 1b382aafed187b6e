"""Putting corrections on top of the parents and topics that the model chose.

The model never sees a correction, so a link changes only if a correction names it, and a topic
only if it follows from one. `writers/html/corrected.js` has the same rules for the page's preview.
"""

from collections.abc import Container, Iterator
from dataclasses import replace
from typing import NamedTuple

import msgspec

from unbraid.core.corrections import ChannelCorrections
from unbraid.core.errors import warn
from unbraid.core.links import SOURCES, Links
from unbraid.core.records import Record


class Place(NamedTuple):
    """The ids of a message's thread and topic, and of the topic that the model gave it."""

    thread: str
    topic: str
    model_topic: str


class CorrectorState(msgspec.Struct, omit_defaults=True):
    """What later messages need of the corrected ones. Users have stored this.

    Attributes:
        places: By id, the messages that a correction names or has moved.
        too_early: How many rows named a topic before its first message came, and so do not count.
    """

    places: dict[str, Place] = {}
    too_early: dict[str, int] = {}


class Corrector:
    """Takes one channel's records in order. A field that names no earlier message does nothing."""

    def __init__(self, corrections: ChannelCorrections, state: CorrectorState | None = None):
        self.corrections, self.state = corrections, state or CorrectorState()
        self._has_warned = False

    def correct(self, record: Record) -> Record:
        """Return the model's record with its own correction, and what follows from earlier ones."""
        places, gold = self.state.places, self.corrections.of(record)
        is_named = record.id in self.corrections.named
        follows = record.parent in places or record.topic in places or record.thread in places
        if not (gold or is_named or follows):
            return record
        parent = self._parent(record)
        parent, start = self._joined(record, parent, self._topic_start(record))
        # A further parent can have joined a message that has none of its own to an earlier thread.
        above = parent or record.parent or record.thread
        thread = record.id if above == record.id else self._place_of(above, record).thread
        start = start or self._uncorrected_start(record, above, thread)
        topic = record.id if start == record.id else self._place_of(start, record).topic
        if is_named or (thread, topic) != (record.thread, record.topic):
            places[record.id] = Place(thread, topic, record.topic)
        correction = {**(record.correction or {}), **gold} or None
        is_moved = parent not in (None, record.parent or record.id) or (
            topic != record.topic and (correction or {}).get("gold_topic")
        )
        record = msgspec.structs.replace(
            record,
            thread=thread,
            topic=topic,
            correction=correction,
            may_answer=None if is_moved else record.may_answer,
        )
        if parent is None:
            return record
        link = None if parent == record.id else parent
        return msgspec.structs.replace(
            record, parent=link, confidence=1.0, source="correction", extra_parents=()
        )

    def faults(self, record: Record) -> Iterator[str]:
        """Say which of a record's corrections name no earlier message, in a log that grows."""
        row = self.corrections.rows[record.id]
        return (
            f"{row.where}: the {name} of message {record.id} is {target}, which has not come "
            "before it, so it is left to the model. Give the id of an earlier message."
            for name, target in row.pointers()
            if target not in self.state.places
        )

    def keep_only(self, ids: Container[str]) -> None:
        """Forget the messages that are not among these, unless a correction names them."""
        named, places = self.corrections.named, self.state.places.items()
        self.state.places = {id_: place for id_, place in places if id_ in ids or id_ in named}

    def _place_of(self, id_: str, record: Record) -> Place:
        """Return an earlier message's place. One that is not held lies where the record does."""
        return self.state.places.get(id_) or Place(record.thread, record.topic, "")

    def _has_come(self, id_: str | None, record: Record) -> bool:
        return id_ == record.id or id_ in self.state.places

    def _parent(self, record: Record) -> str | None:
        """Return the corrected parent, which is the record's own id if it opens a thread."""
        gold = self.corrections.of(record)
        parent = (gold["gold_parent"] or record.id) if "gold_parent" in gold else None
        return parent if self._has_come(parent, record) else None

    def _topic_start(self, record: Record) -> str | None:
        """Return the message whose topic the corrections give the record, if they do."""
        start, too_early = self.corrections.of(record).get("gold_topic"), self.state.too_early
        if self._has_come(start, record):
            return start
        if start is not None:
            too_early[start] = too_early.get(start, 0) + 1
        is_named_later = self.corrections.topics[record.id] > too_early.get(record.id, 0)
        return record.id if is_named_later else None

    def _joined(
        self, record: Record, parent: str | None, start: str | None
    ) -> tuple[str | None, str | None]:
        """Return the corrected parent and topic so that the topic lies within one thread."""
        if start is None or start == record.id:
            return parent, start
        above = parent or record.parent or record.id
        thread = self._place_of(start, record).thread
        if above != record.id and self._place_of(above, record).thread == thread:
            return parent, start
        if parent is None:
            return start, start
        if not self._has_warned:
            self._has_warned = True
            warn(
                f"{self.corrections.rows[record.id].where}: the gold_parent of message {record.id} "
                f"keeps it out of the thread of its gold_topic, {start}. Here and in any later "
                "such row, the parent decides the topic; to merge, leave gold_parent out."
            )
        return parent, parent

    def _uncorrected_start(self, record: Record, above: str, thread: str) -> str:
        """Return the message whose topic a record takes if no correction says which."""
        if record.topic == record.id != record.thread:
            return record.id
        if above != record.parent or self._place_of(above, record).model_topic == record.topic:
            return above
        # Its parent has not moved, or was in another topic to begin with.
        stays = self._place_of(record.topic, record).thread == thread
        return record.topic if stays else record.id


def corrected(links: Links, corrections: ChannelCorrections) -> Links:
    """Correct a whole channel."""
    if not corrections:
        return links
    corrector = Corrector(corrections.without(corrections.unapplied(links.channel.messages)))
    index_of = dict[str, int]()
    names = ("parents", "threads", "topics", "confidence", "sources")
    new = replace(links, uncorrected=links, **{name: getattr(links, name).copy() for name in names})
    said, extra_parents = dict(links.corrections), dict(links.extra_parents)
    may_answer = dict(links.may_answer)
    for at, given in enumerate(links):
        if (record := corrector.correct(given)) is given:
            continue
        index_of[given.id] = at
        for name in ("parent", "thread", "topic"):
            index_of[getattr(given, name) or given.id] = getattr(links, f"{name}s").item(at)
        new.parents[at] = index_of[record.parent or record.id]
        new.threads[at], new.topics[at] = index_of[record.thread], index_of[record.topic]
        new.confidence[at], new.sources[at] = record.confidence, SOURCES.index(record.source)
        if record.correction:
            said[record.id] = record.correction
        if not record.extra_parents:
            extra_parents.pop(at, None)
        if not record.may_answer:
            may_answer.pop(at, None)
    return replace(new, corrections=said, extra_parents=extra_parents, may_answer=may_answer)
