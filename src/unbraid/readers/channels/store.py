"""Holding messages in memory up to a budget, and beyond it in a temporary file."""

import marshal
import mmap
import os
import threading
import weakref
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, repeat
from operator import itemgetter
from typing import IO, Any, overload

from unbraid.core.messages import Message, from_columns
from unbraid.readers.files.limits import no_temporary_room

IN_MEMORY = 150_000
"""How many messages of one log, over all its channels, stay in memory."""

BLOCK = 2048
_CACHED_BLOCKS = 8
_CHANNEL = Message._fields.index("channel")
_channel_of = itemgetter(_CHANNEL)

Place = tuple[int, int]
"""A block's offset and length in the file."""


class Spool:
    """The memory budget and the temporary file that the channels of one log share.

    Attributes:
        on_growth: Called with a store each time that a block has been added to it.
    """

    def __init__(self) -> None:
        self.room = IN_MEMORY
        self.on_growth: Callable[[Sequence[Message]], None] | None = None
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()
        self._cache: dict[Place, list[Message]] = {}

    def keep(self, block: list[Message]) -> list[Message] | Place:
        """Return the block itself while there is room, and after that its place in the file."""
        if len(block) <= self.room:
            self.room -= len(block)
            return block
        return self.spill(block)

    def spill(self, block: list[Message]) -> Place:
        """Write a block to the file, and return its place there."""
        data = packed(block)
        with self._lock:
            try:
                if self._file is None:
                    from tempfile import TemporaryFile

                    self._file = TemporaryFile()  # noqa: SIM115
                    weakref.finalize(self, _discard, self._file)
                # On Windows, mapping the file moves its position to the start.
                place = self._file.seek(0, os.SEEK_END), self._file.write(data)
                self._file.flush()
            except OSError as error:
                raise no_temporary_room(error) from error
        return place

    def fetch(self, place: Place, channel: str) -> list[Message]:
        """Read a block back, as messages of `channel`."""
        assert self._file is not None
        with self._lock:
            block = self._cache.pop(place, None)
            if block is None or block[0].channel != channel:
                # Forked processes share the file's position, so reading must not depend on it.
                with mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ) as whole:
                    block = unpacked(whole[place[0] : sum(place)], channel)
            self._cache[place] = block
            if len(self._cache) > _CACHED_BLOCKS:
                del self._cache[next(iter(self._cache))]
            return block


def packed(block: list[Message]) -> bytes:
    """Return messages as bytes, without their channel."""
    columns = list(zip(*block, strict=True))
    del columns[_CHANNEL]
    return marshal.dumps(columns)


def unpacked(data: bytes, channel: str) -> list[Message]:
    """Undo `packed`. The bytes come only from this run, so no outside data is unmarshalled."""
    columns = marshal.loads(data)
    columns.insert(_CHANNEL, repeat(channel))
    return from_columns(columns, strict=False)


def _discard(file: IO[bytes]) -> None:
    # After a failed write, closing tries the same write again.
    with suppress(OSError):
        file.close()


class Store(Sequence[Message]):
    """One channel's messages, in blocks. Iterating and slicing are fast."""

    def __init__(self, spool: Spool, messages: Iterable[Message] = ()) -> None:
        self.spool = spool
        self._channel = ""
        self._blocks: list[list[Message] | Place] = []
        self._starts = [0]
        self.extend(messages)

    def extend(self, messages: Iterable[Message]) -> None:
        """Add messages at the end."""
        remaining = iter(messages)
        while block := list(islice(remaining, BLOCK)):
            self._blocks.append(self.spool.keep(block))
            self._starts.append(self._starts[-1] + len(block))
            if self._starts[-2] <= 2 * IN_MEMORY < len(self):
                # In so long a channel, move the first blocks to disk too, to leave room for links.
                spill = self.spool.spill
                self._blocks = [spill(b) if isinstance(b, list) else b for b in self._blocks]
            if self.spool.on_growth:
                self.spool.on_growth(self)

    def blocks(self) -> Iterator[list[Message]]:
        """Yield the messages some thousands at a time."""
        return map(self._block, range(len(self._blocks)))

    def drain(self) -> Iterator[Message]:
        """Yield the messages for the last time, giving their memory back to the spool."""
        for number, block in enumerate(self.blocks()):
            if isinstance(self._blocks[number], list):
                self.spool.room += len(block)
            self._blocks[number] = []
            yield from block
        self._blocks, self._starts = [], [0]

    def named(self, channel: str) -> Sequence[Message]:
        """Put every message in `channel` and return them: as a list, if all are in memory."""
        self._channel = channel
        held = [block for block in self._blocks if isinstance(block, list)]
        for block in (block for block in held if set(map(_channel_of, block)) != {channel}):
            block[:] = [
                m if m.channel == channel else Message._make((*m[:4], channel, *m[5:]))
                for m in block
            ]
        return list(self) if len(held) == len(self._blocks) else self

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[Message]:
        return chain.from_iterable(self.blocks())

    @overload
    def __getitem__(self, index: int) -> Message: ...
    @overload
    def __getitem__(self, index: slice) -> list[Message]: ...
    def __getitem__(self, index: int | slice) -> Message | list[Message]:
        wanted = range(len(self))[index]
        if isinstance(wanted, int):
            number = bisect_right(self._starts, wanted) - 1
            return self._block(number)[wanted - self._starts[number]]
        if wanted.step != 1:
            return [self[at] for at in wanted]
        found: list[Message] = []
        number = bisect_right(self._starts, wanted.start) - 1
        while len(found) < len(wanted):
            start = self._starts[number]
            found += self._block(number)[max(wanted.start - start, 0) : wanted.stop - start]
            number += 1
        return found

    def __reduce__(self) -> tuple[Any, ...]:
        # The file cannot travel to another process.
        return list, (list(self),)

    def _block(self, number: int) -> list[Message]:
        block = self._blocks[number]
        return block if isinstance(block, list) else self.spool.fetch(block, self._channel)
