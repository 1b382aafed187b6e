"""What a user says of some messages, in place of the model and the export."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from unbraid.core.errors import warn
from unbraid.core.messages import Message
from unbraid.core.records import Record

Gold = Mapping[str, Any]
"""Some of `GOLD_FIELDS` and `LAST`, as a file has them. An absent one is left to the model."""

GOLD_FIELDS = ("gold_parent", "gold_topic", "gold_request", "gold_answers", "gold_solves")
POINTERS = tuple(name for name in GOLD_FIELDS if name != "gold_request")

LAST = "last"
"""On a marked request: the id of the last of its messages that the mark covers."""

_WARNINGS = 5


@dataclass(frozen=True)
class Correction:
    """All that a file says of one message.

    Attributes:
        where: The file and the line, for messages to the user.
        clock: The hour and minute at which the message was sent, if the row gives its time.
    """

    gold: Gold
    where: str
    clock: str | None = None

    def fits(self, message: Message | Record) -> bool:
        """Say whether the time agrees. Ids that are line numbers shift if a log loses its start."""
        if not (self.clock and message.time):
            return True
        # The page tells a twelve-hour clock's afternoon from its morning, and the log does not.
        hour, minute = self.clock.split(":")
        half_a_day_off = f"{(int(hour) + 12) % 24:02}:{minute}"
        return clock_of(message.time) in (self.clock, half_a_day_off)

    def pointers(self) -> Iterator[tuple[str, str]]:
        """Yield each field that names a message, with that message's id."""
        return ((name, id_) for name in POINTERS if (id_ := self.gold.get(name)) is not None)


@dataclass(frozen=True)
class ChannelCorrections:
    """One channel's corrections, by message id."""

    rows: Mapping[str, Correction] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.rows)

    def of(self, message: Message | Record) -> Gold:
        """Return what is said of a message, which is most often nothing."""
        row = self.rows.get(message.id)
        return row.gold if row and row.fits(message) else {}

    def unapplied(self, messages: Iterable[Message]) -> list[str]:
        """Return the ids of the rows that fit none of a whole channel's messages."""
        return sorted(self.rows.keys() - {each.id for each in messages if self.of(each)})

    def without(self, ids: Iterable[str]) -> "ChannelCorrections":
        """Leave some rows out, so that they do not start the topics that they name either."""
        kept = self.rows.keys() - set(ids)
        return ChannelCorrections({id_: row for id_, row in self.rows.items() if id_ in kept})

    @cached_property
    def named(self) -> frozenset[str]:
        """The ids that any row points to."""
        return frozenset(id_ for row in self.rows.values() for _, id_ in row.pointers())

    @cached_property
    def topics(self) -> Counter[str | None]:
        """How many rows give each id as the first message of their topic."""
        return Counter(row.gold.get("gold_topic") for row in self.rows.values())


@dataclass(frozen=True)
class Corrections:
    """A corrections file.

    Attributes:
        channels: By name. Rows that name no channel are under None, and serve any channel.
    """

    path: str = ""
    channels: Mapping[str | None, ChannelCorrections] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.channels)

    def of(self, channel: str) -> ChannelCorrections:
        """Return the corrections of a channel."""
        return self.channels.get(channel) or self.channels.get(None) or _NONE


_NONE = ChannelCorrections()


def renamed(gold: Gold, new_id: Callable[[str], str]) -> dict[str, Any]:
    """Return a correction with each id that it names changed."""
    return {**gold, **{name: new_id(gold[name]) for name in (*POINTERS, LAST) if gold.get(name)}}


def clock_of(time: str) -> str:
    """Return the hour and minute of a message's time."""
    return time.rpartition("T")[2][:5]


def warn_of_faults(faults: Sequence[str]) -> None:
    """Warn of the first few corrections that cannot be applied, and count the rest."""
    for fault in faults[:_WARNINGS]:
        warn(fault)
    if len(faults) > _WARNINGS:
        warn(f"{len(faults) - _WARNINGS:,} more corrections cannot be applied either.")
