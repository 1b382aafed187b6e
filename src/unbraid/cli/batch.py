"""`unbraid batch`: split a whole archive on a Dask cluster."""

import sys
from pathlib import Path
from typing import Any

import click

from unbraid.batch.job import PART_SIZE, Settings
from unbraid.batch.run import run_batch
from unbraid.cli.console import note, progress_bar
from unbraid.cli.help import Command
from unbraid.cli.reading import reading_options
from unbraid.cli.splitting import Splitting, candidates_option, splitting_options
from unbraid.scorers.fingerprint import folder_of
from unbraid.writers.display import counted


@click.command("batch", cls=Command)
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option("-o", "--output", required=True, metavar="FOLDER", help="The folder for the parts.")
@click.option(
    "--to",
    type=click.Choice(["jsonl", "parquet"], case_sensitive=False),
    default="jsonl",
    show_default=True,
    help="The format of the parts.",
)
@click.option(
    "--workers",
    type=click.IntRange(min=1),
    metavar="N",
    help="Start a local cluster of N one-thread workers.  [default: one for each core]",
)
@click.option("--scheduler", metavar="ADDRESS", help="Join this cluster, as in tcp://HOST:8786.")
@click.option(
    "--part-size",
    type=click.IntRange(min=1),
    default=PART_SIZE,
    show_default=True,
    metavar="N",
    help="The most messages in a part. A longer channel is cut.",
)
@candidates_option
@splitting_options
@reading_options
def command(
    inputs: tuple[str, ...],
    output: str,
    to: str,
    workers: int | None,
    scheduler: str | None,
    part_size: int,
    candidates: int,
    splitting: Splitting,
    reading: dict[str, Any],
) -> None:
    """Split many logs, or a huge one, on a Dask cluster.

    INPUT is a file, a zip, or a folder that is searched at any depth. FOLDER gets parts that
    read as one table, and _manifest.json. Run it again to do only what is missing or has changed.
    """
    if workers and scheduler:
        raise click.UsageError("Give --workers or --scheduler, not both.")
    if "-" in inputs:
        raise click.UsageError("Workers cannot read stdin. Save it to a file, or use split.")
    corrections = reading.pop("corrections")
    if choice := reading["channel"]:
        # The manifest keeps these options as JSON.
        reading |= {"channel": choice.wanted or None, "exclude_channel": choice.excluded}
    settings = Settings(
        tuple(map(_for_workers, splitting.models or ["default"])),
        splitting.ensemble,
        splitting.decoder,
        splitting.counts and _for_workers(splitting.counts),
        candidates,
        splitting.ignore_replies,
        to,
        part_size,
        splitting.device,
        corrections and str(Path(corrections).absolute()),
    )
    with progress_bar() as progress:
        outcome = run_batch(
            inputs,
            output,
            settings,
            reading,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    counts = outcome.counts
    if counts["parts"]:
        note(
            f"{counted(counts['files'], 'file')}, {counted(counts['records'], 'record')}, "
            f"{counted(counts['not_understood'], 'line')} not understood: "
            f"{counted(counts['parts'], 'part')} in {output}, {outcome.written:,} written and "
            f"{counts['parts'] - outcome.written:,} already finished"
        )
    for error in outcome.errors:
        note(f"error: {error}")
    if outcome.errors:
        sys.exit(1)


def _for_workers(model: str) -> str:
    """Name a model so that a worker finds it from any working folder."""
    folder = None if model in ("default", "rule") else folder_of(model)
    return str(folder.absolute()) if folder else model
