"""`unbraid split`: separate a log into threads."""

import sys

import click

from unbraid.cli.help import Command
from unbraid.cli.output import (
    by_option,
    check_output,
    format_option,
    opened,
    output_option,
    print_summary,
    write_result,
)
from unbraid.cli.results import Input, input_options
from unbraid.cli.splitting import candidates_option
from unbraid.core.conversations import count_conversations
from unbraid.core.links import By
from unbraid.result import links_of
from unbraid.writers import FORMATS, jsonl
from unbraid.writers.display import REVIEW_CHOICES, counted


@click.command("split", cls=Command)
@output_option
@format_option(FORMATS)
@by_option
@candidates_option
@input_options
def command(given: Input, output: str | None, to: str | None, by: By, candidates: int) -> None:
    """Separate a chat into its conversations, to read or to process.

    LOG is an export (a file, a folder or a zip), an archive, saved results, or - for stdin. A
    terminal gets coloured topics, and a pipe gets a JSON record for each message. For a page to
    read, add -o topics.html.
    """
    to = check_output(output, to, FORMATS, inputs=given.logs, on_terminal="threads")
    # A terminal's records would be mixed up with the progress bar.
    if to == "jsonl" and (output or not sys.stdout.isatty()):
        with opened(output, task=None) as file:
            result, summary = given.load(
                candidates=candidates, on_block=lambda block: jsonl.write([block], file)
            )
    else:
        reviewed = REVIEW_CHOICES if to == "html" else 0
        result, summary = given.load(candidates=candidates, optional_candidates=reviewed)
        write_result(result, output, to, by)
    counts = [count_conversations(links) for links in links_of(result)]
    threads, topics = sum(each["thread"] for each in counts), sum(each["topic"] for each in counts)
    more = f", {counted(topics, 'topic')}" if topics != threads else ""
    print_summary(f"{summary}: {counted(threads, 'thread')}{more}")
