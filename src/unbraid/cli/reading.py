"""The options that say how to read a log, shared by every command that reads one."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import click

from unbraid.cli.help import Section
from unbraid.core.files import StrPath
from unbraid.core.log import Log
from unbraid.core.process import cores
from unbraid.core.progress import Progress, silent
from unbraid.readers import read
from unbraid.readers.choice import ChannelChoice
from unbraid.readers.formats.registry import format_names

MOST_WORKERS = 4
"""One process joins, links and writes for all, so more than this gain little for their memory."""

_COLUMNS = {
    "speaker": "Who wrote the message",
    "text": "What they wrote",
    "time": "When",
    "id": "The message's id",
    "channel": "The channel",
    "reply_to": "The id of the message replied to",
    "export_thread": "The id of the marked thread's root",
}

corrections_option: Callable[[Callable[..., Any]], Any] = Section.CHAT.option(
    "--corrections",
    metavar="FILE",
    help="Corrected parents, topics, requests and answers, as the page saves them.",
)

_OPTIONS = [
    Section.READING.option(
        "--from",
        "from_format",
        type=click.Choice(format_names(), case_sensitive=False),
        metavar="FORMAT",
        help=f"The input's format, if it is not detected: {', '.join(format_names())}.",
    ),
    Section.CHAT.option(
        "--channel",
        multiple=True,
        metavar="PATTERN",
        help="Read only this channel, category or forum; * and ? are wildcards. Repeatable.",
    ),
    Section.CHAT.option(
        "--exclude-channel",
        multiple=True,
        metavar="PATTERN",
        help="Leave out this channel, category or forum. Repeatable.",
    ),
    Section.READING.option(
        "--date-order",
        type=click.Choice(["dmy", "mdy", "ymd"], case_sensitive=False),
        help="How to read dates such as 03/04/25, if the file does not settle it.",
    ),
    Section.READING.option(
        "--encoding",
        metavar="NAME",
        help="The text's encoding, such as utf-8 or cp1252.  [default: guessed from its start]",
    ),
    corrections_option,
    *(
        Section.COLUMNS.option(
            f"--{field.removeprefix('export_').replace('_', '-')}-column",
            f"{field}_column",
            metavar="NAME",
            help=f"{meaning}.",
        )
        for field, meaning in _COLUMNS.items()
    ),
]


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options to a command, which gets them as `reading`: keywords for `read`."""

    @functools.wraps(command)
    def with_reading(*args: Any, **options: Any) -> Any:
        columns = {field: options.pop(f"{field}_column") for field in _COLUMNS}
        choice = ChannelChoice(options.pop("channel"), options.pop("exclude_channel"))
        reading = {
            "format": options.pop("from_format"),
            "channel": choice or None,
            "date_order": options.pop("date_order"),
            "columns": {field: name for field, name in columns.items() if name} or None,
            "encoding": options.pop("encoding"),
            "corrections": options.pop("corrections"),
        }
        return command(*args, reading=reading, **options)

    for option in reversed(_OPTIONS):
        option(with_reading)
    return with_reading


def read_logs(
    paths: Sequence[StrPath], reading: dict[str, Any], progress: Progress = silent
) -> Log:
    """Read the files and folders named on the command line as one log."""
    return read(list(paths), workers=usual_workers(), progress=progress, **reading)


def usual_workers() -> int:
    """Return how many processes share the work, unless the user says."""
    return min(cores(), MOST_WORKERS)


def describe(log: Log) -> str:
    """Say what was read, for the summary line. Reactions count as messages."""
    return (
        f"{log.format}, {_count(len(log) - log.system_lines, 'message')}, "
        f"{_count(log.system_lines, 'system line')}, "
        f"{_count(log.not_understood, 'line')} not understood"
    )


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
