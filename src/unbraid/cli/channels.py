"""`unbraid channels`: list the channels of an export."""

from typing import Any

import click

from unbraid.cli.console import note, progress_bar
from unbraid.cli.help import Command
from unbraid.cli.reading import describe, read_logs, reading_options
from unbraid.core.log import Channel
from unbraid.core.messages import SPOKEN
from unbraid.core.terminal import inert


@click.command("channels", cls=Command)
@click.argument("logs", nargs=-1, required=True, metavar="LOG...")
@reading_options
def command(logs: tuple[str, ...], reading: dict[str, Any]) -> None:
    """List an export's channels, as --channel takes them.

    Each line gives a name, then how many messages and speakers the channel has, its dates,
    and any category or forum that it is in.
    """
    with progress_bar() as progress:
        log = read_logs(logs, reading, progress)
    names = [" ".join(inert(channel.name).split("\n")) for channel in log.channels]
    width = min(max(map(len, names)), 40)
    for name, channel in zip(names, log.channels, strict=True):
        click.echo(f"{name:{width}}  {_summary(channel)}")
    note(describe(log))


def _summary(channel: Channel) -> str:
    count, speakers, days = 0, set[str](), set[str]()
    for message in channel.messages:
        count += message.kind != "system"
        if message.kind in SPOKEN:
            speakers.add(message.speaker_id or message.speaker)
        if message.time and "T" in message.time:
            days.add(message.time[:10])
    period = " to ".join(sorted({min(days), max(days)})) if days else ""
    sizes = f"{_counted(count, 'message', 9)}  {_counted(len(speakers), 'speaker', 6)}"
    return f"{sizes}  {period:24}  {inert(channel.category or '')}".rstrip()


def _counted(number: int, noun: str, width: int) -> str:
    return f"{number:{width},} {noun}{' ' if number == 1 else 's'}"
