"""`unbraid data`: get the public corpora that models are trained and scored on."""

import click

from unbraid.cli.console import note, progress_bar
from unbraid.cli.help import Command
from unbraid.evaluation.download import CORPORA, download


@click.group("data")
def command() -> None:
    """Download a labelled corpus."""


@command.command("download", cls=Command)
@click.argument("name", type=click.Choice(list(CORPORA)), metavar="NAME")
@click.option(
    "--cache",
    metavar="FOLDER",
    help="Where corpora are kept.  [default: $UNBRAID_CACHE, else unbraid in your cache folder]",
)
@click.option("--url", metavar="URL", help="Fetch the archive from a mirror.")
def download_command(name: str, cache: str | None, url: str | None) -> None:
    """Fetch a corpus, check it, and print the path of its folder.

    NAME is ubuntu-irc. A copy that is already in the cache is checked, and not fetched again.
    """
    with progress_bar() as progress:
        folder = download(CORPORA[name], cache=cache, url=url, progress=progress)
    click.echo(folder)
    note(CORPORA[name].credit)
