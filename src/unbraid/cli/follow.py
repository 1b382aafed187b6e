"""`unbraid follow`: split a chat while it is being written."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import click

from unbraid.cli.console import note
from unbraid.cli.help import Command
from unbraid.cli.reading import reading_options
from unbraid.cli.splitting import Splitting, candidates_option, splitting_options
from unbraid.core.errors import InputError
from unbraid.core.files import locked
from unbraid.live.follower import Follower
from unbraid.live.question_events import QuestionEvent
from unbraid.writers import jsonl
from unbraid.writers.display import counted


@click.command("follow", cls=Command)
@click.argument("log", metavar="FILE|-")
@click.option(
    "--lookahead",
    type=click.IntRange(min=0),
    metavar="N",
    help="Wait for N more lines before placing a message; 0 places it at once.  "
    "[default: the model's, which gives the links of split]",
)
@click.option(
    "--max-wait",
    type=click.FloatRange(min=0),
    metavar="SECONDS",
    help="Place a message after this long, even if its lookahead has not come.",
)
@click.option(
    "--state",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Save the threads and the place in the log here, and go on from there when restarted.",
)
@click.option(
    "--questions",
    is_flag=True,
    help="In place of records, write an event when a request is opened, answered or solved.",
)
@candidates_option
@splitting_options
@reading_options
def command(
    log: str,
    lookahead: int | None,
    max_wait: float | None,
    state: Path | None,
    questions: bool,
    candidates: int,
    splitting: Splitting,
    reading: dict[str, Any],
) -> None:
    """Split a live chat, writing each message's JSON record as soon as it is final.

    FILE is a line-based log, read from its start and then as it grows, until Ctrl-C. With -,
    lines or JSONL come from stdin until it closes.
    """
    if splitting.counts:
        raise click.UsageError("--counts is for the matching decoder, which needs the whole log.")
    if state:
        click.get_current_context().with_resource(locked(state))
    open_stream = partial(
        splitting.load().stream,
        lookahead,
        decoder=splitting.decoder,
        candidates=candidates,
        ignore_replies=splitting.ignore_replies,
        questions=questions,
        corrections=reading["corrections"],
    )
    follower = Follower(log, open_stream, reading, state=state, max_wait=max_wait)
    written = 0
    with _stop_signals() as received:
        for records in follower.records(lambda: bool(received)):
            if questions:
                jsonl.write_objects(map(_as_object, follower.stream.events()), sys.stdout.buffer)
            else:
                jsonl.write_records(records, sys.stdout.buffer)
            sys.stdout.buffer.flush()
            written += len(records)
    if not (state or reading["channel"]):
        follower.stream._warn_of_unused_corrections()
    name = "stdin" if log == "-" else log
    if follower.reader.not_understood and not (written or received or state):
        raise InputError(
            f"{name}: has no messages. Check that it is a chat log, and for JSONL that its "
            "records have a speaker and a text, or name them with --speaker-column and "
            "--text-column."
        )
    kept = f"; {waiting:,} more wait in {state}" if (waiting := follower.stream.waiting) else ""
    note(
        f"{follower.reader.format or name}, {counted(written, 'record')}, "
        f"{counted(follower.reader.not_understood, 'line')} not understood{kept}"
    )
    if received:
        sys.exit(128 + received[0])


def _as_object(event: QuestionEvent) -> dict[str, Any]:
    return {"event": event.kind, "message": event.message, **event.question}


@contextmanager
def _stop_signals() -> Iterator[list[int]]:
    """Note Ctrl-C instead of raising, so that no message is dropped halfway. A second raises."""
    received: list[int] = []

    def handle(number: int, frame: object) -> None:
        if number == signal.SIGINT and number in received:
            raise KeyboardInterrupt
        received.append(number)

    before = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
