"""What a Unix shell does for a command, done here for cmd, PowerShell and MCP clients."""

import glob
import os
import sys
from collections.abc import Iterable
from io import TextIOWrapper
from pathlib import Path

import click


def expand_patterns_of(command: click.Command) -> None:
    """Have `*` and `?` expanded in each list of paths that a command takes.

    Click would do so on Windows in every argument, and so turn `--channel "help*"` into the name
    of a file.
    """
    for parameter in command.params:
        if parameter.nargs == -1 or (parameter.metavar or "").endswith("..."):
            parameter.callback = lambda context, parameter, paths: _expanded(paths)


def _expanded(paths: Iterable[str]) -> tuple[str, ...]:
    found: list[str] = []
    for path in paths:
        is_pattern = ("*" in path or "?" in path) and not os.path.lexists(path)
        # Brackets stand for themselves, since DiscordChatExporter puts them in every name.
        matches = glob.glob(path.replace("[", "[[]"), recursive=True) if is_pattern else []  # noqa: PTH207
        found += sorted(matches) or [path]
    return tuple(found)


def with_home(argument: str) -> str:
    """Replace the `~` at the start of a path by the user's folder."""
    return str(Path(argument).expanduser()) if argument[:2] in ("~/", f"~{os.sep}") else argument


def prepare_stdout() -> None:
    """Make text go out as UTF-8, like the records, and make a Windows console show colours."""
    # On Windows a pipe or a file would get the system's code page, which lacks most letters.
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    if sys.platform == "win32":
        import colorama

        colorama.just_fix_windows_console()
