"""The kind of format that is read line by line, and the base class of its parsers."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import PurePath
from typing import Any, ClassVar, Protocol

import msgspec

from unbraid.core.messages import Message
from unbraid.readers.channels.fragment import ChannelFragment
from unbraid.readers.context import ReadContext
from unbraid.readers.files.limits import LONGEST_RECORD, too_long
from unbraid.readers.formats.line_state import OpenMessage, ParserState
from unbraid.readers.problems import Problems, excerpt
from unbraid.readers.times.date_order import Dates


class LineParser(Protocol):
    """Reads a line-based format piece by piece, for a file and for a stream alike."""

    def parse(self, lines: Sequence[str]) -> list[Message]:
        """Return the messages that these lines complete."""

    def finish(self) -> list[Message]:
        """Return the message that more lines might have continued."""

    def complete(self, fragment: ChannelFragment) -> None:
        """Adjust the fragment once a whole file has been read. `follow` never calls this."""

    def state(self) -> ParserState:
        """Return what `restore` needs."""

    def restore(self, state: ParserState) -> None:
        """Go on from `state`."""


@dataclass(frozen=True)
class LineFormat:
    """A log that can be read line by line, and so also while it is being written.

    Attributes:
        name: The name that `--from` takes and the summary line shows.
        count_matches: Counts the lines that are typical of this format.
        parser: Makes a parser from the file's path, the default name of the channel, and the
            file's problems and dates. A subclass of `TextLog` does that.
        variant: Needed if another line format has the same name, so that a saved state can say
            which of them it is for.
        read: Reads a whole file, if the parser's messages are not all of one channel.
    """

    name: str
    _: KW_ONLY
    count_matches: Callable[[Sequence[str]], int]
    parser: Callable[[PurePath, str, Problems, Dates], LineParser]
    variant: str = ""
    read: Callable[[ReadContext], None] | None = None

    def read_file(self, context: ReadContext) -> None:
        """Add the messages of a file to `context`, in the order of their lines."""
        if self.read:
            self.read(context)
            return
        parser = self.parser(context.source.path, context.stem, context.problems, context.dates)
        fragment = context.fragment(self.name, ids="position")
        fragment.by_time = False
        for lines in context.lines():
            fragment.store.extend(parser.parse(lines))
        fragment.store.extend(parser.finish())
        parser.complete(fragment)


@dataclass
class TextLog:
    """A parser of a log whose ids are line numbers. Subclasses define `start`.

    Attributes:
        count: How many lines have been read.
        opened: The number, speaker and time of the message that further lines would continue.
        body: That message's lines so far.
    """

    format: ClassVar[str]

    path: PurePath
    channel: str
    problems: Problems
    dates: Dates
    count: int = 0
    opened: tuple[int, str, str | None] | None = None
    body: list[str] = field(default_factory=list)
    body_length: int = 0

    def __post_init__(self) -> None:
        """A subclass can take the channel or the date from `path` here."""

    def parse(self, lines: Sequence[str]) -> list[Message]:
        """Return the messages that these lines complete."""
        found: list[Message] = []
        for line in lines:
            if start := self.start(line):
                found += self.finish()
                self.open(*start)
            else:
                self.add_line(line)
            self.count += 1
        return found

    def start(self, line: str) -> tuple[str, str | None, str] | None:
        """Return the speaker, time and text, if this line starts a message."""
        raise NotImplementedError

    def message(self, id_: str, speaker: str, time: str | None, text: str) -> Message:
        """Make a message from what `start` returned and the text of all its lines."""
        return Message(speaker, text.strip(), id_, time, self.channel)

    def open(self, speaker: str, time: str | None, text: str) -> None:
        """Start a message on the present line."""
        self.opened, self.body, self.body_length = (self.count, speaker, time), [text], len(text)

    def add_line(self, line: str) -> None:
        """Add a line to the open message, or count it as not understood."""
        if self.opened:
            self.body.append(line)
            self.body_length += len(line) + 1
            if self.body_length > LONGEST_RECORD:
                raise too_long(self.problems.place(self.opened[0] + 1))
        elif line.strip():
            why = f"{excerpt(line)} is not understood as a line of this {self.format} log"
            self.problems.skip(self.count + 1, why)

    def finish(self) -> list[Message]:
        """Return the open message, if there is one."""
        if not self.opened:
            return []
        (number, speaker, time), text = self.opened, "\n".join(self.body)
        self.opened, self.body = None, []
        return [self.message(str(number), speaker, time, text)]

    def complete(self, fragment: ChannelFragment) -> None:
        """Adjust the fragment once a whole file has been read. `follow` never calls this."""
        fragment.name = self.channel or fragment.name

    def state(self) -> ParserState:
        """Return what `restore` needs."""
        open_message = OpenMessage(*self.opened, self.body) if self.opened else None
        return ParserState(self.count, open_message, msgspec.to_builtins(self.details()) or {})

    def restore(self, state: ParserState) -> None:
        """Go on from `state`."""
        self.count = state.lines_read
        if saved := state.open_message:
            self.opened, self.body = (saved.line, saved.speaker, saved.time), saved.text_lines
            self.body_length = len("\n".join(self.body))
        self.restore_details(state.details)

    def details(self) -> msgspec.Struct | None:
        """Return what a subclass remembers from line to line, for `follow --state` to save."""
        return None

    def restore_details(self, details: dict[str, Any]) -> None:
        """Take back what `details` returned, given as JSON values."""
