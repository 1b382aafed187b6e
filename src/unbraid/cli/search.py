"""`unbraid search`: find topics by their words and by what those mean."""

from typing import Any

import click

from unbraid.archive.search import ArchiveSearch
from unbraid.cli.console import progress_bar
from unbraid.cli.help import Command
from unbraid.cli.output import check_output, format_option, opened, output_option, print_summary
from unbraid.cli.period import period_options
from unbraid.cli.results import Input, input_options
from unbraid.readers.choice import ChannelChoice
from unbraid.writers.display import counted
from unbraid.writers.hits import FORMATS, write


@click.command("search", cls=Command)
@click.argument("words")
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    default=10,
    show_default=True,
    metavar="N",
    help="The most topics to show.",
)
@click.option("--answered", is_flag=True, help="Keep only the requests that have an answer.")
@period_options
@output_option
@format_option(FORMATS)
@input_options
def command(
    given: Input,
    words: str,
    limit: int,
    answered: bool,
    since: str | None,
    until: str | None,
    output: str | None,
    to: str | None,
) -> None:
    """Find topics by their words and by what those mean.

    WORDS is one argument, so quote it; a phrase in double quotes within it must appear as it is.
    LOG is an archive, an export, saved JSONL results, or - for stdin. An archive keeps its index,
    and so answers soonest. A terminal gets a list, and a pipe gets a JSON object for each hit.
    """
    to = check_output(output, to, FORMATS, inputs=given.logs, on_terminal="table")
    wanted: dict[str, Any] = {"limit": limit, "answered": answered, "since": since, "until": until}
    if path := given.unaltered_archive:
        choice = ChannelChoice.of(given.reading["channel"])
        with progress_bar("Searching"):
            hits, summary = ArchiveSearch(path).search(words, choice=choice, **wanted), "archive"
    else:
        result, summary = given.load()
        with progress_bar("Searching"):
            hits = result.search(words, **wanted)
    with opened(output) as file:
        write(hits, file, to=to)
    print_summary(f"{summary}: {counted(len(hits), 'hit')}")
