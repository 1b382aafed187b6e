"""`unbraid serve`: link live chat over HTTP, and show who is waiting."""

import signal
import sys
from pathlib import Path
from typing import Any

import click

from unbraid.archive.database import open_database
from unbraid.archive.store import Archive
from unbraid.cli.add import add_exports, archive_settings
from unbraid.cli.console import note
from unbraid.cli.help import Command
from unbraid.cli.reading import reading_options
from unbraid.cli.splitting import Splitting, splitting_options
from unbraid.core.errors import require
from unbraid.core.files import locked


@click.command("serve", cls=Command)
@click.option(
    "--db",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="The archive that keeps the chat. It is made if it is not there.",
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
    metavar="EXPORT...",
    help="First add these exports, as unbraid add does.",
)
@click.argument("more_exports", nargs=-1, metavar="")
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
    more_exports: tuple[str, ...],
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

    if more_exports and not exports:
        raise click.UsageError(f"{more_exports[0]}: to add an export, put --load before it.")
    if any(reading.values()) and not exports:
        raise click.UsageError("The options that say how to read a log need --load EXPORT.")
    access, settings = Access(host, token, names), archive_settings(splitting)
    # SIGTERM would otherwise end the process before the database is closed.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    with server.listening(host, port) as listener:
        if exports:
            add_exports(db, exports + more_exports, reading, settings)
        with open_database(db) as connection, locked(db):
            app = make_app(Archive(connection, settings), access)
            note(f"Serving {db} at {server.address_of(listener)}")
            server.run(app, listener)
