"""Running a stream over a log while it is being written."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec

from unbraid.core.errors import InputError
from unbraid.core.messages import Message
from unbraid.core.records import Record
from unbraid.live.sources import open_source
from unbraid.live.state import FollowState, read_state, reading_state, write_state
from unbraid.live.stream import Stream
from unbraid.readers.choice import ChannelChoice
from unbraid.readers.line_reader import LineReader

_SAVE_EVERY = 5.0
"""Seconds between saves of the state, at the least."""

_QUIET = 1.0
"""Seconds of silence after which a message of several lines counts as whole, at lookahead 0."""

_LAST_READS = 8
"""Once told to stop, so many more blocks are read: enough to empty a pipe."""


class Follower:
    """Turns the lines of a growing file, or of stdin ("-"), into records.

    Args:
        open_stream: `Model.stream` with its options bound; it is given `state`.
        reading: The options of `read`.
        state: A file to go on from, if it exists, and to save to.
        max_wait: Seconds after which a message is placed without the rest of its lookahead.
    """

    def __init__(
        self,
        name: str,
        open_stream: Callable[..., Stream],
        reading: Mapping[str, Any],
        *,
        state: Path | None = None,
        max_wait: float | None = None,
    ) -> None:
        self._name = name if name == "-" else str(Path(name).absolute())
        self._state, self._max_wait = state, max_wait
        self._wanted = ChannelChoice.of(reading.get("channel"))
        self._encoding = reading.get("encoding")
        self.stream = open_stream(state=state if state and state.exists() else None)
        self.reader = LineReader(
            name,
            reading.get("format"),
            reading.get("date_order"),
            reading.get("columns"),
            self._encoding,
        )
        self._source = open_source(name)
        if state and state.exists():
            self._restore(state)
        self._next_save = 0.0
        self._unsaved = True

    def records(self, stopped: Callable[[], bool]) -> Iterator[list[Record]]:
        """Yield records as they become final, until the input ends or `stopped()` is true.

        The state is saved only when the caller comes back for more, so write them out first.
        """
        with closing(self._source):
            yield from self._until_stopped(stopped)
            # What is unfinished at a stop can stay in the state, to be placed with its context.
            resumes = self._state and stopped()
            # The rest of a half-written line will be found in a file, but not in the next pipe.
            if not resumes or self._source.state() is None:
                yield self._take(self.reader.flush())
            if not resumes:
                yield self.stream.flush()
            self._save()

    def _until_stopped(self, stopped: Callable[[], bool]) -> Iterator[list[Record]]:
        last_reads, heard = _LAST_READS, time.monotonic()
        while last_reads:
            stopping = stopped()
            data = self._source.read()
            if data is None or (stopping and not data):
                break
            last_reads -= stopping
            if data:
                heard, self._unsaved = time.monotonic(), True
                records = self._take(self.reader.feed(data))
            else:
                records = self._after_silence(time.monotonic() - heard)
            if self._max_wait is not None:
                records += self.stream.flush(older_than=self._max_wait)
            if records:
                self._unsaved = True
                yield records
            if self._unsaved and time.monotonic() >= self._next_save:
                self._save()

    def _take(self, messages: list[Message]) -> list[Record]:
        if self._wanted:
            messages = [m for m in messages if self._wanted.takes(m.channel, m.channel_category)]
        return self.stream._take(messages)

    def _after_silence(self, seconds: float) -> list[Record]:
        """Stop waiting for more lines of the last message, if the user is in a hurry."""
        if self._max_wait is not None and seconds >= self._max_wait:
            return self._take(self.reader.settle()) + self.stream.flush()
        if self.stream.lookahead == 0 and seconds >= _QUIET:
            return self._take(self.reader.settle())
        return []

    def _save(self) -> None:
        if self._state:
            start = time.monotonic()
            own = FollowState(self._name, self.reader.state(), self._source.state())
            write_state(self.stream.state() | {"follow": msgspec.to_builtins(own)}, self._state)
            # A large state is saved less often, so that saving takes a twentieth of the time.
            self._next_save = start + max(_SAVE_EVERY, 20 * (time.monotonic() - start))
        self._unsaved = False

    def _restore(self, path: Path) -> None:
        with reading_state(path):
            own = msgspec.convert(read_state(path).get("follow"), FollowState | None)
            if own is None:
                return  # A program saved this state, so the log is read from its start.
            if own.name != self._name:
                raise InputError(
                    f"{path}: is the state of following {own.name}, not {self._name}. "
                    "Give each log a state file of its own."
                )
            self.reader = LineReader.restore(own.reader, encoding=self._encoding)
            self._source.restore(own.at)
