"""The `unbraid` command. Each subcommand is a module here, imported only when it is run."""

import gc
import importlib
import os
import sys
import warnings
from typing import Any

import click

from unbraid.cli.console import note
from unbraid.core.errors import UnbraidError, UnbraidWarning
from unbraid.core.process import collector_paused, exit_when_terminated

_COMMANDS = (
    "demo",
    "split",
    "add",
    "search",
    "questions",
    "report",
    "faq",
    "chunks",
    "channels",
    "follow",
    "serve",
    "mcp",
    "batch",
    "label",
    "eval",
    "train",
    "models",
    "data",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        # Modules stay until the end, so searching them for garbage only slows the start and exit.
        with collector_paused():
            module = importlib.import_module(f"unbraid.cli.{cmd_name}")
            gc.freeze()
        return module.command

    def invoke(self, ctx: click.Context) -> None:
        with warnings.catch_warnings(), exit_when_terminated():
            warnings.simplefilter("always", UnbraidWarning)
            warnings.showwarning = _show_warning
            try:
                super().invoke(ctx)
                sys.stdout.flush()
            except BrokenPipeError:
                _abandon_stdout()
                ctx.exit(141)  # What a shell reports for a process ended by SIGPIPE.
            except KeyboardInterrupt:
                ctx.exit(130)
            except UnbraidError as error:
                note(f"error: {error}")
                ctx.exit(1)
            except OSError as error:
                _abandon_stdout()
                where = f"{error.filename}: " if error.filename else ""
                note(f"error: {where}{error.strerror or error}")
                ctx.exit(1)


def _show_warning(message: Warning | str, *where: Any, **more: Any) -> None:
    note(f"warning: {message}")


def _abandon_stdout() -> None:
    """Keep Python from failing once more when it flushes stdout on its way out."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="unbraid")
def main() -> None:
    """Separate the interleaved conversations of a chat into threads."""
