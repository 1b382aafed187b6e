"""The options that choose a period, and those that say how its requests are grouped."""

from collections.abc import Callable
from typing import Any

import click

from unbraid.cli.help import Section
from unbraid.core.errors import UnbraidError
from unbraid.insights.period import parse_bound


def _checked(context: click.Context, option: click.Parameter, value: str | None) -> str | None:
    """Refuse a bound that cannot be read, before any long work."""
    try:
        if value is not None:
            parse_bound(value, str(option.name))
    except UnbraidError as error:
        raise click.UsageError(f"--{error}") from error
    return value


def period_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add `--since` and `--until` to a command."""
    since = click.option(
        "--since",
        metavar="WHEN",
        callback=_checked,
        help="Start the period: 12h, 7d or 2w back from the log's end, or on a date.",
    )
    until = click.option(
        "--until",
        metavar="WHEN",
        callback=_checked,
        help="End the period, likewise. A date takes in that whole day.",
    )
    return since(until(command))


def likeness_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add `--embeddings` and `--similarity` to a command."""
    embeddings = Section.GROUPING.option(
        "--embeddings",
        metavar="MODEL",
        help="Group requests with this sentence-transformers model, a folder or a name to "
        "download, in place of the bundled encoder.",
    )
    similarity = Section.GROUPING.option(
        "--similarity",
        type=click.FloatRange(0, 1, min_open=True),
        metavar="S",
        help="How alike a group's requests must be. Higher gives fewer and surer groups.",
    )
    return embeddings(similarity(command))
