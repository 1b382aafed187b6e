"""What the readers of text logs share: counting lines, and messages that run over several."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from pathlib import PurePath
from typing import Any, ClassVar, Protocol

from unbraid.core.messages import Message
from unbraid.readers.channels.fragment import Part
from unbraid.readers.files.limits import LONGEST_RECORD, too_long
from unbraid.readers.problems import Remarks, excerpt
from unbraid.readers.times.date_order import Dates


class LineParser(Protocol):
    """Reads a line-based format piece by piece, for a file and for a stream alike."""

    def parse(self, lines: Sequence[str]) -> list[Message]:
        """Return the messages that these lines complete."""

    def finish(self) -> list[Message]:
        """Return the message that more lines might have continued."""

    def state(self) -> dict[str, Any]:
        """Return what `restore` needs, as JSON values."""

    def restore(self, state: dict[str, Any]) -> None:
        """Carry on from `state`."""


@dataclass
class TextLog:
    """A parser of a log whose ids are line numbers. Its fields, and theirs, are JSON values.

    Attributes:
        count: How many lines have been read.
        opened: The number, speaker and time of the message that further lines would continue.
        body: That message's lines so far.
    """

    format: ClassVar[str]

    path: PurePath
    channel: str
    remarks: Remarks
    dates: Dates
    count: int = 0
    opened: tuple[int, str, str | None] | None = None
    body: list[str] = field(default_factory=list)
    body_length: int = 0

    def __post_init__(self) -> None:
        """Take what the file's name says."""

    def parse(self, lines: Sequence[str]) -> list[Message]:
        """Return the messages that these lines complete."""
        found: list[Message] = []
        for line in lines:
            if start := self.start(line):
                found += self.finish()
                self.open(*start)
            else:
                self.carry_on(line)
            self.count += 1
        return found

    def start(self, line: str) -> tuple[str, str | None, str] | None:
        """Return the speaker, time and text, if this line starts a message."""
        raise NotImplementedError

    def message(self, id_: str, speaker: str, time: str | None, text: str) -> Message:
        """Make a message of all its lines."""
        raise NotImplementedError

    def open(self, speaker: str, time: str | None, text: str) -> None:
        """Start a message on the present line."""
        self.opened, self.body, self.body_length = (self.count, speaker, time), [text], len(text)

    def carry_on(self, line: str) -> None:
        """Add a line to the open message, or count it as not understood."""
        if self.opened:
            self.body.append(line)
            self.body_length += len(line) + 1
            if self.body_length > LONGEST_RECORD:
                raise too_long(self.remarks.place(self.opened[0] + 1))
        elif line.strip():
            why = f"{excerpt(line)} is not understood as a line of this {self.format} log"
            self.remarks.skip(self.count + 1, why)

    def finish(self) -> list[Message]:
        """Return the open message, if there is one."""
        if not self.opened:
            return []
        (number, speaker, time), text = self.opened, "\n".join(self.body)
        self.opened, self.body = None, []
        return [self.message(str(number), speaker, time, text)]

    def complete(self, part: Part) -> None:
        """Do what takes the whole file."""

    def state(self) -> dict[str, Any]:
        """Return what `restore` needs, as JSON values."""
        state = {each.name: getattr(self, each.name) for each in fields(self)[4:]}
        return {name: vars(it) if is_dataclass(it) else it for name, it in state.items()}

    def restore(self, state: dict[str, Any]) -> None:
        """Carry on from `state`."""
        for name in self.state():
            if is_dataclass(it := getattr(self, name)):
                vars(it).update(state[name])
            else:
                setattr(self, name, state[name])
