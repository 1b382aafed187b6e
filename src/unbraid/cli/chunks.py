"""`unbraid chunks`: write a document for each topic."""

from collections import Counter

import click

from unbraid.cli.help import Command
from unbraid.cli.output import (
    by_option,
    check_output,
    format_option,
    opened,
    output_option,
    print_summary,
)
from unbraid.cli.results import Input, input_options
from unbraid.core.links import By
from unbraid.insights.arguments import MAX_CHARS
from unbraid.insights.chunks import SMALLEST, Chunk, check_sizes
from unbraid.insights.chunks.changes import changes, read_written
from unbraid.result import links_of
from unbraid.writers.chunks import FORMATS, format_for, write
from unbraid.writers.display import counted


@click.command("chunks", cls=Command)
@output_option
@format_option(FORMATS)
@by_option
@click.option(
    "--max-chars",
    type=click.IntRange(min=SMALLEST),
    default=MAX_CHARS,
    show_default=True,
    metavar="N",
    help="The most characters in a document's text.",
)
@click.option(
    "--min-chars",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Drop the topics that are shorter than this.",
)
@click.option("--merge-short", is_flag=True, help="Join those topics with each other instead.")
@click.option("--flat", is_flag=True, help="Make every metadata value a scalar that is not null.")
@click.option(
    "--changed-since",
    metavar="OLD.jsonl",
    help="Write only what is new or changed since these chunks, and the ids that are gone.",
)
@input_options
def command(
    given: Input,
    output: str | None,
    to: str | None,
    by: By,
    max_chars: int,
    min_chars: int,
    merge_short: bool,
    flat: bool,
    changed_since: str | None,
) -> None:
    """Write each topic as a document, for search or a language model.

    LOG is an export, an archive, saved results, or - for stdin. Each line of the output is a
    JSON object with an id, text and metadata.
    """
    inputs = [*given.logs, *filter(None, [changed_since])]
    to = to or (format_for(output) if output else "jsonl")
    to = check_output(output, to, FORMATS, inputs=inputs, on_terminal="jsonl")
    check_sizes(max_chars, min_chars, merge_short=merge_short)
    before = read_written(changed_since) if changed_since else None
    result, summary = given.load()
    counts: Counter[str] = Counter()

    def count(chunk: Chunk) -> Chunk:
        counts["gone" if "deleted" in chunk else "written"] += 1
        return chunk

    with opened(output) as file:
        chunks = result.chunks(
            max_chars=max_chars, by=by, min_chars=min_chars, merge_short=merge_short, flat=flat
        )
        if before is not None:
            chunks = changes(chunks, before, links_of(result))
        write(map(count, chunks), file, to=to, deletions=before is not None)
    more = "" if before is None else f" new or changed, {counts['gone']:,} gone"
    print_summary(f"{summary}: {counted(counts['written'], 'chunk')}{more}")
