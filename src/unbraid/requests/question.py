"""A request for help, and what became of it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec

from unbraid.core.records import Record, as_builtin

Status = Literal["open", "answered", "solved", "handled", "dismissed"]
"""The last two come from corrections: the request needs no answer, or it is no request."""

_OF_A_REPLY = ("id", "time", "speaker", "text", "kind", "bot", "url", "channel")


class Copy(msgspec.Struct, frozen=True):
    """Where a request was made again, or where the thread on it starts."""

    channel: str
    id: str
    time: str | None
    url: str | None


@dataclass(frozen=True, slots=True)
class Question(Mapping[str, Any]):
    """A question or a request for help. `dict(question)` is its line of JSONL.

    Attributes:
        id: The id of the request's first message.
        text: The asker's messages that state it.
        url: A permalink, if the export allows one.
        answered: Whether another person gave a real answer.
        answered_by: Those who did, in order.
        wait_seconds: The time to the first answer; None without an answer or without times.
        solved: Whether the asker showed that it was settled, with or without an answer.
        too_recent: It is open, but the log ends too soon after it to tell.
        replies: The later messages of its topic that follow from it, answers or not, and any
            answers from other topics.
        topic: The id of its topic's first message.
        probability: That it is a request.
        waiting: The probability that it is a request and still open.
        answers: The ids of its answers, in order.
        also_asked: Its copies, whose replies and answers follow its own, from any channel.
    """

    channel: str
    id: str
    time: str | None
    asker: str
    text: str
    url: str | None
    answered: bool
    answered_by: tuple[str, ...]
    wait_seconds: int | None
    solved: bool
    too_recent: bool
    replies: tuple[Record, ...] = field(repr=False)
    topic: str
    probability: float
    waiting: float
    answers: tuple[str, ...]
    best_answer: str | None
    status: Status
    also_asked: tuple[Copy, ...] = ()

    @property
    def is_open(self) -> bool:
        """Whether nobody answered it and its asker did not settle it either."""
        return self.status == "open"

    def __iter__(self) -> Iterator[str]:
        return iter(self.__dataclass_fields__)

    def __len__(self) -> int:
        return len(self.__dataclass_fields__)

    def __getitem__(self, name: str) -> Any:
        if name not in self.__dataclass_fields__:
            raise KeyError(name)
        if name == "replies":
            return [{key: getattr(reply, key) for key in _OF_A_REPLY} for reply in self.replies]
        return as_builtin(getattr(self, name))
