"""Cutting a topic into the passages that are searched: each request with what follows from it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec

from unbraid.core.messages import SPOKEN
from unbraid.core.records import Record
from unbraid.insights.answers import answer_of
from unbraid.insights.words.terms import words_of
from unbraid.requests.question import Question

VERSION = 3
"""Archives store passages, and make them again when this or the rules of requests change."""

_MESSAGES = 10
"""A passage has at most this many messages besides a request and its answers."""

BREAK = " \n "
"""What stands between the words of two messages, so that no phrase runs from one to the next."""


class Request(NamedTuple):
    """A request without its replies, the messages of its answer, and the ids of all its replies."""

    question: Question
    answer: tuple[Record, ...]
    replies: tuple[str, ...]

    @classmethod
    def of(cls, question: Question) -> "Request":
        """Keep what a search needs of a question."""
        replies = tuple(each.id for each in question.replies if each.channel == question.channel)
        return cls(replace(question, replies=()), answer_of(question), replies)


class Passage(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """Part of a topic, as its words with a space between them.

    Attributes:
        first: The id of its first message.
        request: The id of the request that it states or follows from, if any.
        answered: The probability of that request's best answer; 0 if it has none.
    """

    channel: str
    topic: str
    first: str
    request: str | None
    answered: float
    asking: str
    answering: str
    other: str

    @property
    def words(self) -> str:
        """All its words, with a space at each end."""
        return f" {self.asking}{BREAK}{self.answering}{BREAK}{self.other} "


def passages_of(records: Sequence[Record], requests: Sequence[Request]) -> Iterator[Passage]:
    """Yield a topic's passages. They hold every word of its own messages, and of no others."""
    spoken = {each.id: each for each in records if each.kind in SPOKEN and each.text}
    left, place = dict(spoken), (records[0].channel, records[0].topic)
    for question, answer, replies in requests:
        if question.id not in spoken:
            continue
        asking = [
            each
            for each in spoken.values()
            if each.speaker == question.asker
            and (each.id == question.id or f"\n{each.text}\n" in f"\n{question.text}\n")
        ]
        answers = {*question.answers, *(each.id for each in answer)}
        following = [spoken[id_] for id_ in replies if id_ in spoken]
        answering = [each for each in following if each.id in answers]
        other = [each for each in following if each.id not in answers]
        for each in (*asking, *following):
            left.pop(each.id, None)
        sure = max((each.answer_probability or 1.0 for each in answer), default=0.0)
        own = question.id, sure
        texts = map(_joined, (asking, answering, other[:_MESSAGES]))
        yield Passage(*place, question.id, *own, *texts)
        for run in _runs(other[_MESSAGES:]):
            yield Passage(*place, run[0].id, *own, "", "", _joined(run))
    for run in _runs(list(left.values())):
        yield Passage(*place, run[0].id, None, 0.0, "", "", _joined(run))


def _runs(records: Sequence[Record]) -> Iterator[Sequence[Record]]:
    return (records[at : at + _MESSAGES] for at in range(0, len(records), _MESSAGES))


def _joined(records: Sequence[Record]) -> str:
    return BREAK.join(" ".join(words_of(each.text)) for each in records)
