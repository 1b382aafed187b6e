"""`unbraid add`: keep exports in an archive."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from unbraid.archive.database import open_database
from unbraid.archive.loading import load_log
from unbraid.archive.store import Archive
from unbraid.cli.console import note, progress_bar
from unbraid.cli.help import Command
from unbraid.cli.reading import describe, read_logs, reading_options
from unbraid.cli.splitting import Splitting, splitting_options
from unbraid.core.process import collect_seldom
from unbraid.insights.words.sentences import ENCODED_FOR_AN_FAQ
from unbraid.linking.settings import LinkSettings
from unbraid.model import live_settings
from unbraid.writers.display import counted


@click.command("add", cls=Command)
@click.argument("archive", type=click.Path(dir_okay=False, path_type=Path))
@click.argument("exports", nargs=-1, metavar="EXPORT...")
@splitting_options
@reading_options
def command(
    archive: Path, exports: tuple[str, ...], splitting: Splitting, reading: dict[str, Any]
) -> None:
    """Keep exports in an archive, each message once.

    ARCHIVE is one SQLite file, which is made if it is not there. Every command takes it in place
    of an export, and serve takes it as --db. Exports may overlap, and come in any order.
    """
    if not (exports or reading["corrections"]):
        raise click.UsageError(f"Name an export to add to {archive}, or give --corrections.")
    settings = archive_settings(splitting)
    collect_seldom()
    # Corrections without an export are about the archive's own messages.
    add_exports(archive, exports or [str(archive)], reading, settings)


def archive_settings(splitting: Splitting) -> LinkSettings:
    """Load the model with which an archive places its new messages."""
    if splitting.counts:
        raise click.UsageError("--counts is for the matching decoder, which needs the whole log.")
    model = splitting.load()
    return live_settings(model, 0, splitting.decoder, ignore_replies=splitting.ignore_replies)


def add_exports(
    path: Path, exports: Sequence[str], reading: dict[str, Any], settings: LinkSettings
) -> None:
    """Add exports to an archive, and say what that changed."""
    if path.exists():
        # A file that is no archive is refused before a long export is read.
        with open_database(path):
            pass
    with progress_bar() as progress:
        log = read_logs(exports, reading, progress)
        with open_database(path) as connection:
            archive = Archive(connection, settings)
            new, edited = load_log(archive, log, progress)
            archive.update_search(progress=progress, encoded=ENCODED_FOR_AN_FAQ)
    changes = f"{counted(new, 'new record')}, {len(log) - new:,} stored already"
    note(f"{describe(log)}\n{path}: {changes}" + (f", {counted(edited, 'edit')}" if edited else ""))
