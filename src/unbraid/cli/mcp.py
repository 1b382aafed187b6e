"""`unbraid mcp`: give an assistant read-only tools over a chat."""

from functools import lru_cache
from pathlib import Path

import click

from unbraid.cli.console import note
from unbraid.cli.help import Command
from unbraid.cli.results import Input, input_options
from unbraid.core.errors import require
from unbraid.readers.choice import ChannelChoice


@click.command("mcp", cls=Command)
@input_options
def command(given: Input) -> None:
    """Give an assistant read-only tools over a chat, by MCP on stdin and stdout.

    LOG is an archive, saved results or an export. Each call sees its latest state.
    """
    if "-" in given.logs:
        raise click.UsageError("The assistant's calls come on stdin. Name the chat's file.")
    require("mcp", extra="mcp", purpose="unbraid mcp")
    from unbraid.archive.search import ArchiveSearch
    from unbraid.assistant.answers import Answers
    from unbraid.assistant.sources import ArchiveSource, ResultSource
    from unbraid.assistant.tools import server_for

    path = given.unaltered_archive
    index = path and ArchiveSearch(path)

    @lru_cache(1)
    def answers_at(state: object) -> Answers:
        if path and index:
            return Answers(ArchiveSource(path, ChannelChoice.of(given.reading["channel"]), index))
        result, summary = given.load()
        note(summary)
        return Answers(ResultSource(result))

    # A source that cannot be read is reported now, and not by the first call.
    answers_at(_state_of(given.logs))
    server_for(lambda: answers_at(_state_of(given.logs))).run()


def _state_of(logs: tuple[str, ...]) -> tuple[object, ...]:
    """Return the size and time of each file, and of the log in which an archive's changes wait."""
    paths = (
        each for log in logs for each in (Path(log), Path(f"{log}-wal"), *Path(log).rglob("*"))
    )
    found = (path.stat() for path in paths if path.is_file())
    return tuple((each.st_size, each.st_mtime_ns) for each in found if each.st_size)
