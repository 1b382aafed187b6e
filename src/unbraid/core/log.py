"""A chat that has been read: its channels and their messages, in order."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from unbraid.core.corrections import Corrections
from unbraid.core.messages import Message


@dataclass
class RoleLabels:
    """Labels of topics and requests, by message id. A message that is absent has no such label.

    Attributes:
        topics: The id of its topic's first message.
        requests: Whether it asks for help.
        answers: The id of the request that it answers, or None.
        solves: The id of the request that it shows to be settled, or None.
    """

    topics: dict[str, str] = field(default_factory=dict)
    requests: dict[str, bool] = field(default_factory=dict)
    answers: dict[str, str | None] = field(default_factory=dict)
    solves: dict[str, str | None] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def update(self, other: "RoleLabels") -> None:
        """Add the labels of more messages."""
        for name, labels in vars(other).items():
            getattr(self, name).update(labels)

    def renamed(self, new_id: Callable[[str], str]) -> "RoleLabels":
        """Return the labels with every id changed."""
        return RoleLabels(
            {new_id(id_): new_id(topic) for id_, topic in self.topics.items()},
            {new_id(id_): asks for id_, asks in self.requests.items()},
            {new_id(id_): request and new_id(request) for id_, request in self.answers.items()},
            {new_id(id_): request and new_id(request) for id_, request in self.solves.items()},
        )


class Origin(NamedTuple):
    """What tells whether a channel of another export is the same one.

    Attributes:
        lasting_key: A platform's name and its id for the channel, or the name of a series of
            daily logs; empty if the export has neither.
        numbered: Whether its messages' ids are only their positions in the export.
        named_after_file: Whether its name is its file's, which the next export may not have.
    """

    lasting_key: str = ""
    numbered: bool = False
    named_after_file: bool = False


@dataclass(frozen=True)
class Channel:
    """The messages of one room, oldest first.

    Attributes:
        messages: Each has this channel's name and an id of its own. A long channel is kept in a
            temporary file, so prefer iterating or slicing to taking messages one by one.
        gold_parents: From a `gold_parent` column: the ids of each labelled message's parents,
            by id. A message that opens a thread is its own parent.
        gold_threads: From a `gold_thread` column: each labelled message's thread, by id.
        gold_roles: From `gold_topic`, `gold_request`, `gold_answers` and `gold_solves` columns.
        gold_blank: The ids of the rows whose `gold_parent` is empty and that have no topic, so
            that they may not have been labelled at all.
        export_key: What the export knows it by, if anything. Files that agree on this hold one
            channel, whatever they call it.
    """

    name: str
    messages: Sequence[Message] = field(repr=False)
    gold_parents: Mapping[str, tuple[str, ...]] = field(default_factory=dict, repr=False)
    gold_threads: Mapping[str, str] = field(default_factory=dict, repr=False)
    gold_roles: RoleLabels = field(default_factory=RoleLabels, repr=False)
    gold_blank: Set[str] = field(default=frozenset(), repr=False)
    export_key: str = field(default="", repr=False, compare=False)
    origin: Origin = field(default=Origin(), repr=False, compare=False)

    @property
    def category(self) -> str | None:
        """The category, forum or channel that it lies in now, if the export says."""
        return self.messages[-1].channel_category if self.messages else None


@dataclass(frozen=True)
class Log:
    """Everything read from an export. Iterating gives each channel's messages in turn.

    Attributes:
        format: The name of the format, or several names joined by ", ".
        system_lines: How many of the messages are of the kind `system`.
        not_understood: How many lines or records were skipped, with a warning.
        paths: The files and folders that were read, so that no output overwrites them.
        corrections: Those that were read with it, which apply when it is split.
    """

    channels: tuple[Channel, ...]
    format: str
    system_lines: int = 0
    not_understood: int = 0
    paths: tuple[Path, ...] = field(default=(), compare=False)
    corrections: Corrections = field(default_factory=Corrections, repr=False)

    def __iter__(self) -> Iterator[Message]:
        return chain.from_iterable(channel.messages for channel in self.channels)

    def __len__(self) -> int:
        return sum(len(channel.messages) for channel in self.channels)
