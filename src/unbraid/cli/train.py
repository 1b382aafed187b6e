"""`unbraid train`: fit a recipe to labelled logs."""

import importlib
import json
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

import click

from unbraid.cli.console import note, progress_bar
from unbraid.cli.help import Command
from unbraid.cli.reading import corrections_option
from unbraid.core.errors import require
from unbraid.core.files import output_path
from unbraid.core.labels import Labels
from unbraid.papers.training.recipe import read_recipe, recipe_summaries
from unbraid.readers.labels import read_labels
from unbraid.readers.logs import read

_SEVERAL = ("--data", "--dev", "--unlabelled")


class _Command(Command):
    """Reads `--data A B` as `--data A --data B`, so that a shell pattern can follow the flag."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelled_out: list[str] = []
        flag = ""
        for argument in args:
            if argument.startswith("-"):
                flag = argument.partition("=")[0]
            elif flag in _SEVERAL and spelled_out[-1] != flag:
                spelled_out.append(flag)
            spelled_out.append(argument)
        return super().parse_args(ctx, spelled_out)


@click.command("train", cls=_Command)
@click.argument("recipe", required=False)
@click.option("--data", multiple=True, metavar="PATH...", help="Labelled logs to learn from.")
@click.option(
    "--unlabelled",
    multiple=True,
    metavar="PATH...",
    help="More chat for the recipe default, which its teachers label.",
)
@corrections_option
@click.option("--dev", multiple=True, metavar="PATH...", help="Labelled logs to choose weights on.")
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Where the model goes.",
)
@click.option(
    "--init",
    multiple=True,
    metavar="MODEL",
    help="Start from this model's weights. model-average takes several.",
)
@click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    metavar="N",
    help="The random seed.  [default: 0]",
)
@click.option(
    "--device",
    metavar="NAME",
    help="cpu, cuda, cuda:N or mps.  [default: cuda if there; cpu for the recipe default]",
)
@click.option("--set", "changes", multiple=True, metavar="KEY=VALUE", help="Change a setting.")
@click.option("--list", "listing", is_flag=True, help="List the recipes.")
@click.option("--show", is_flag=True, help="Print the recipe's settings as TOML.")
def command(
    recipe: str | None,
    data: tuple[str, ...],
    unlabelled: tuple[str, ...],
    corrections: str | None,
    dev: tuple[str, ...],
    output: Path | None,
    init: tuple[str, ...],
    seed: int,
    device: str | None,
    changes: tuple[str, ...],
    listing: bool,
    show: bool,
) -> None:
    """Train a model on labelled logs.

    RECIPE is a name from --list, or a TOML file of settings. Labels are a folder of annotation
    files, a table with a gold_parent or gold_thread column, or any log with --corrections.
    The recipe default also learns from an export's marked replies.
    """
    if listing:
        recipes = {"default": "The default model, for your own chat"} | recipe_summaries()
        for name, summary in recipes.items():
            click.echo(f"{name:<{max(map(len, recipes))}}  {summary}")
        return
    if recipe is None:
        raise click.UsageError("Name a recipe first. `unbraid train --list` shows them.")
    overrides = _overrides(changes)
    if recipe == "default":
        if len(init) > 1:
            raise click.UsageError("The recipe default starts from one --init at most.")
        chosen, settings = None, _trainer(papers=False).settings(overrides, fine_tuning=bool(init))
    elif unlabelled:
        raise click.UsageError("Only the recipe default learns from --unlabelled. Leave it out.")
    else:
        chosen = read_recipe(recipe, overrides | ({"device": device} if device else {}))
        chosen = chosen.with_corpus_vectors(data)
        settings = chosen.settings()
    if show:
        _show(settings)
        return
    if output is None or (chosen is None and not data):
        raise click.UsageError("Give the labelled logs with --data, and a folder with -o.")

    output = output_path(output)
    with progress_bar() as progress:
        train = _trainer(papers=chosen is not None).train
        labelled = read_labels(data, marks=not chosen, corrections=corrections, progress=progress)
        logs = labelled, read_labels(dev, marks=not chosen, progress=progress)
        options = {"seed": seed, "progress": progress, "report": note}
        if chosen:
            train(chosen, *logs, output, init=init, **options)
        else:
            start = init[0] if init else None
            channels = (channel for path in unlabelled for channel in read(path).channels)
            options["unlabelled"] = [Labels(c.name, {}, None, list(c.messages)) for c in channels]
            train(*logs, output, init=start, overrides=overrides, device=_device(device), **options)


def _trainer(*, papers: bool) -> ModuleType:
    require("torch", extra="train", purpose="Training")
    if papers:
        require("accelerate", extra="train", purpose="Training")
    family = "papers" if papers else "scorers.default"
    return importlib.import_module(f"unbraid.{family}.training.trainer")


def _device(name: str | None) -> str:
    """Return the device for the recipe `default`, whose network is small enough for a CPU."""
    from unbraid.scorers.devices import choose_device

    return "cpu" if name in (None, "auto") else str(choose_device(str(name)))


def _overrides(changes: tuple[str, ...]) -> dict[str, str]:
    parts = [change.partition("=") for change in changes]
    for key, equals, _ in parts:
        if not equals:
            raise click.UsageError(f"--set {key}: give a value, as in --set epochs=3.")
    return {key.strip(): value.strip() for key, _, value in parts}


def _show(settings: Mapping[str, Any]) -> None:
    for key, value in settings.items():
        click.echo(f"{key} = {json.dumps(value, ensure_ascii=False)}")
