"""Noticing when a live chat's requests are opened, answered or solved."""

from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import msgspec

from unbraid.core.records import ROLE_FIELDS, Record
from unbraid.insights.question import Question
from unbraid.insights.requests import questions_in
from unbraid.readers.channels.saved_channel import SavedRecord

EventKind = Literal["opened", "answered", "solved", "reopened", "withdrawn"]

CHANNEL_RECORDS = 10_000
"""Past this many records of a channel, the topics that have been silent longest are dropped."""

TOPIC_RECORDS = 200
"""A topic keeps at least this many of its latest records, and at most half as many again."""


class QuestionEvent(NamedTuple):
    """A change in what has become of a request.

    Attributes:
        kind: `reopened` if it has lost its answer or its solution and waits again; `withdrawn`
            if it was deleted, or edited into something that is no request.
        message: The id of the message whose arrival, edit or deletion caused this.
        question: The request as it stood just after. A withdrawn one has no text or replies.
    """

    kind: EventKind
    message: str
    question: Question


@dataclass
class _Topic:
    records: list[Record] = field(default_factory=list)
    questions: dict[str, Question] = field(default_factory=dict)

    def update(self) -> dict[str, Question]:
        """Find the requests again, and return those that were there before."""
        first, before = self.records[0], self.questions
        # The rules judge a topic by its opening, so they cannot judge one that has lost it.
        can_judge = first.id == first.topic or self.records[-1].request_probability is not None
        self.questions = {each.id: each for each in questions_in(self.records)} if can_judge else {}
        return before


@dataclass
class _Channel:
    topics: OrderedDict[str, _Topic] = field(default_factory=OrderedDict)
    """The one that has been silent longest comes first."""

    size: int = 0

    def add(self, record: Record) -> _Topic:
        topic = self.topics[record.topic] = self.topics.pop(record.topic, _Topic())
        if len(topic.records) >= TOPIC_RECORDS * 3 // 2:
            self.size -= len(topic.records) - TOPIC_RECORDS
            del topic.records[:-TOPIC_RECORDS]
            topic.update()  # The requests that go with those records are not withdrawn.
        topic.records.append(replace(record, candidates=()) if record.candidates else record)
        self.size += 1
        while self.size > CHANNEL_RECORDS:
            self.size -= len(self.topics.popitem(last=False)[1].records)
        return topic


class QuestionWatch:
    """Holds each channel's latest topics, and notes how each record changes their requests."""

    def __init__(self) -> None:
        self._channels: defaultdict[str, _Channel] = defaultdict(_Channel)
        self._events: list[QuestionEvent] = []

    def add(self, records: Iterable[Record]) -> None:
        """Take records one by one, so that the events do not depend on how they were grouped."""
        for record in records:
            self._compare(self._channels[record.channel].add(record), record.id)

    def revise(
        self,
        channel: str,
        id_: str,
        fields: Mapping[str, Any],
        judge: Callable[[], Sequence[float] | None],
    ) -> None:
        """Change a record's fields, if it is held. `judge` gives its new `ROLE_FIELDS`, if any."""
        for topic in self._channels[channel].topics.values():
            for at, record in enumerate(topic.records):
                if record.id != id_ or (changed := replace(record, **fields)) == record:
                    continue
                if record.request_probability is not None and (roles := judge()):
                    judged: dict[str, Any] = dict(zip(ROLE_FIELDS, roles, strict=True))
                    changed = replace(changed, **judged)
                # A correction cannot keep a deleted message a request or an answer.
                topic.records[at] = changed if changed.text else replace(changed, correction=None)
                self._compare(topic, id_)

    def take_events(self) -> list[QuestionEvent]:
        """Return the events since the last call."""
        events, self._events = self._events, []
        return events

    def state(self) -> dict[str, list[SavedRecord]]:
        """Return each channel's records, topic by topic."""
        return {
            name: [
                msgspec.convert(dict(record), SavedRecord)
                for topic in channel.topics.values()
                for record in topic.records
            ]
            for name, channel in self._channels.items()
        }

    def restore(self, state: Mapping[str, Sequence[SavedRecord]]) -> None:
        """Take up what `state` returned, without reporting anything again."""
        for name, records in state.items():
            for saved in records:
                self._channels[name].add(Record(**msgspec.structs.asdict(saved)))
            for topic in self._channels[name].topics.values():
                topic.update()

    def _compare(self, topic: _Topic, cause: str) -> None:
        before = topic.update()
        for id_, question in before.items():
            if id_ not in topic.questions:
                erased = replace(question, text="", replies=(), waiting=0.0)
                self._events.append(QuestionEvent("withdrawn", cause, erased))
        for id_, question in topic.questions.items():
            kinds = _changes(before.get(id_), question)
            self._events += (QuestionEvent(kind, cause, question) for kind in kinds)


def _changes(before: Question | None, now: Question) -> Iterator[EventKind]:
    if before is None:
        yield "opened"
    elif now.is_open and not before.is_open:
        yield "reopened"
    if now.answered and not (before and before.answered):
        yield "answered"
    if now.solved and not (before and before.solved):
        yield "solved"
