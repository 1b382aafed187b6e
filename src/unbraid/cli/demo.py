"""`unbraid demo`: split a short, invented log that comes with the package."""

import sys
from importlib.resources import as_file, files

import click

import unbraid
from unbraid.cli.output import (
    check_output,
    format_option,
    output_option,
    print_summary,
    write_result,
)
from unbraid.result import links_of
from unbraid.writers import FORMATS, threads
from unbraid.writers.display import REVIEW_CHOICES


@click.command("demo")
@output_option
@format_option(FORMATS)
def command(output: str | None, to: str | None) -> None:
    """Split a short, invented chat, and show it before and after."""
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
        "See it as a page: unbraid demo -o demo.html\nSplit a chat of your own: unbraid split LOG"
    )
