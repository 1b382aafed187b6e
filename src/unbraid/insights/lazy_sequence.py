"""A sequence that is worked out as it is read, so that a long channel is never copied whole."""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")

_STEP = 4096


class LazySequence(Sequence[T]):
    """A read-only sequence that calls `get_range(start, stop)` to make the items asked for."""

    def __init__(self, length: int, get_range: Callable[[int, int], list[T]]) -> None:
        self._length, self._get_range = length, get_range

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[T]:
        for start in range(0, len(self), _STEP):
            yield from self[start : start + _STEP]

    def __reduce__(self) -> tuple[Any, ...]:
        # Only the items travel: `get_range` holds what they were made from, such as real names.
        return list, (list(self),)

    @overload
    def __getitem__(self, at: int) -> T: ...
    @overload
    def __getitem__(self, at: slice) -> list[T]: ...
    def __getitem__(self, at: int | slice) -> T | list[T]:
        span = range(len(self))[at]
        if isinstance(span, int):
            return self._get_range(span, span + 1)[0]
        if span and span.step == 1:
            return self._get_range(span.start, span.stop)
        return [self[each] for each in span]


def selected(items: Sequence[T], kept: NDArray[np.bool_]) -> LazySequence[T]:
    """Return the items for which `kept` is true."""
    places = np.flatnonzero(kept)

    def get_range(start: int, stop: int) -> list[T]:
        end = int(places[stop - 1]) + 1
        spans = (slice(at, min(at + _STEP, end)) for at in range(places[start], end, _STEP))
        return [item for span in spans for item in compress(items[span], kept[span].data)]

    return LazySequence(len(places), get_range)
