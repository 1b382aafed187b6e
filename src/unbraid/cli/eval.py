"""`unbraid eval`: score a model, or saved predictions, against labels."""

import json
from typing import Any

import click

from unbraid.cli.console import note, progress_bar
from unbraid.cli.reading import reading_options
from unbraid.cli.splitting import Splitting, splitting_options
from unbraid.evaluation.evaluate import METRICS, figures, predict, tallies
from unbraid.evaluation.wrong_links import wrong_links
from unbraid.metrics.aggregate import Figures, intervals, pooled
from unbraid.readers.labels import read_labels

_ENOUGH_LOGS = 8
_MARKED_REPLIES_NOTE = (
    "Scored against the export's marked replies, hidden from the model. They are a hard, biased "
    "sample: people mark a reply mostly when it would not be clear otherwise, and nobody marks "
    "the message that opens a thread. Read the figures as a floor."
)


@click.command("eval")
@click.argument("gold", nargs=-1, required=True)
@click.option("--pred", metavar="FILE", help="Saved predictions: JSONL, graph or clusters.")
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
    as_json: bool,
    with_intervals: bool,
    errors: bool,
    splitting: Splitting,
    reading: dict[str, Any],
) -> None:
    """Score a model against labels, or against an export's own marked replies.

    GOLD is a folder of annotation files, a table with a gold_parent or gold_thread column, a
    graph or clusters file, or any export that marks replies.
    """
    if pred and splitting.models:
        raise click.UsageError("Give --pred or --model, not both.")
    if errors and as_json:
        raise click.UsageError("Give --errors or --json, not both.")
    with progress_bar() as progress:
        labelled = read_labels(gold, marks=True, progress=progress, **reading)
        source = pred or splitting.load()
        predictions = predict(labelled, source, splitting.decoder, splitting.counts, progress)
    if errors:
        for labels, prediction in zip(labelled, predictions, strict=True):
            for wrong_link in wrong_links(labels, prediction):
                click.echo(f"{wrong_link}\n")
    counted = tallies(labelled, predictions)
    wanted = with_intervals or not as_json
    bounds = intervals(counted, figures) if wanted and len(counted) > 1 else {}
    (_print_json if as_json else _print_table)(figures(pooled(counted)), bounds)
    count = sum(len(labels.threads) for labels in labelled)
    note(f"{count:,} labelled messages in {len(labelled):,} log{'s' * (len(labelled) != 1)}")
    if any(labels.from_marks for labels in labelled):
        note(_MARKED_REPLIES_NOTE)
    if bounds:
        rough = "; with so few, they are too narrow" * (len(counted) < _ENOUGH_LOGS)
        note(f"The 95% intervals come from resampling the logs{rough}.")
    elif with_intervals:
        note("Intervals come from resampling logs, so one log gives none.")


def _print_json(scores: Figures, bounds: dict[str, tuple[float, float]]) -> None:
    for name, (low, high) in bounds.items():
        scores |= {f"{name}_low": low, f"{name}_high": high}
    click.echo(json.dumps({name: round(value, 4) for name, value in scores.items()}))


def _print_table(scores: Figures, bounds: dict[str, tuple[float, float]]) -> None:
    for name, value in scores.items():
        interval = "  ({:.1f} to {:.1f})".format(*bounds[name]) if name in bounds else ""
        click.echo(f"{METRICS[name]:<23}{value:6.2f}{interval}")
