"""`unbraid faq`: each answered question once, with its best answer."""

from dataclasses import replace

import click

from unbraid.cli.console import progress_bar
from unbraid.cli.help import Command
from unbraid.cli.language_model import LanguageModel, language_model_options
from unbraid.cli.output import check_output, format_option, opened, output_option, print_summary
from unbraid.cli.period import likeness_options, period_options
from unbraid.cli.results import Input, input_options
from unbraid.core.progress import silent
from unbraid.insights.report.faq import make_faq
from unbraid.insights.report.repeats import Likeness
from unbraid.result import links_of
from unbraid.writers.display import counted
from unbraid.writers.faq import FORMATS, write


@click.command("faq", cls=Command)
@period_options
@output_option
@format_option(FORMATS)
@click.option(
    "--min-asked",
    type=click.IntRange(min=1),
    default=1,
    metavar="N",
    help="Keep only what was asked at least this many times.",
)
@likeness_options
@language_model_options
@input_options
def command(
    given: Input,
    llm: LanguageModel | None,
    since: str | None,
    until: str | None,
    output: str | None,
    to: str | None,
    min_asked: int,
    embeddings: str | None,
    similarity: float | None,
) -> None:
    """Write each answered question once, with its best answer.

    LOG is an export, an archive, saved results, or - for stdin. Those most worth pinning come
    first. A terminal gets Markdown, and a pipe gets a JSON object for each entry.
    """
    to = check_output(output, to, FORMATS, inputs=given.logs, on_terminal="markdown")
    with progress_bar("Loading the model"):
        likeness = Likeness(embeddings, similarity)
    result, summary = given.load()
    if llm:
        result = llm.mended(given, result, since, until)
    # A language model draws its own bar.
    with progress_bar("Grouping requests") as progress:
        entries = make_faq(
            links_of(result),
            since=since,
            until=until,
            likeness=replace(likeness, progress=silent if llm else progress),
            min_asked=min_asked,
            writer=llm.faq_entries if llm else None,
        )
    with opened(output) as file:
        write(entries, file, to=to)
    confirmed = sum(entry["confirmed"] for entry in entries)
    print_summary(
        f"{summary}: {counted(len(entries), 'entry', 'entries')}, {confirmed:,} confirmed"
    )
