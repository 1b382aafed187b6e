"""Noticing when a live chat's requests are opened, answered or solved."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import msgspec

from unbraid.core.records import Record
from unbraid.requests.live import Change, LiveRequests
from unbraid.requests.question import Question

EventKind = Literal["opened", "answered", "solved", "reopened", "withdrawn"]

CHANNEL_RECORDS = 10_000
"""At least this many of a channel's latest records are watched, and at most a quarter more."""


class QuestionEvent(NamedTuple):
    """A change in what has become of a request.

    Attributes:
        kind: `reopened` if it has lost its answer or its solution and waits again; `withdrawn`
            if it was deleted, was edited into something that is no request, or turned out to
            repeat an earlier one.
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
        self._requests = LiveRequests(state)
        self._channels = self._requests.channels
        self._events: list[QuestionEvent] = []

    def add(self, records: Iterable[Record]) -> None:
        """Take records one by one, so that the events do not depend on how they were grouped."""
        for record in records:
            channel = self._channels[record.channel]
            held = msgspec.structs.replace(record, candidates=()) if record.candidates else record
            self._report(self._requests.add(held), record)
            if len(channel.records) > CHANNEL_RECORDS * 5 // 4:
                latest = list(channel.records.values())[-CHANNEL_RECORDS:]
                self._requests.restart(record.channel, latest)

    def find(self, channel: str, id_: str) -> Record | None:
        """Return a record, if it is held."""
        return self._channels[channel].records.get(id_) if channel in self._channels else None

    def replace(self, record: Record) -> None:
        """Take a held record that has been edited or deleted."""
        self._report(self._requests.replace(record), record)

    def take_events(self) -> list[QuestionEvent]:
        """Return the events since the last call."""
        events, self._events = self._events, []
        return events

    def questions(self) -> Iterator[Question]:
        """Yield each channel's requests as they stand, in the order in which they were asked."""
        return self._requests.questions()

    def state(self) -> dict[str, list[Record]]:
        """Return each channel's records."""
        return {name: list(channel.records.values()) for name, channel in self._channels.items()}

    def _report(self, changes: Iterable[Change], cause: Record) -> None:
        for before, now in changes:
            if now:
                kinds = _changes(before, now)
                self._events += (
                    QuestionEvent(k, cause.id, self._requests.with_recency(now)) for k in kinds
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
