"""`unbraid questions`: list the questions in a log, and what became of them."""

from collections.abc import Iterable

import click

from unbraid.cli.help import Command
from unbraid.cli.language_model import LanguageModel, language_model_options
from unbraid.cli.output import check_output, format_option, opened, output_option, print_summary
from unbraid.cli.period import period_options
from unbraid.cli.results import Input, input_options
from unbraid.insights.timeline import questions_between
from unbraid.requests.figures import Tally
from unbraid.requests.order import surest_first
from unbraid.requests.question import Question
from unbraid.result import links_of
from unbraid.writers.questions import FORMATS, summary_of, write


@click.command("questions", cls=Command)
@click.option(
    "--unanswered",
    is_flag=True,
    help="Keep only the open ones: not answered, and not settled by their asker. A table "
    "shows the surest first.",
)
@period_options
@output_option
@format_option(FORMATS)
@language_model_options
@input_options
def command(
    given: Input,
    llm: LanguageModel | None,
    unanswered: bool,
    since: str | None,
    until: str | None,
    output: str | None,
    to: str | None,
) -> None:
    """List the requests for help, or only those still waiting for an answer.

    LOG is an export, an archive, saved results, or - for stdin. A terminal gets a table, and a
    pipe gets a JSON object for each question.
    """
    to = check_output(output, to, FORMATS, inputs=given.logs, on_terminal="table")
    result, summary = given.load()
    if llm:
        result = llm.mended(given, result, since, until)
    tally = Tally()
    with opened(output, "Finding requests") as file:
        questions = map(tally.add, questions_between(links_of(result), since, until))
        listed: Iterable[Question] = (each for each in questions if each.is_open or not unanswered)
        if unanswered and to == "table":
            listed = surest_first(listed)
        write(listed, file, to=to)
    print_summary(f"{summary}\n{summary_of(tally.figures())}")
