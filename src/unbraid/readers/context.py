"""The reading of one file: its text, the user's options, and what has been found so far."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from unbraid.core.errors import InputError, UnbraidWarning
from unbraid.readers.channels.fragment import Ids, Part
from unbraid.readers.channels.store import Spool, Store
from unbraid.readers.files.decoding import Decoder, is_binary
from unbraid.readers.files.file_names import stem
from unbraid.readers.files.limits import LONGEST_RECORD, too_long
from unbraid.readers.files.sources import Source
from unbraid.readers.problems import Remarks
from unbraid.readers.times.date_order import ORDERS, Dates

FORMATS = tuple(
    "irc slack discord telegram whatsapp matrix twitch youtube zoom "
    "csv tsv json jsonl parquet".split()
)
HEAD = 1 << 16
"""How many bytes the format and the encoding are judged by."""


class NotChatError(InputError):
    """A file is no chat log, as opposed to a damaged one."""


class EmptyError(NotChatError):
    """A file holds nothing that could be lost by passing over it."""


class DamagedFileWarning(UnbraidWarning):
    """A file of a folder or zip may have held messages, and could not be read."""


@dataclass(frozen=True)
class Options:
    """The arguments of `read`, and what the files of one call share."""

    format: str | None = None
    date_order: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    channels: tuple[str, ...] = ()
    spool: Spool = field(default_factory=Spool)
    shared: dict[Hashable, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMATS):
            raise InputError(f"{self.format}: no such format. Choose one of: {', '.join(FORMATS)}.")
        if self.date_order not in (None, *ORDERS):
            raise InputError(f"{self.date_order}: no such date order. Choose dmy, mdy or ymd.")

    def dates(self) -> Dates:
        """Start on the dates of a file."""
        return Dates(self.date_order, fixed=True) if self.date_order else Dates()


class Reading:
    """What a format's reader is given, and fills with parts and remarks."""

    def __init__(self, source: Source, options: Options, advance: Callable[[int], None]) -> None:
        self.source, self.options, self._advance = source, options, advance
        self.name, self.stem = source.name, stem(source.path)
        self.remarks = Remarks(source.name)
        self.dates = options.dates()
        self.parts: list[Part] = []

    def part(
        self, format: str, name: str = "", *, key: Hashable = None, ids: Ids = "export"
    ) -> Part:
        """Start on a channel, which is named after the file unless the export names it."""
        store = Store(self.options.spool)
        self.parts.append(Part(name or self.stem, format, self.source.path, store, ids, key))
        return self.parts[-1]

    @cached_property
    def first_bytes(self) -> bytes:
        """The start of the file."""
        for data, _ in self.source.chunks():
            return data[:HEAD]
        return b""

    @cached_property
    def head(self) -> str:
        """The start of the text. Refuses a file that is empty or binary."""
        decoder = Decoder.of(self.first_bytes)
        text = decoder.decode(self.first_bytes, final=True)
        if is_binary(self.first_bytes, text):
            raise NotChatError(
                f"{self.name}: is a binary file, not a text chat log. Give the export itself: "
                "text, JSON, CSV or Parquet, as it is or in a zip or gzip file."
            )
        if not text.strip() and len(self.first_bytes) < HEAD:
            raise EmptyError(f"{self.name}: is empty, so it has no messages. Check the export.")
        if decoder.legacy != "cp1252":
            self.remarks.texts.append(
                f"{self.name}: is not UTF-8, and was read as {decoder.legacy}. "
                "If the text looks wrong, save the file as UTF-8."
            )
        return text

    def text(self) -> Iterator[str]:
        """Yield the text in pieces."""
        decoder = Decoder.of(self.first_bytes)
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
