"""`unbraid demo`: show unbraid on invented chat that comes with the package."""

import sys
from importlib.resources import as_file, files
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import click

import unbraid
from unbraid.cli.help import Command
from unbraid.cli.output import (
    check_output,
    format_option,
    output_option,
    print_summary,
    write_result,
)
from unbraid.core.errors import OutputError
from unbraid.core.files import whole_file
from unbraid.result import links_of
from unbraid.writers import FORMATS, threads
from unbraid.writers.display import REVIEW_CHOICES


@click.command("demo", cls=Command)
@output_option
@format_option(FORMATS)
@click.option(
    "--export",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.zip",
    help="Instead, save the export of an invented Discord server, to try other commands on.",
)
def command(output: str | None, to: str | None, export: Path | None) -> None:
    """Split a short, invented chat, and show it before and after."""
    if export is not None:
        if output is not None or to is not None:
            raise click.UsageError("--export names its own file. Leave out -o and --to.")
        _save_community(export)
        return
    if output is not None or to is not None:
        to = check_output(output, to, FORMATS, inputs=(), on_terminal="threads")
    reviewed = REVIEW_CHOICES if to == "html" else 0
    with as_file(files("unbraid") / "samples" / "linux-help.txt") as path:
        result = unbraid.load().disentangle(unbraid.read(path), candidates=reviewed)
    if to is not None:
        write_result(result, output, to)
        return
    stdout = sys.stdout.buffer
    stdout.write(b"Before: one channel, several conversations at once\n\n")
    threads.write_log(result, stdout)
    stdout.write(b"After: a topic for each\n\n")
    threads.write(links_of(result), stdout)
    print_summary(
        "See it as a page:         unbraid demo -o demo.html\n"
        "Get a whole community:    unbraid demo --export fernpad.zip\n"
        "Split a chat of your own: unbraid split EXPORT"
    )


def _save_community(path: Path) -> None:
    if path.suffix.lower() != ".zip":
        raise OutputError(f"{path}: the export is a zip file. Give a name that ends in .zip.")
    # A file of this name could be somebody's real export.
    if path.exists():
        raise OutputError(f"{path}: this file exists already. Delete it, or give another name.")
    channels = (files("unbraid") / "samples" / "fernpad").iterdir()
    with whole_file(path) as file, ZipFile(file, "w", ZIP_DEFLATED) as export:
        for channel in sorted(channels, key=lambda each: each.name):
            export.writestr(channel.name, channel.read_bytes())
    print_summary(f"Saved {path}. See who is waiting: unbraid questions {path} --unanswered")
