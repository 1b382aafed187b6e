"""`unbraid label`: have a language model label a log."""

import sys
from contextlib import closing
from pathlib import Path

import click

from unbraid.cli.console import note, progress_bar
from unbraid.cli.endpoint import endpoint_options, note_usage
from unbraid.cli.help import Command
from unbraid.cli.output import check_output
from unbraid.cli.results import Input, input_options
from unbraid.core.errors import OutputError
from unbraid.core.files import locked
from unbraid.labelling.endpoint import Endpoint, EndpointError
from unbraid.labelling.run import Estimate, Labelling, Outcome
from unbraid.labelling.sheets import SHEET_SIZE
from unbraid.result import links_of
from unbraid.writers import FORMATS
from unbraid.writers.display import counted

_AGAIN = "Run the same command again to go on: the labels so far are kept."


@click.command("label", cls=Command)
@endpoint_options(SHEET_SIZE)
@click.option("-o", "--output", metavar="FILE", help="The JSONL file for the labels.")
@click.option("--only-waiting", is_flag=True, help="Label only the topics of open requests.")
@input_options
def command(
    given: Input,
    llm: str | None,
    llm_model: str | None,
    output: str | None,
    only_waiting: bool,
    sheet_size: int,
    timeout: float,
) -> None:
    """Have a language model label parents, topics, requests and answers.

    The chat is sent to the endpoint that --llm names. FILE serves as --corrections, as training
    data and as gold for eval. A stopped run goes on where it was.
    """
    if llm and not (llm_model and output and output != "-"):
        raise click.UsageError("With --llm, name the model with --llm-model and a file with -o.")
    if given.min_confidence is not None:
        raise click.UsageError("Labels need the whole log. Leave out --min-confidence.")
    context = click.get_current_context()
    if output:
        inputs = [*given.logs, *filter(None, [given.reading["corrections"]])]
        check_output(output, "jsonl", FORMATS, inputs=inputs, on_terminal="jsonl")
        if Path(output).is_dir() or not output.lower().endswith(FORMATS["jsonl"]):
            raise OutputError(f"{output}: labels are JSONL. Name a file that ends in .jsonl.")
    endpoint = None
    if llm and llm_model and output:
        endpoint = context.with_resource(closing(Endpoint(llm, llm_model, timeout=timeout)))
        context.with_resource(locked(output))
    result, summary = given.load()
    labelling = Labelling(
        links_of(result),
        Path(output) if output else None,
        llm_model or "",
        only_waiting=only_waiting,
        sheet_size=sheet_size,
    )
    note(f"{summary}\n{_describe(labelling.estimate(), endpoint.url if endpoint else None)}")
    if endpoint is None:
        raise click.UsageError("Nothing was sent. To label the log, add --llm, --llm-model and -o.")
    try:
        with progress_bar() as progress:
            outcome = labelling.run(endpoint, progress)
    except EndpointError as error:
        raise EndpointError(
            f"{error} {_AGAIN}" if labelling.estimate().labelled else error
        ) from error
    _report(outcome, endpoint, str(output))


def _describe(estimate: Estimate, url: str | None) -> str:
    earlier = f", {estimate.labelled:,} of them done by an earlier run" * bool(estimate.labelled)
    work = f"{counted(estimate.messages, 'message')} to label{earlier}"
    if not estimate.requests:
        return f"{work}: nothing to send"
    return (
        f"{work}: about {estimate.tokens_sent:,} tokens to send{f' to {url}' * bool(url)} in "
        f"{counted(estimate.requests, 'request')} of up to {estimate.longest_request:,}, "
        f"and {estimate.tokens_received:,} to receive"
    )


def _report(outcome: Outcome, endpoint: Endpoint, output: str) -> None:
    note(f"{output}: {counted(outcome.labelled, 'message')} labelled by {endpoint.model}")
    note_usage(endpoint.tokens_sent, endpoint.tokens_received)
    if outcome.overruled:
        note(
            f"warning: {counted(outcome.overruled, 'field')} went against the export's marks or "
            "the guide, as an answer to one's own request does, and could not be kept."
        )
    if outcome.missing:
        note(
            f"error: {counted(outcome.missing, 'message')} got no sound label line, and stand in "
            f"{output} as context. Run the same command again to ask for only those."
        )
        sys.exit(1)
