"""The `unbraid` command. Each subcommand is a module here, imported only when it is run."""

import errno
import gc
import importlib
import os
import sys
import warnings
from typing import Any

import click

from unbraid.cli.console import note
from unbraid.cli.shell import expand_patterns_of, prepare_stdout, with_home
from unbraid.core.errors import UnbraidError, UnbraidWarning
from unbraid.core.process import allow_many_open_files, collector_paused, exit_when_terminated

COMMANDS_BY_USE = {
    "Getting started": ("demo", "channels", "split"),
    "Running a community": ("add", "questions", "search", "faq", "report"),
    "Building on a chat": ("chunks", "follow", "serve", "mcp", "batch"),
    "Models and research": ("eval", "label", "train", "models", "data"),
}
_COMMANDS = [name for names in COMMANDS_BY_USE.values() for name in names]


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
        expand_patterns_of(module.command)
        return module.command

    def main(self, *arguments: Any, **options: Any) -> Any:
        prepare_stdout()
        allow_many_open_files()
        options["windows_expand_args"] = False
        return super().main(*arguments, **options)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, list(map(with_home, map(os.fspath, args))))

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _COMMANDS))
        for use, names in COMMANDS_BY_USE.items():
            with formatter.section(use):
                formatter.write_dl(
                    [
                        (name.ljust(width), command.get_short_help_str(limit=200))
                        for name in names
                        if (command := self.get_command(ctx, name))
                    ]
                )

    def invoke(self, ctx: click.Context) -> None:
        with warnings.catch_warnings(), exit_when_terminated():
            warnings.simplefilter("always", UnbraidWarning)
            warnings.showwarning = _show_warning
            try:
                super().invoke(ctx)
                sys.stdout.flush()
            except KeyboardInterrupt:
                ctx.exit(130)
            except UnbraidError as error:
                note(f"error: {error}")
                ctx.exit(1)
            except OSError as error:
                _abandon_stdout()
                if _is_closed_pipe(error):
                    ctx.exit(141)  # What a shell reports for a process ended by SIGPIPE.
                where = f"{error.filename}: " if error.filename else ""
                note(f"error: {where}{error.strerror or error}")
                ctx.exit(1)


def _show_warning(message: Warning | str, *where: Any, **more: Any) -> None:
    note(f"warning: {message}")


def _is_closed_pipe(error: OSError) -> bool:
    """Windows reports a write to a closed pipe as an invalid argument."""
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or on_windows


def _abandon_stdout() -> None:
    """Keep Python from failing once more when it flushes stdout on its way out."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="unbraid")
def main() -> None:
    """Separate a chat's conversations, see who waits for help, and find old answers.

    To see what it does, run `unbraid demo`. Each command has its own --help.
    """
