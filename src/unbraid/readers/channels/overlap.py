"""Finding the messages that two exports of one channel share, whether or not they have ids."""

import re
from array import array
from collections import defaultdict, deque
from collections.abc import Iterable
from itertools import tee

import numpy as np
from numpy.typing import NDArray

from unbraid.core.clock import moments
from unbraid.core.messages import DELETED, Message
from unbraid.core.scores import Indexes

NO_COPY = -1

LARGEST_ZONE_GAP = 26 * 3600
"""How far the clocks of two exports can differ, if each is in its own local time."""

_TELLING_RUN = 8
"""So many different texts in a row are no coincidence, whatever their times say."""

_FEWEST_SHARED = 3
_TRIED_PLACES = 4
_GLOBAL_ID = re.compile(r"\d{15,}|\d{10}\.\d{6}|[^\s:]{20,}")

Keys = NDArray[np.int64]


class Sketch:
    """What tells some messages apart, as hashes, which keep a long channel small.

    Attributes:
        seconds: Since 1970 if `dated`; otherwise a hash of the time as written, or 0 for none.
    """

    def __init__(self, messages: Iterable[Message]) -> None:
        own, stamps = tee(messages)
        dates = moments(m.time if m.time and "T" in m.time else None for m in stamps)
        cells = array("q")
        for m, date in zip(own, dates, strict=True):
            seconds = hash(m.time or "") >> 1 if date is None else date
            cells.extend((hash(m.id), seconds, hash(m.speaker), hash(m.text), date is not None))
        self.ids, self.seconds, self.speakers, self.texts, dated = np.array(cells).reshape(-1, 5).T
        self.dated = dated.astype(bool)
        self.deleted = self.texts == hash(DELETED)

    def __len__(self) -> int:
        return len(self.ids)


def is_global_id(id_: str) -> bool:
    """Say whether an id is too long to be that of a different message in another export."""
    return bool(_GLOBAL_ID.fullmatch(id_))


def copies_by_id(earlier: Sketch, later: Sketch, *, are_global: bool = False) -> Indexes | None:
    """Return, for each later message, the index of the earlier one with its id, or `NO_COPY`.

    None means that the ids do not identify messages, as when they are only row numbers.
    """
    old, new = _equal(earlier.ids, later.ids)
    agreement = (
        ((earlier.seconds[old] == later.seconds[new]) & (later.seconds[new] != 0)).astype(int)
        + (earlier.speakers[old] == later.speakers[new])
        + ((earlier.texts[old] == later.texts[new]) | earlier.deleted[old] | later.deleted[new])
    )
    if not are_global:
        if 2 * (agreement >= 2).sum() < len(new):
            return None
        old, new = old[agreement > 0], new[agreement > 0]
    copies = np.full(len(later), NO_COPY)
    copies[new] = old
    return copies


def copies_by_content(earlier: Sketch, later: Sketch) -> Indexes:
    """Return, for each later message, the index of the earlier one that it repeats, or `NO_COPY`.

    A message that was edited, or whose speaker was renamed, is known by its neighbours.
    """
    pairing = _Pairing(earlier, later)
    pairing.pair_dated(np.full(len(earlier), True), with_text=True)
    pairing.pair_neighbours()
    pairing.pair_runs()
    pairing.pair_dated(earlier.deleted, with_text=False)
    return pairing.copies


def shared_time(one: Sketch, other: Sketch) -> int:
    """Count the messages in the time that both cover, on the side that has fewer of them."""
    if not (one.dated.any() and other.dated.any()):
        return 0
    own, others = one.seconds[one.dated], other.seconds[other.dated]
    start, stop = max(own.min(), others.min()), min(own.max(), others.max())
    return min(int(((start < each) & (each < stop)).sum()) for each in (own, others))


def is_same_chat(earlier: Sketch, later: Sketch, copies: Indexes) -> bool:
    """Say whether so much is shared that two channels with different names must be one."""
    # Channels also share what was posted to both, but that is a small part of each.
    shared = int((copies != NO_COPY).sum())
    return shared >= _FEWEST_SHARED and 2 * shared > shared_time(earlier, later)


def _equal(earlier: Keys, later: Keys) -> tuple[Indexes, Indexes]:
    """Return the indexes of equal keys. The nth use of a key goes with the nth in the other."""
    _, old, new = np.intersect1d(_distinct(earlier), _distinct(later), return_indices=True)
    return old, new


def _distinct(keys: Keys) -> Keys:
    order = np.argsort(keys, kind="stable")
    in_order, distinct = keys[order], np.empty_like(keys)
    distinct[order] = in_order + np.arange(len(keys)) - in_order.searchsorted(in_order)
    return distinct


class _Pairing:
    def __init__(self, earlier: Sketch, later: Sketch) -> None:
        self._earlier, self._later = earlier, later
        self.copies = np.full(len(later), NO_COPY)
        self._is_free = np.full(len(earlier), True)

    def pair_dated(self, eligible: NDArray[np.bool_], *, with_text: bool) -> None:
        """Pair the messages that one speaker sent in the same second of the same day."""

        def keys(sketch: Sketch, at: Indexes) -> Keys:
            return (
                sketch.seconds[at] * 1_000_003
                + sketch.speakers[at] * 31
                + sketch.texts[at] * with_text
            )

        old = np.flatnonzero(self._earlier.dated & self._is_free & eligible)
        new = np.flatnonzero(self._later.dated & (self.copies == NO_COPY))
        among_old, among_new = _equal(keys(self._earlier, old), keys(self._later, new))
        self.copies[new[among_new]], self._is_free[old[among_old]] = old[among_old], False

    def pair_neighbours(self) -> None:
        """Go on from each pair in both directions, for as long as the messages are alike."""
        for step in (1, -1):
            is_paired = self.copies != NO_COPY
            for new in np.flatnonzero(is_paired & ~np.roll(is_paired, -step)).tolist():
                old = self.copies.item(new)
                end = new + step * self._reach(old, new, step)
                self._pair(old - new, range(new, end + step, step))

    def pair_runs(self) -> None:
        """Pair runs of the same texts, in logs without dates or with the clock of another zone."""
        earlier, later = self._earlier, self._later
        old_keys, new_keys = _run_keys(earlier), _run_keys(later)
        is_unpaired = self.copies == NO_COPY
        seeds = self._is_free & np.isin(old_keys, new_keys[is_unpaired])
        places: dict[int, deque[int]] = defaultdict(lambda: deque(maxlen=_TRIED_PLACES))
        for old in np.flatnonzero(seeds).tolist():
            places[old_keys.item(old)].append(old)
        done = 0
        for new in np.flatnonzero(is_unpaired & np.isin(new_keys, old_keys[seeds])).tolist():
            if new < done:
                continue
            # Where a log repeats itself, only its start shows that it is the same log again.
            tried = {*places[new_keys.item(new)], *([0] if old_keys[0] == new_keys[new] else [])}
            runs = [
                (
                    old - new,
                    range(new - self._reach(old, new, -1), new + self._reach(old, new, 1) + 1),
                )
                for old in tried
                if self._is_free[old]
                and abs(earlier.seconds[old] - later.seconds[new]) <= LARGEST_ZONE_GAP
            ]
            if not runs:
                continue
            shift, run = max(runs, key=lambda each: len(each[1]))
            if (is_overlap := self._is_overlap(shift, run)) or len(run) > 4 * _TELLING_RUN:
                done = run.stop
            if is_overlap:
                self._pair(shift, run)

    def _is_overlap(self, shift: int, run: range) -> bool:
        earlier, later = self._earlier, self._later
        texts = later.texts[run.start : run.stop]
        shared = texts[texts == earlier.texts[run.start + shift : run.stop + shift]]
        if len(np.unique(shared)) >= _TELLING_RUN:
            return True
        # A short run counts only if it reaches from where one log starts to where one ends.
        starts = 0 in (run.start, run.start + shift)
        ends = run.stop == len(later) or run.stop + shift == len(earlier)
        is_telling = len(run) > 1 or later.seconds[run.start] != 0 or len(later) == len(earlier)
        return bool(starts and ends and is_telling and not later.dated[run.start])

    def _reach(self, old: int, new: int, step: int) -> int:
        """Count the unpaired messages that follow a pair in one direction and are alike too."""
        earlier, later = self._earlier, self._later
        gap, count = later.seconds.item(new) - earlier.seconds.item(old), 0
        while 0 <= (old := old + step) < len(earlier) and 0 <= (new := new + step) < len(later):
            same_speaker = earlier.speakers.item(old) == later.speakers.item(new)
            same_text = earlier.texts.item(old) == later.texts.item(new)
            if seconds := later.seconds.item(new):
                expected = earlier.seconds.item(old) + gap * later.dated.item(new)
                is_alike = seconds == expected and (same_speaker or same_text)
            else:
                is_alike = same_speaker and (same_text or earlier.deleted.item(old))
            if not (is_alike and self._is_free.item(old) and self.copies.item(new) == NO_COPY):
                break
            count += 1
        return count

    def _pair(self, shift: int, new: range) -> None:
        indexes = np.arange(new.start, new.stop, new.step)
        self.copies[indexes], self._is_free[indexes + shift] = indexes + shift, False


def _run_keys(sketch: Sketch) -> Keys:
    # Time zones differ by whole quarters of an hour.
    return sketch.texts + np.where(
        sketch.dated, sketch.seconds % 900, sketch.seconds + sketch.speakers
    )
