"""Probabilities from English wording rules, for the records of a model that has no heads."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import msgspec

from unbraid.core.messages import SPOKEN
from unbraid.core.records import Record
from unbraid.requests import cues

_OPENING_TURN = 3
"""The person who opens a topic may take this many messages to come to the question."""


def with_probabilities(records: Iterable[Record]) -> Iterator[Record]:
    """Yield a channel's records, each with its three probabilities."""
    rules = defaultdict[str, WordingRules](WordingRules)
    for record in records:
        yield rules[record.topic].filled(record) if record.request_probability is None else record


class WordingRules:
    """Takes one topic's records in order. Only its opening can be a request."""

    def __init__(self) -> None:
        self._opener: str | None = None
        self._opener_name = ""
        self._tries_left = 0
        self._has_answer = False

    def filled(self, record: Record) -> Record:
        """Return the record with its three probabilities: its own, or else 0 or 1 by the rules."""
        if record.request_probability is not None:
            return record
        if record.id == record.topic:
            self._tries_left = _OPENING_TURN
        asks = answers = solves = False
        if record.kind in SPOKEN and record.bot and self._opener is None:
            self._tries_left = 0
        elif record.kind in SPOKEN and not record.bot:
            asks, answers, solves = self._roles(record)
        return msgspec.structs.replace(
            record,
            request_probability=float(asks),
            answer_probability=float(answers),
            solution_probability=float(solves),
        )

    def _roles(self, record: Record) -> tuple[bool, bool, bool]:
        speaker = record.speaker_id or record.speaker
        if self._opener is None:
            self._opener, self._opener_name = speaker, record.speaker
        asker = () if speaker == self._opener else (self._opener_name,)
        words = cues.wording(record.text, (*record.mentions, *asker))
        asks = False
        if self._tries_left and not cues.is_small_talk(words):
            asks = speaker == self._opener and cues.asks(words)
            self._tries_left = 0 if asks or speaker != self._opener else self._tries_left - 1
        answers = not cues.only_reacts(words)
        self._has_answer |= answers and speaker != self._opener
        return asks, answers, cues.shows_solved(words, after_answer=self._has_answer)
