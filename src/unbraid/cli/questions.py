"""`unbraid questions`: list the questions in a log, and what became of them."""

import click

from unbraid.cli.output import check_output, format_option, opened, output_option, print_summary
from unbraid.cli.period import period_options
from unbraid.cli.results import Input, input_options
from unbraid.insights.period import questions_between
from unbraid.result import links_of
from unbraid.writers.question_summary import QuestionSummary
from unbraid.writers.questions import FORMATS, write


@click.command("questions")
@click.option(
    "--unanswered",
    is_flag=True,
    help="Keep only the open ones: not answered, and not settled by their asker.",
)
@period_options
@output_option
@format_option(FORMATS)
@input_options
def command(
    given: Input,
    unanswered: bool,
    since: str | None,
    until: str | None,
    output: str | None,
    to: str | None,
) -> None:
    """List the requests for help, with their answers.

    LOG is an export, saved JSONL results, or - for stdin. A terminal gets a table, and a pipe
    gets a JSON object for each question.
    """
    to = check_output(output, to, FORMATS, inputs=given.logs, on_terminal="table")
    result, summary = given.load()
    question_summary = QuestionSummary()
    questions = map(question_summary.count, questions_between(links_of(result), since, until))
    with opened(output) as file:
        write((each for each in questions if each.is_open or not unanswered), file, to=to)
    print_summary(f"{summary}\n{question_summary}")
