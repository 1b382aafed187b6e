"""`unbraid eval`: score a model, or saved predictions, against labels."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from unbraid.cli.console import note, progress_bar
from unbraid.cli.help import Command
from unbraid.cli.reading import reading_options
from unbraid.cli.splitting import Splitting, splitting_options
from unbraid.core.errors import InputError
from unbraid.core.labels import Labels
from unbraid.evaluation.counting import METRICS, tallies
from unbraid.evaluation.evaluate import Evaluation
from unbraid.evaluation.predictions import Source, predict
from unbraid.evaluation.wrong_links import wrong_links
from unbraid.model import load
from unbraid.readers.labels import read_labels
from unbraid.scorers.folder import CONFIG
from unbraid.scorers.loading import BUILT_IN
from unbraid.writers.display import counted

_ENOUGH_LOGS = 8
_MARKED_REPLIES_NOTE = (
    "Scored against the export's marked replies, hidden from the model. They are a hard, biased "
    "sample: people mark a reply mostly when it would not be clear otherwise, and nobody marks "
    "the message that opens a thread. Read the figures as a floor."
)
_TWO_RUNS_NOTE = (
    "The model saw the export's marks for unmarked accuracy, topics and requests, as it does in "
    "use. They were hidden from it for the other metrics."
)


@click.command("eval", cls=Command)
@click.argument("gold", nargs=-1, required=True)
@click.option(
    "--pred", metavar="FILE", help="Saved predictions: JSONL, CSV, Parquet, graph or clusters."
)
@click.option(
    "--against",
    metavar="MODEL_OR_FILE",
    help="Give each metric's gain over this model or these predictions, with its 95% interval.",
)
@splitting_options
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object of percentages.")
@click.option(
    "--intervals",
    "with_intervals",
    is_flag=True,
    help="With --json, add NAME_low and NAME_high: the 95% intervals that the table shows.",
)
@click.option("--errors", is_flag=True, help="Show each wrong link in its context.")
@reading_options
def command(
    gold: tuple[str, ...],
    pred: str | None,
    against: str | None,
    as_json: bool,
    with_intervals: bool,
    errors: bool,
    splitting: Splitting,
    reading: dict[str, Any],
) -> None:
    """Score a model against labels, or against an export's own marked replies.

    GOLD is a folder of annotation files, tables with gold_ columns such as `unbraid label` writes,
    a graph or clusters file, or any export that marks replies.
    """
    if pred and splitting.models:
        raise click.UsageError("Give --pred or --model, not both.")
    if errors and as_json:
        raise click.UsageError("Give --errors or --json, not both.")
    source, rival = pred or splitting.load(), None if against is None else _rival(against)
    with progress_bar() as progress:
        labelled = read_labels(gold, marks=True, progress=progress, **reading)
        options: dict[str, Any] = {"progress": progress, "ignore_replies": splitting.ignore_replies}
        predictions = predict(labelled, source, splitting.decoder, splitting.counts, **options)
        theirs = None if rival is None else tallies(labelled, predict(labelled, rival, **options))
    if errors:
        for labels, prediction in zip(labelled, predictions, strict=True):
            for wrong_link in wrong_links(labels, prediction):
                click.echo(f"{wrong_link}\n")
    with progress_bar("Comparing"):
        ours = tallies(labelled, predictions)
        evaluation = Evaluation.of(ours, theirs, intervals=with_intervals or not as_json)
    if as_json:
        click.echo(json.dumps({key: round(value, 4) for key, value in evaluation.by_key().items()}))
    else:
        click.echo("\n".join(_table(evaluation)))
    count = sum(len(labels.labelled()) for labels in labelled)
    note(f"{counted(count, 'labelled message')} in {counted(len(labelled), 'log')}")
    if len(splitting.models) > 1:
        note(
            f"Scored one ensemble ({splitting.ensemble or 'prob'}) of "
            f"{' + '.join(splitting.models)}. To compare two models, use --model and --against."
        )
    if any(labels.from_marks for labels in labelled):
        note(_MARKED_REPLIES_NOTE)
    if any(prediction.with_marks for prediction in predictions):
        note(_TWO_RUNS_NOTE)
    if evaluation.bounds or evaluation.gain_bounds:
        note(_how_resampled(labelled, len(ours)))
    if against and not as_json:
        note(f"Gains are in points over {against}. A * marks one whose interval leaves out 0.")


def _rival(name: str) -> Source:
    """Return the model of that name or folder, or else the path of saved predictions."""
    if name.partition(":")[0] in BUILT_IN or Path(name, CONFIG).is_file():
        return load(name)
    if not Path(name).exists():
        raise InputError(
            f"{name}: no such model or file. Give --against saved predictions, a folder made by "
            f"`unbraid train`, or one of: {', '.join(BUILT_IN)}."
        )
    return name


def _how_resampled(labelled: Sequence[Labels], units: int) -> str:
    if len(labelled) == 1:
        return (
            f"The 95% intervals come from resampling {units} stretches of the log, so they say "
            "nothing of other chat."
        )
    rough = "; with so few, they are too narrow" * (units < _ENOUGH_LOGS)
    return f"The 95% intervals come from resampling the logs{rough}."


def _table(evaluation: Evaluation) -> Iterator[str]:
    for name, value in evaluation.scores.items():
        line = f"{METRICS[name]:<23}{value:6.2f}"
        if bounds := evaluation.bounds.get(name):
            line += "  ({:.1f} to {:.1f})".format(*bounds)
        if name in evaluation.gains:
            line = f"{line:<48}gain {evaluation.gains[name]:+6.2f}"
        if bounds := evaluation.gain_bounds.get(name):
            line += "  ({:+.1f} to {:+.1f})".format(*bounds) + " *" * (bounds[0] * bounds[1] > 0)
        yield line
