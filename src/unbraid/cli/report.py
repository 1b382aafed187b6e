"""`unbraid report`: who is waiting, what keeps being asked, and who helps."""

import click

from unbraid.cli.output import check_output, format_option, opened, output_option, print_summary
from unbraid.cli.period import likeness_options, period_options
from unbraid.cli.results import Input, input_options
from unbraid.insights.report import make_report
from unbraid.insights.report.repeats import Likeness
from unbraid.result import links_of
from unbraid.writers.display import counted
from unbraid.writers.report import FORMATS, write
from unbraid.writers.report.wording import emptiness


@click.command("report")
@period_options
@output_option
@format_option(FORMATS)
@likeness_options
@input_options
def command(
    given: Input,
    since: str | None,
    until: str | None,
    output: str | None,
    to: str | None,
    embeddings: str | None,
    similarity: float | None,
) -> None:
    """Report who is waiting, what keeps being asked, and who helps.

    LOG is an export, saved JSONL results, or - for stdin. For last week's page, add --since 7d
    -o report.html. Without -o, a terminal gets Markdown and a pipe gets the page.
    """
    to = check_output(
        output, to, FORMATS, inputs=given.logs, on_terminal="markdown", in_pipe="html"
    )
    likeness = Likeness(embeddings, similarity)
    result, summary = given.load()
    report = make_report(links_of(result), since=since, until=until, likeness=likeness)
    with opened(output) as file:
        write(report, file, to=to)
    found = (
        f"{counted(report.health.total.now.requests, 'request')}, {len(report.waiting):,} waiting"
    )
    print_summary(f"{summary}\n{emptiness(report) or found}")
