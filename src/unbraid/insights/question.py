"""A thread that opens with a question, and what became of it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from unbraid.core.records import Record

_OF_A_REPLY = ("id", "time", "speaker", "text", "kind", "bot", "url")


@dataclass(frozen=True, slots=True)
class Question(Mapping[str, Any]):
    """A question or a request for help. `dict(question)` is its line of JSONL.

    Attributes:
        id: The id of the thread's opening message.
        text: The asker's messages up to the one that asks, without any greeting before them.
        url: A permalink, if the export allows one.
        answered: Whether another person replied with more than a reaction.
        answered_by: Those who did, in order.
        wait_seconds: The time to the first answer; None without an answer or without times.
        solved: Whether the asker signalled that it was solved, with or without an answer.
        too_recent: It has no answer, but the log ends too soon after it to tell.
        replies: The rest of the thread, answers or not.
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

    def __iter__(self) -> Iterator[str]:
        return iter(self.__dataclass_fields__)

    def __len__(self) -> int:
        return len(self.__dataclass_fields__)

    def __getitem__(self, name: str) -> Any:
        if name not in self.__dataclass_fields__:
            raise KeyError(name)
        if name == "replies":
            return [{key: getattr(reply, key) for key in _OF_A_REPLY} for reply in self.replies]
        return list(self.answered_by) if name == "answered_by" else getattr(self, name)
