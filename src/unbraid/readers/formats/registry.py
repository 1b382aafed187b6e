"""The list of formats, which detection, `--from` and `follow` all read.

Each entry gives a `--from` name and a module of this package that defines `FORMAT`. Within a list,
an earlier entry wins when a file fits several. One name may have several entries, as an app may
export in several ways. `docs/extending.md` shows how to add a format.
"""

import re
from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from unbraid.core.errors import InputError

if TYPE_CHECKING:
    from unbraid.readers.formats.file_base import FileFormat
    from unbraid.readers.formats.json_base import JsonFormat
    from unbraid.readers.formats.table_base import TableFormat
    from unbraid.readers.formats.text_base import LineFormat

F = TypeVar("F")


class Entry(NamedTuple):
    """A format's `--from` name, and the module that defines it.

    Attributes:
        sign: A pattern that some line near the start of every such file has. Without a match,
            detection does not import the module, which keeps the command's start quick.
    """

    name: str
    module: str
    sign: str = ""


class FormatList(Generic[F]):
    """The formats of one kind, in order of precedence."""

    def __init__(self, *entries: Entry) -> None:
        self.entries = entries

    def __contains__(self, name: str | None) -> bool:
        return any(entry.name == name for entry in self.entries)

    def load(self, name: str | None = None, *, text: str | None = None) -> Iterator[F]:
        """Yield the formats with this name, or all. Each is imported only when it is reached.

        Args:
            text: The start of a file. Formats whose sign it lacks are left out.
        """
        for entry in self.entries:
            if name in (None, entry.name) and (text is None or re.search(entry.sign, text, re.M)):
                yield import_module(f"{__package__}.{entry.module}").FORMAT


BINARY_FORMATS: "FormatList[FileFormat]" = FormatList(
    Entry("archive", "archive"),
    Entry("parquet", "frames"),
    Entry("discord", "discord_database", "^SQLite"),
    Entry("slack", "slack_database", "^SQLite"),
)
"""These are tried first, before the file is decoded as text."""

HTML_FORMATS: "FormatList[FileFormat]" = FormatList(
    Entry("discord", "discord_html"),
    Entry("telegram", "telegram_html"),
    Entry("matrix", "matrix_html"),
    Entry("messenger", "messenger_html"),
)
"""These are tried on a file that starts as a web page does."""

JSON_LINE_FORMATS: "FormatList[LineFormat]" = FormatList(
    Entry("youtube", "youtube"),
)
"""These have a JSON object on each line and can be followed. They win over `JSON_FORMATS`."""

JSON_FORMATS: "FormatList[JsonFormat]" = FormatList(
    Entry("matrix", "matrix"),
    Entry("twitch", "twitch"),
    Entry("slack", "slack"),
    Entry("discord", "discord"),
    Entry("discord", "discord_api"),
    Entry("telegram", "telegram"),
    Entry("messenger", "messenger"),
    Entry("googlechat", "google_chat"),
    Entry("mattermost", "mattermost"),
    Entry("rocketchat", "rocketchat"),
    Entry("signal", "signal_json"),
    Entry("teams", "teams"),
    Entry("zulip", "zulip"),
    Entry("skype", "skype"),
)
"""The records of these may be in an array, in an array inside an object, or one on each line."""

LINE_FORMATS: "FormatList[LineFormat]" = FormatList(
    Entry("discord", "discord_text", r"^={62}|^\[.{8,50}\] [^:\n]{1,110}$"),
    Entry("line", "line_app", r"^\[LINE\]|^\D{0,3}\d\d?[:.]\d\d\D{0,6}\s"),
    Entry("kakaotalk", "kakaotalk", r" :|\] \[|Date Saved|저장한|保存"),
    Entry("signal", "sigtop", r"^Type: "),
    Entry("signal", "sigtop_short", r"^\d{4}-\d\d-\d\d \d\d:\d\d "),
    Entry("signal", "signal_markdown", r"  $"),
    Entry("matrix", "matrix_text", r"(?:[:.]\d\d[:.]\d\d|초)\D{0,9}\s[-–]\s"),
    Entry("meet", "meet", r"\.\d{3},"),
    Entry("twitch", "twitch_text", r" UTC\] "),
    Entry("twitch", "twitch_irc", r"tmi\.twitch\.tv"),
    Entry("chatterino", "chatterino", r"^#\sSt|^\[[\d: -]{5,19}\] +[^<]"),
    Entry("zoom", "zoom", r"^(?:[\d-]{10} )?\d\d?:\d\d:\d\d"),
    Entry("whatsapp", "whatsapp"),
    Entry("irc", "irc_lounge", r"Z\] "),
    # IRC accepts the widest range of lines, so it stays last.
    Entry("irc", "irc"),
)
"""The text log that matches the most lines is chosen, so here the order only breaks ties."""

TABLE_FORMATS: "FormatList[TableFormat]" = FormatList(
    Entry("discord", "discord_csv"),
    Entry("kakaotalk", "kakaotalk_csv"),
)
"""These are the CSV exports that need more than finding their columns by name."""

PLAIN_TABLES = ("csv", "tsv", "json", "jsonl")
"""A file of one of these types that no format matches is read by the names of its columns."""

LISTS = (
    BINARY_FORMATS,
    HTML_FORMATS,
    JSON_LINE_FORMATS,
    JSON_FORMATS,
    LINE_FORMATS,
    TABLE_FORMATS,
)


def format_names() -> list[str]:
    """Return every name that `--from` takes."""
    return sorted({*PLAIN_TABLES, *(entry.name for each in LISTS for entry in each.entries)})


def line_format_names() -> list[str]:
    """Return the names of the formats that can be read while they are being written."""
    entries = (*LINE_FORMATS.entries, *JSON_LINE_FORMATS.entries)
    return sorted({"jsonl", *(entry.name for entry in entries)})


def check_format_name(name: str | None) -> None:
    """Raise `InputError` for a name that is not a format's. None asks for detection."""
    if name is not None and name not in format_names():
        raise InputError(f"{name}: no such format. Choose one of: {', '.join(format_names())}.")
