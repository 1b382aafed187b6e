"""Noticing when a live chat's requests are opened, answered or solved."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import msgspec

from unbraid.core.records import Record
from unbraid.requests.channel import Change, ChannelRequests
from unbraid.requests.question import Question
from unbraid.requests.recency import silences

EventKind = Literal["opened", "answered", "solved", "reopened", "withdrawn"]

CHANNEL_RECORDS = 10_000
"""At least this many of a channel's latest records are watched, and at most a quarter more."""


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


class QuestionWatch:
    """Holds each channel's latest records, and notes how each one changes the requests.

    Args:
        state: What `state` returned, to go on from there without reporting anything again.
    """

    def __init__(self, state: Mapping[str, Sequence[Record]]) -> None:
        restored = {name: ChannelRequests(records) for name, records in state.items()}
        self._channels = defaultdict(ChannelRequests, restored)
        self._events: list[QuestionEvent] = []

    def add(self, records: Iterable[Record]) -> None:
        """Take records one by one, so that the events do not depend on how they were grouped."""
        for record in records:
            channel = self._channels[record.channel]
            held = msgspec.structs.replace(record, candidates=()) if record.candidates else record
            self._report(channel.add(held), record)
            if len(channel.records) > CHANNEL_RECORDS * 5 // 4:
                latest = list(channel.records.values())[-CHANNEL_RECORDS:]
                self._channels[record.channel] = ChannelRequests(latest)

    def find(self, channel: str, id_: str) -> Record | None:
        """Return a record, if it is held."""
        return self._channels[channel].records.get(id_) if channel in self._channels else None

    def replace(self, record: Record) -> None:
        """Take a held record that has been edited or deleted."""
        self._report(self._channels[record.channel].replace(record), record)

    def take_events(self) -> list[QuestionEvent]:
        """Return the events since the last call."""
        events, self._events = self._events, []
        return events

    def questions(self) -> Iterator[Question]:
        """Yield each channel's requests as they stand, in the order in which they were asked."""
        channels = self._channels.values()
        for channel, silence in zip(channels, silences([c.extent for c in channels]), strict=True):
            yield from channel.questions(silence)

    def state(self) -> dict[str, list[Record]]:
        """Return each channel's records."""
        return {name: list(channel.records.values()) for name, channel in self._channels.items()}

    def _report(self, changes: Iterable[Change], cause: Record) -> None:
        channel = self._channels[cause.channel]
        for before, now in changes:
            if now:
                kinds = _changes(before, now)
                self._events += (
                    QuestionEvent(k, cause.id, channel.with_recency(now)) for k in kinds
                )
            elif before:
                erased = replace(before, text="", replies=(), waiting=0.0, status="dismissed")
                self._events.append(QuestionEvent("withdrawn", cause.id, erased))


def _changes(before: Question | None, now: Question) -> Iterator[EventKind]:
    if before is None:
        yield "opened"
    elif now.is_open and not before.is_open:
        yield "reopened"
    if now.answered and not (before and before.answered):
        yield "answered"
    if now.solved and not (before and before.solved):
        yield "solved"
