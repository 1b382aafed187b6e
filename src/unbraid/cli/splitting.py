"""The options that choose a model and a decoder, shared by the commands that split a log."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import click

from unbraid.cli.console import progress_bar
from unbraid.cli.help import Section
from unbraid.decoders import DECODERS
from unbraid.linking.settings import LinkSettings
from unbraid.model import ENSEMBLES, Model, load, settings_of


@dataclass(frozen=True)
class Splitting:
    """What the user asked for with the options of `splitting_options`."""

    models: tuple[str, ...] = ()
    ensemble: str | None = None
    decoder: str | None = None
    counts: str | None = None
    ignore_replies: bool = False
    device: str = "auto"

    @property
    def chosen(self) -> bool:
        """Whether any of the options was given."""
        return self != Splitting()

    def load(self) -> Model:
        """Load the model, or the ensemble of several."""
        with progress_bar("Loading the model"):
            return load(self.models or "default", ensemble=self.ensemble, device=self.device)

    def settings(self, candidates: int = 0) -> LinkSettings:
        """Load the model, and check the other options against it."""
        return settings_of(
            self.load(),
            self.decoder,
            self.counts,
            candidates=candidates,
            ignore_replies=self.ignore_replies,
        )


candidates_option: Callable[[Callable[..., Any]], Any] = click.option(
    "--candidates",
    type=click.IntRange(min=0),
    default=0,
    metavar="K",
    help="Give each record its K likeliest parents.",
)

_OPTIONS = (
    Section.MODEL.option(
        "--model",
        "models",
        multiple=True,
        metavar="NAME|FOLDER",
        help="A name from `unbraid models`, or a trained folder. Repeat it for an ensemble.",
    ),
    Section.MODEL.option(
        "--ensemble",
        type=click.Choice(ENSEMBLES),
        metavar="NAME",
        help=f"How several models are combined: {', '.join(ENSEMBLES)}.  [default: prob]",
    ),
    Section.MODEL.option(
        "--decoder",
        type=click.Choice(DECODERS),
        metavar="NAME",
        help=f"How scores become links: {', '.join(DECODERS)}. The last works in eval only.  "
        "[default: the model's]",
    ),
    Section.MODEL.option(
        "--counts",
        metavar="rule|FOLDER",
        help="Where the matching decoder gets its reply counts.  [default: rule]",
    ),
    Section.MODEL.option(
        "--device",
        default="auto",
        metavar="NAME",
        help="Where the papers' models run: cpu, cuda, cuda:N or mps.  [default: cuda if there]",
    ),
    Section.MODEL.option(
        "--ignore-replies",
        is_flag=True,
        help="Hide the replies and threads that the export marks from the model.",
    ),
)


def splitting_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the model and decoder options to a command, which gets them as `splitting`."""

    @functools.wraps(command)
    def gathered(**arguments: Any) -> None:
        own = {name: arguments.pop(name) for name in Splitting.__dataclass_fields__}
        command(splitting=Splitting(**own), **arguments)

    decorated: Callable[..., None] = gathered
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated
