"""A message with its place in the chat, and a conversation of such records.

`Record` is the one declaration of a record's fields. JSONL, CSV, Parquet, the archive's table and
the OpenAPI schema are all derived from it.
"""

from abc import ABCMeta
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import msgspec

from unbraid.core.messages import Kind
from unbraid.core.thresholds import Thresholds

Probability = Annotated[float, msgspec.Meta(ge=0, le=1)]
Source = Literal["model", "export", "correction"]


class Candidate(msgspec.Struct, frozen=True, gc=False):
    """A possible parent, by id; None means "opens a thread"."""

    parent: str | None
    probability: float

    def __iter__(self) -> Iterator[Any]:
        return iter((self.parent, self.probability))


class OtherParent(msgspec.Struct, frozen=True, gc=False):
    """A message of another topic, by id, and the probability that this one continues it."""

    id: str
    probability: Probability


class _MappingMeta(msgspec.StructMeta, ABCMeta):
    """Lets a struct be a `Mapping` too."""


class Record(
    msgspec.Struct,
    Mapping[str, Any],
    metaclass=_MappingMeta,
    frozen=True,
    omit_defaults=True,
    gc=False,
):
    """A message with its place in a thread and a topic. `dict(record)` is its line of JSONL.

    The fields up to `export_thread`, and the last, are those of `Message`. A field that has its
    default is left out of the line. Users have stored records, so a new field needs a default.

    Attributes:
        parent: The id of the message that this one answers; None if it opens a thread.
        thread: The id of the thread's first message.
        confidence: The probability of the link to `parent`, from 0 to 1.
        source: `export` if the export fixed the parent, `correction` if a user did, else `model`.
        topic: The id of the first message of its topic: the part of its thread that a forum
            would file as one post.
        request_probability: That it asks for help. This and the next two are None if the model
            has no heads for them.
        answer_probability: That it really answers the request that it follows from, if there is
            one by another person.
        solution_probability: That it shows its speaker's own request, if any, to be settled.
        extra_parents: Further parents, where a model gives several.
        candidates: The model's likeliest parents, best first, if they were asked for.
        may_answer: If it is likely enough to be an answer that the links put in the wrong topic,
            the message that it would then follow.
        correction: The fields that corrections give for it, if any.
        thresholds: Those of the model that gave the probabilities, unless they are the standard
            ones. With them, saved records give the same requests without the model.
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
    confidence: Probability
    source: Source
    topic: str
    request_probability: Probability | None = None
    answer_probability: Probability | None = None
    solution_probability: Probability | None = None
    extra_parents: tuple[str, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    may_answer: OtherParent | None = None
    correction: dict[str, str | bool | None] | None = None
    thresholds: Thresholds | None = None
    channel_category: str | None = None

    def __hash__(self) -> int:
        return hash((self.channel, self.id))

    def __iter__(self) -> Iterator[str]:
        yield from FIELDS
        yield from filter(self._has, OPTIONAL_FIELDS)

    def _has(self, name: str) -> bool:
        return getattr(self, name) not in (None, ())

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __getitem__(self, name: str) -> Any:
        if name not in FIELDS and not (name in OPTIONAL_FIELDS and self._has(name)):
            raise KeyError(name)
        return as_builtin(getattr(self, name))


FIELDS = tuple(each.name for each in msgspec.structs.fields(Record) if each.required)
OPTIONAL_FIELDS = Record.__struct_fields__[len(FIELDS) :]
ROLE_FIELDS = tuple(name for name in OPTIONAL_FIELDS if name.endswith("_probability"))


def as_builtin(value: Any) -> Any:
    """Return the value of a record's field as JSON has it."""
    if isinstance(value, tuple):
        return msgspec.to_builtins(list(value))
    return msgspec.to_builtins(value) if isinstance(value, OtherParent) else value


def field_types() -> dict[str, msgspec.inspect.Type]:
    """Return the type that each field of a record has when it is not None."""

    def unless_none(kind: Any) -> Any:
        return kind.types[0] if isinstance(kind, msgspec.inspect.UnionType) else kind

    described: Any = msgspec.inspect.type_info(Record)
    return {each.name: unless_none(each.type) for each in described.fields}


def nested_fields() -> list[str]:
    """Return the fields that hold a list or an object, which a flat table keeps as JSON."""
    types = msgspec.inspect
    kinds = types.CollectionType, types.DictType, types.NamedTupleType, types.StructType
    return [name for name, kind in field_types().items() if isinstance(kind, kinds)]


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
