"""The kind of format that is read line by line, and the base class of its parsers."""

import re
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import PurePath
from typing import Any, ClassVar, Protocol

import msgspec

from unbraid.core.messages import Kind, Message
from unbraid.readers.channels.fragment import ChannelFragment
from unbraid.readers.context import ReadContext
from unbraid.readers.files.limits import LONGEST_RECORD, too_long
from unbraid.readers.formats.line_state import OpenMessage, ParserState
from unbraid.readers.problems import Problems, excerpt
from unbraid.readers.tables.deletions import DELETIONS
from unbraid.readers.times.date_order import Dates

# In nearly every chat log, a message starts with a clock and a name, or with a nick in brackets.
_LIKE_A_MESSAGE = re.compile(
    r"\W{0,2}(?=.{0,12}\d)[^:]{0,32}\d:\d\d\b.{0,50}?(?:[^\d\s] ?:\s|\S> |\t.{1,40}\t)"
)
_MOST_ABSORBED_QUIETLY = 9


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
        fragment.by_time, fragment.read_by_line = False, True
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
        memory: A `msgspec.Struct` of what a subclass remembers from line to line. It is saved by
            `follow --state`, so its fields are a stored format.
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
    memory: Any = None

    def __post_init__(self) -> None:
        """A subclass can take the channel or the date from `path` here."""

    def parse(self, lines: Sequence[str]) -> list[Message]:
        """Return the messages that these lines complete."""
        found: list[Message] = []
        for line in lines:
            found += self.parse_line(line)
            self.count += 1
        return found

    def parse_line(self, line: str) -> list[Message]:
        """Return the messages that one line completes."""
        if start := self.start(line):
            return self.open(*start)
        self.add_line(line)
        return []

    def start(self, line: str) -> tuple[str, str | None, str] | None:
        """Return the speaker, time and text, if this line starts a message."""
        raise NotImplementedError

    def message(self, id_: str, speaker: str, time: str | None, text: str) -> Message:
        """Make a message from what `start` returned and the text of all its lines."""
        kind: Kind = "message" if speaker and text.strip() not in DELETIONS else "system"
        return Message(speaker, text.strip(), id_, time, self.channel, kind)

    def open(self, speaker: str, time: str | None, text: str) -> list[Message]:
        """Start a message on the present line, and return the one that this completes."""
        done = self.finish()
        self.opened, self.body, self.body_length = (self.count, speaker, time), [text], len(text)
        return done

    @property
    def after_gap(self) -> bool:
        """Whether the present line follows a blank one, or cannot continue a message."""
        return not self.opened or (len(self.body) > 1 and not self.body[-1].strip())

    def add_line(self, line: str) -> None:
        """Add a line to the open message, or count it as not understood."""
        if self.opened:
            self.body.append(line)
            self.body_length += len(line) + 1
            if self.body_length > LONGEST_RECORD:
                raise too_long(self.problems.place(self.opened[0] + 1))
        else:
            self.skip(line)

    def skip(self, line: str) -> None:
        """Count the present line as not understood, unless it is blank."""
        if line.strip():
            why = f"{excerpt(line)} is not understood as a line of this {self.format} log"
            self.problems.skip(self.count + 1, why)

    def finish(self) -> list[Message]:
        """Return the open message, if there is one."""
        if not self.opened:
            return []
        (number, speaker, time), text = self.opened, "\n".join(self.body)
        if len(self.body) > 1:
            self._count_absorbed(number)
        self.opened, self.body = None, []
        # Some clients break the lines inside a message with a carriage return alone.
        return [self.message(str(number), speaker, time, text.replace("\r", "\n"))]

    def _count_absorbed(self, first_line: int) -> None:
        absorbed = sum(bool(_LIKE_A_MESSAGE.match(line)) for line in self.body[1:])
        self.problems.absorbed += absorbed
        if absorbed > _MOST_ABSORBED_QUIETLY:
            self.problems.note(
                first_line + 1,
                f"{absorbed:,} lines that look like messages are read as the text of this one. If "
                "they were not pasted but come from another log, save them as a file of their own.",
                "messages hold lines that look like messages",
            )

    def complete(self, fragment: ChannelFragment) -> None:
        """Adjust the fragment once a whole file has been read. `follow` never calls this."""
        fragment.name = self.channel or fragment.name

    def state(self) -> ParserState:
        """Return what `restore` needs."""
        open_message = OpenMessage(*self.opened, self.body) if self.opened else None
        details = msgspec.to_builtins(self.details()) or {}
        return ParserState(self.count, open_message, details, self.channel)

    def restore(self, state: ParserState) -> None:
        """Go on from `state`."""
        self.count, self.channel = state.lines_read, state.channel or self.channel
        if saved := state.open_message:
            self.opened, self.body = (saved.line, saved.speaker, saved.time), saved.text_lines
            self.body_length = len("\n".join(self.body))
        self.restore_details(state.details)

    def details(self) -> msgspec.Struct | None:
        """Return what a subclass remembers from line to line, for `follow --state` to save."""
        return self.memory

    def restore_details(self, details: dict[str, Any]) -> None:
        """Take back what `details` returned, given as JSON values."""
        if self.memory is not None:
            self.memory = msgspec.convert(details, type(self.memory))
