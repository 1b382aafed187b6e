"""A message with its place in the chat, and a conversation of such records."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, NamedTuple

from unbraid.core.corrections import Gold
from unbraid.core.messages import Kind, Message


class Candidate(NamedTuple):
    """A possible parent, by id; None means "opens a thread"."""

    parent: str | None
    probability: float


@dataclass(frozen=True, slots=True)
class Record(Mapping[str, Any]):
    """A message with its place in a thread and a topic. `dict(record)` is its line of JSONL.

    The fields up to `export_thread` are those of `Message`.

    Attributes:
        parent: The id of the message that this one answers; None if it opens a thread.
        thread: The id of the thread's first message.
        confidence: The probability of the link to `parent`, from 0 to 1.
        source: `export` if the export fixed the parent, `correction` if a user did, else `model`.
        extra_parents: Further parents, where a model gives several.
        candidates: The likeliest parents, best first, if they were asked for.
        topic: The id of the first message of its topic: the part of its thread that a forum
            would file as one post.
        request_probability: That it asks for help. This and the next two are None if the model
            has no heads for them.
        answer_probability: That it really answers the request that it follows from, if there is
            one by another person.
        solution_probability: That it shows its speaker's own request, if any, to be settled.
        correction: The `gold_` fields that a corrections file gives for it, if any.
    """

    channel: str
    id: str
    time: str | None
    speaker: str
    text: str
    speaker_id: str | None
    bot: bool
    mentions: tuple[str, ...]
    url: str | None
    kind: Kind
    reply_to: str | None
    export_thread: str | None
    parent: str | None
    thread: str
    confidence: float
    source: Literal["correction", "export", "model"]
    extra_parents: tuple[str, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    topic: str = ""
    request_probability: float | None = None
    answer_probability: float | None = None
    solution_probability: float | None = None
    correction: Gold | None = field(default=None, hash=False)

    @classmethod
    def of(cls, message: Message, **link: Any) -> "Record":
        """Make a message's record. Fields in `link` take the place of the message's own."""
        return cls(**(message._asdict() | {"topic": link.get("thread", "")} | link))

    def __iter__(self) -> Iterator[str]:
        yield from FIELDS
        yield from (name for name in OPTIONAL_FIELDS if self._has(name))

    def _has(self, name: str) -> bool:
        return getattr(self, name) not in (None, ())

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __getitem__(self, name: str) -> Any:
        if name not in FIELDS and not (name in OPTIONAL_FIELDS and self._has(name)):
            raise KeyError(name)
        value = getattr(self, name)
        if name == "candidates":
            return [candidate._asdict() for candidate in value]
        return list(value) if isinstance(value, tuple) else value


ROLE_FIELDS = ("request_probability", "answer_probability", "solution_probability")
OPTIONAL_FIELDS = (*ROLE_FIELDS, "extra_parents", "candidates", "correction")
FIELDS = tuple(each.name for each in fields(Record) if each.name not in OPTIONAL_FIELDS)


@dataclass(frozen=True)
class Thread:
    """One thread or one topic. Iterating gives its records in order.

    Attributes:
        id: The id of its first message.
    """

    channel: str
    id: str
    messages: tuple[Record, ...] = field(repr=False)

    def __iter__(self) -> Iterator[Record]:
        return iter(self.messages)

    def __len__(self) -> int:
        return len(self.messages)

    @property
    def speakers(self) -> tuple[str, ...]:
        """Those who took part, in order of first appearance."""
        return tuple(dict.fromkeys(r.speaker for r in self.messages if r.kind != "system"))
