"""`unbraid report`: what a period was about, who is waiting, what is asked again, who helps."""

from dataclasses import replace
from typing import TYPE_CHECKING

import click

from unbraid.cli.console import progress_bar
from unbraid.cli.help import Command
from unbraid.cli.language_model import LanguageModel, language_model_options
from unbraid.cli.output import check_output, format_option, opened, output_option, print_summary
from unbraid.cli.period import likeness_options, period_options
from unbraid.cli.results import Input, input_options
from unbraid.insights.report import make_report
from unbraid.insights.report.repeats import Likeness
from unbraid.result import links_of
from unbraid.writers.display import counted
from unbraid.writers.report import FORMATS, write
from unbraid.writers.report.digest import digest_of
from unbraid.writers.report.markup import MARKUPS
from unbraid.writers.report.wording import emptiness

if TYPE_CHECKING:
    from unbraid.writers.webhook import Webhook


@click.command("report", cls=Command)
@period_options
@output_option
@format_option(FORMATS)
@click.option("--post", is_flag=True, help="Also post the digest to the URL in UNBRAID_WEBHOOK.")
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
    post: bool,
    embeddings: str | None,
    similarity: float | None,
) -> None:
    """Report what a period was about, who is waiting, and who helps.

    LOG is an export, an archive, saved results, or - for stdin. For last week's page, add
    --since 7d -o report.html. Without -o, a terminal gets Markdown and a pipe gets the page. The
    formats discord, slack and digest (plain text) fit one chat message.
    """
    webhook, markup = _webhook_for(to) if post else (None, "")
    to = check_output(
        output,
        to,
        FORMATS,
        inputs=given.logs,
        on_terminal=markup or "markdown",
        in_pipe=markup or "html",
    )
    with progress_bar("Loading the model"):
        likeness = Likeness(embeddings, similarity)
    result, summary = given.load()
    if llm:
        result = llm.mended(given, result, since, until)
    with progress_bar("Making the report") as progress:
        likeness = replace(likeness, progress=progress)
        report = make_report(links_of(result), since=since, until=until, likeness=likeness)
    if llm:
        report = llm.summarised(report)
    # It is written first, so that a webhook's failure loses nothing.
    with opened(output) as file:
        write(report, file, to=to)
    found = (
        f"{counted(report.health.total.now.requests, 'request')}, {len(report.waiting):,} waiting"
    )
    print_summary(f"{summary}\n{emptiness(report) or found}")
    if webhook:
        webhook.post(digest_of(report, markup), markup)
        print_summary("The digest was posted.")


def _webhook_for(to: str | None) -> tuple["Webhook", str]:
    """Return the webhook, and the markup to post in: that of `--to`, else its platform's."""
    # Imported here so that a report that is not posted does not wait for httpx.
    from unbraid.writers.webhook import VARIABLE, Webhook

    webhook = Webhook()
    markup = to if to in MARKUPS else webhook.platform or "digest"
    if webhook.platform not in (None, markup):
        platform = str(webhook.platform)
        raise click.UsageError(f"{VARIABLE} is a {platform.title()} webhook. Give --to {platform}.")
    return webhook, str(markup)
