"""`unbraid chunks`: write a document for each thread."""

import click

from unbraid.cli.output import check_output, opened, output_option, print_summary
from unbraid.cli.results import Input, input_options
from unbraid.insights.chunks import MAX_CHARS, SMALLEST
from unbraid.writers.display import counted
from unbraid.writers.jsonl import write_objects


@click.command("chunks")
@output_option
@click.option(
    "--max-chars",
    type=click.IntRange(min=SMALLEST),
    default=MAX_CHARS,
    show_default=True,
    metavar="N",
    help="The most characters in a document's text.",
)
@input_options
def command(given: Input, output: str | None, max_chars: int) -> None:
    """Write each thread as a document, for search or a language model.

    LOG is an export, saved JSONL results, or - for stdin. Each line of the output is a JSON
    object with text and metadata. A long thread is cut between messages, and each part repeats
    the opening message.
    """
    check_output(output, "jsonl", {"jsonl": ()}, inputs=given.logs, on_terminal="jsonl")
    result, summary = given.load()
    with opened(output) as file:
        count = write_objects(result.chunks(max_chars=max_chars), file)
    print_summary(f"{summary}: {counted(count, 'chunk')}")
