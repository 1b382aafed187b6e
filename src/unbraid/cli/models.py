"""`unbraid models`: list the models that need no training."""

import click

from unbraid.cli.console import note
from unbraid.cli.help import Command
from unbraid.scorers.loading import BUILT_IN, BUNDLED


@click.command("models", cls=Command)
def command() -> None:
    """List the built-in models."""
    for name, description in BUILT_IN.items():
        click.echo(f"{name:<14}{description}")
    note(f"The default model's card is {BUNDLED / 'README.md'}")
    note("--model also takes a folder made by `unbraid train`.")
