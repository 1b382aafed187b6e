"""`unbraid serve`: link live chat over HTTP, and show who is waiting."""

import signal
import sys
from pathlib import Path
from typing import Any

import click

from unbraid.archive.database import open_database
from unbraid.archive.loading import load_log
from unbraid.archive.store import Archive
from unbraid.cli.console import note, progress_bar
from unbraid.cli.reading import describe, read_logs, reading_options
from unbraid.cli.splitting import Splitting, splitting_options
from unbraid.core.errors import require
from unbraid.model import live_settings
from unbraid.writers.display import counted


@click.command("serve")
@click.option(
    "--db",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="The SQLite file that keeps the chat. It is made if it is not there.",
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. Any but a loopback address needs a token.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    metavar="PORT",
    help="The port to listen on; 0 takes any free one.",
)
@click.option(
    "--load",
    "exports",
    multiple=True,
    metavar="EXPORT",
    help="First add the messages of this export that are not stored yet. Repeatable.",
)
@click.option(
    "--token",
    envvar="UNBRAID_TOKEN",
    show_envvar=True,
    help="What clients have to send. Prefer the variable, which other users cannot see.",
)
@click.option(
    "--allow-host",
    "names",
    multiple=True,
    metavar="NAME",
    help="A host name by which clients reach the server. It needs a token. Repeatable.",
)
@splitting_options
@reading_options
def command(
    db: Path,
    host: str,
    port: int,
    exports: tuple[str, ...],
    token: str | None,
    names: tuple[str, ...],
    splitting: Splitting,
    reading: dict[str, Any],
) -> None:
    """Link live chat over HTTP, and show who is waiting for an answer.

    Bots post messages to it. Its front page is the waiting list, and /docs describes the routes.
    """
    for module in ("fastapi", "fastapi_offline", "uvicorn"):
        require(module, extra="serve", purpose="unbraid serve")
    from unbraid.service import server
    from unbraid.service.app import make_app
    from unbraid.service.guard import Access

    if splitting.counts:
        raise click.UsageError("--counts is for the matching decoder, which needs the whole log.")
    if any(reading.values()) and not exports:
        raise click.UsageError("The options that say how to read a log need --load EXPORT.")
    access = Access(host, token, names)
    settings = live_settings(
        splitting.load(), 0, splitting.decoder, ignore_replies=splitting.ignore_replies
    )
    # SIGTERM would otherwise end the process before the database is closed.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    with open_database(db) as connection, server.listening(host, port) as listener:
        archive = Archive(connection, settings)
        if exports:
            with progress_bar() as progress:
                log = read_logs(exports, reading, progress)
                added = load_log(archive, log, progress)
            note(f"{describe(log)}; {counted(added, 'new record')}")
            del log  # It would otherwise stay in memory for as long as the server runs.
        app = make_app(archive, access)
        note(f"Serving {db} at {server.address_of(listener)}")
        server.run(app, listener)
