"""What a format is given to read one file: the text, the options, and room for what it finds."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from unbraid.core.errors import InputError, UnbraidWarning
from unbraid.readers.channels.fragment import ChannelFragment, Ids
from unbraid.readers.channels.store import Spool, Store
from unbraid.readers.choice import ChannelChoice
from unbraid.readers.files.decoding import (
    HEAD,
    Decoder,
    check_encoding,
    guess_encoding,
    guess_warning,
    is_binary,
    line_end_of,
    refuse_bad_bytes,
)
from unbraid.readers.files.file_names import stem
from unbraid.readers.files.limits import LONGEST_RECORD, too_long
from unbraid.readers.files.sources import Source
from unbraid.readers.problems import Problems
from unbraid.readers.times.date_order import ORDERS, Dates


class NotChatError(InputError):
    """A file is not a chat log at all, as opposed to a damaged chat log."""


class EmptyError(NotChatError):
    """A file has no messages, so skipping it loses nothing."""


class DamagedFileWarning(UnbraidWarning):
    """A file of a folder or zip may have held messages, and could not be read."""


@dataclass(frozen=True)
class Options:
    """The arguments of `read`, and what the files of one call share.

    Attributes:
        shared: A place for a format to keep what several files need, such as a list of users.
            A file is not read ahead of its turn if its format uses this.
    """

    format: str | None = None
    date_order: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    channels: ChannelChoice = field(default_factory=ChannelChoice)
    encoding: str | None = None
    spool: Spool = field(default_factory=Spool)
    shared: dict[Hashable, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_encoding(self.encoding)
        if self.date_order not in (None, *ORDERS):
            raise InputError(f"{self.date_order}: no such date order. Choose dmy, mdy or ymd.")

    def dates(self) -> Dates:
        """Return a new reader of dates, for one file."""
        return Dates(self.date_order, fixed=True) if self.date_order else Dates()


class ReadContext:
    """One file as a format sees it. The format adds fragments and problems to it.

    Args:
        advance: Called with the number of bytes read so far, to show progress.

    Attributes:
        name: The file's name as errors and warnings show it.
        stem: The file's name without its endings, which is the default name of its channel.
        finish: A last step that a format may set, for the work that needs `Options.shared`. It
            runs when the earlier files are done, so the rest can be read ahead in any process.
    """

    def __init__(self, source: Source, options: Options, advance: Callable[[int], None]) -> None:
        self.source, self.options, self._advance = source, options, advance
        self.name, self.stem = source.name, stem(source.path)
        self.problems = Problems(source.name)
        self.dates = options.dates()
        self.fragments: list[ChannelFragment] = []
        self.finish: Callable[[ReadContext], None] | None = None

    def fragment(
        self, format: str, name: str = "", *, key: Hashable = None, ids: Ids = "export"
    ) -> ChannelFragment:
        """Add an empty fragment and return it. Its channel is `name`, or else the file's stem."""
        store = Store(self.options.spool)
        self.fragments.append(
            ChannelFragment(name or self.stem, format, self.source.path, store, ids, key)
        )
        return self.fragments[-1]

    @cached_property
    def first_bytes(self) -> bytes:
        """The start of the file."""
        for data, _ in self.source.chunks():
            return data[:HEAD]
        return b""

    @cached_property
    def encoding(self) -> str:
        """The encoding that the user named, or else the one guessed from the start of the file."""
        if self.options.encoding:
            return self.options.encoding
        guess = guess_encoding(self.first_bytes, whole=len(self.first_bytes) < HEAD)
        if warning := guess_warning(self.name, guess):
            self.problems.texts.append(warning)
        return guess

    @cached_property
    def head(self) -> str:
        """The start of the text. Raises `NotChatError` for a file that is empty or binary."""
        if is_binary(self.first_bytes, self.encoding):
            raise NotChatError(
                f"{self.name}: is a binary file, not a text chat log. Give the export itself: "
                "text, JSON, CSV or Parquet, as it is or packed with zip, gzip, bzip2 or xz."
            )
        # Bad bytes are reported by `text`, since the head may be cut inside a character.
        decoder = Decoder(self.name, self.encoding, line_end_of(self.first_bytes, self.encoding))
        text = decoder.decode(self.first_bytes, final=True)
        if not text.strip() and len(self.first_bytes) < HEAD:
            raise EmptyError(f"{self.name}: is empty, so it has no messages. Check the export.")
        return text

    def beside(self, relative: str) -> "ReadContext | None":
        """Return another file of the export by its path from this file's folder, if it exists."""
        source = self.source.beside(relative)
        if source is None:
            return None
        other = ReadContext(source, self.options, lambda _: None)
        # Only this file's warnings are issued, so the other's are added to the same list.
        other.problems.texts = self.problems.texts
        return other

    def text(self) -> Iterator[str]:
        """Yield the text in pieces, from its start."""
        line_end = line_end_of(self.first_bytes, self.encoding)
        refuse = partial(refuse_bad_bytes, self.name)
        on_bad_bytes = self.problems.bad_bytes if self.options.encoding else refuse
        decoder = Decoder(self.name, self.encoding, line_end, on_bad_bytes)
        for data, done in self.source.chunks():
            yield decoder.decode(data)
            self._advance(done)
        yield decoder.decode(b"", final=True)

    def lines(self) -> Iterator[list[str]]:
        """Yield the lines, many at a time. Only a line feed ends one."""
        rest, count = "", 0
        for piece in self.text():
            lines = piece.split("\n")
            lines[0] = rest + lines[0]
            if len(lines[0]) > LONGEST_RECORD:
                raise too_long(f"{self.name}:{count + 1}")
            rest = lines.pop()
            count += len(lines)
            yield lines
        if rest:
            yield [rest]
