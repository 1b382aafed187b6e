"""Putting a channel in time order, and giving each message an id of its own."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from unbraid.core.errors import warn
from unbraid.core.messages import Message
from unbraid.readers.channels.fragment import ChannelFragment, Ids
from unbraid.readers.channels.store import Store

_BUCKET = 50_000

_HOUR = 3600 * 1_000_000 // 2
"""In the halved microseconds of `_times`."""


def sort_by_time(fragment: ChannelFragment, *, overlapping: bool) -> None:
    """Sort stably. A message without a date stays after the one before it."""
    times = _times(fragment.store)
    steps = times[1:] - times[:-1]
    if not (overlapping or (fragment.store[-1].time or "Z").endswith("Z")):
        steps[_clock_changes(times, steps)] = 0
    if overlapping and all(m.id.isdecimal() and len(m.id) < 19 for m in fragment.store):
        # Where two files hold messages of the same second, only the ids give their order.
        order = np.lexsort((np.fromiter((int(m.id) for m in fragment.store), np.int64), times))
    elif (steps >= 0).all():
        return
    elif (steps <= 0).all() and not _ties_run_forward(fragment):
        # Newest first, so messages with the same stamp are in reverse too.
        order = np.arange(len(times))[::-1]
    else:
        order = np.argsort(times, kind="stable")
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    fragment.store = Store(fragment.store.spool, _in_order(fragment.store, ranks))


def _times(store: Store) -> NDArray[np.int64]:
    blocks = [
        np.array([t.rstrip("Z") if (t := m.time) and t[2] != ":" else "NaT" for m in b], "M8[us]")
        for b in store.blocks()
    ]
    times = np.concatenate(blocks)
    latest_dated = np.maximum.accumulate(np.where(np.isnat(times), 0, np.arange(len(times))))
    # A missing time is the least integer, so the values are halved to keep differences in range.
    return times[latest_dated].view(np.int64) // 2


def _clock_changes(times: NDArray[np.int64], steps: NDArray[np.int64]) -> list[int]:
    """Return the steps against the order of local times, if the end of summer time explains all.

    Clocks are put back by an hour in the night to a Sunday, in April, October or November.
    """
    against = min(np.flatnonzero(steps < 0), np.flatnonzero(steps > 0), key=len)
    if not 0 < 2 * len(against) < np.count_nonzero(steps) or (abs(steps[against]) > _HOUR).any():
        return []
    moments = (times[against] * 2).view("M8[us]").tolist()
    nights = {m.date() for m in moments if m.weekday() == 6 and m.hour < 4}
    fits = len(nights) == len(against) and all(night.month in (4, 10, 11) for night in nights)
    return against.tolist() if fits else []


def _ties_run_forward(fragment: ChannelFragment) -> bool:
    """Say whether ids or replies show that messages with one stamp are oldest first.

    A spreadsheet leaves them so when it sorts the rows by falling time.
    """
    by_replies = by_ids = 0
    for a, b in pairwise(fragment.store):
        if a.time == b.time or not b.time:
            by_replies += (b.reply_to == a.id or not b.time) - (a.reply_to == b.id)
            if fragment.ids != "position" and a.id.isdecimal() and b.id.isdecimal():
                by_ids += 1 if (len(a.id), a.id) < (len(b.id), b.id) else -1
    # Ids that rise through the whole file are only row numbers.
    numbered = all((len(a.id), a.id) < (len(b.id), b.id) for a, b in pairwise(fragment.store))
    return (by_replies or (0 if numbered else by_ids)) > 0


def _in_order(store: Store, ranks: NDArray[np.intp]) -> Iterator[Message]:
    """Deal the messages into buckets by rank, so that only one bucket is in memory at a time."""
    bucket_of = ranks // _BUCKET
    buckets = [Store(store.spool) for _ in range(int(bucket_of.max()) + 1)]
    waiting: list[list[Message]] = [[] for _ in buckets]
    for message, number in zip(store.drain(), bucket_of.data, strict=True):
        waiting[number].append(message)
        if len(waiting[number]) >= 512:
            buckets[number].extend(waiting[number])
            waiting[number] = []
    for number, bucket in enumerate(buckets):
        messages = [*bucket.drain(), *waiting[number]]
        yield from map(messages.__getitem__, np.argsort(ranks[bucket_of == number]).tolist())


def repeated_ids(stores: list[Store]) -> set[int]:
    """Return the hashes of the ids that may occur twice. Hashes take less memory than ids."""
    blocks = [np.array([hash(m.id) for m in b], np.int64) for s in stores for b in s.blocks()]
    hashes = np.sort(np.concatenate(blocks))
    return set(hashes[1:][hashes[1:] == hashes[:-1]].tolist())


def likenesses(m: Message, ids: Ids) -> list[int]:
    """Return hashes, one of which a copy of this message in another file would share.

    Between two exports, a person may edit the text or change their name. The time is spelled
    differently only where an app has several kinds of export.
    """
    found = [hash((m.id, m.speaker, m.time, m.text))]
    who = m.speaker_id or m.speaker
    if m.time and m.time[2] != ":":
        second = m.time[:19]
        found += [hash((m.id, second, "by", who)), hash((m.id, second, "saying", m.text))]
    if ids == "export":
        found.append(hash((m.id, who, m.text)))
    return found


def make_ids_unique(fragment: ChannelFragment, *, file_ends: Sequence[int] = ()) -> None:
    """Merge the copies of a message, and rename different messages that share an id.

    Args:
        file_ends: The position after each file's last message, if the fragment joins several.
    """
    if suspects := repeated_ids([fragment.store]):
        copies = set() if fragment.ids == "caller" else _copies(fragment, suspects, file_ends)
        unique = _unique(fragment, suspects, copies, overlapping=len(file_ends) > 1)
        fragment.store = Store(fragment.store.spool, unique)


def _copies(fragment: ChannelFragment, suspects: set[int], file_ends: Sequence[int]) -> set[int]:
    """Return the positions of all copies but the last, which has the latest edits."""
    latest: dict[int, int] = {}
    copies: set[int] = set()
    for position, message in enumerate(fragment.store):
        if hash(message.id) not in suspects:
            continue
        keys = likenesses(message, fragment.ids)
        file_start = file_ends[file - 1] if (file := bisect_right(file_ends, position)) else 0
        for key in keys:
            earlier = latest.get(key)
            if earlier is None or earlier in copies:
                continue
            # Within one file, only a message that is the same in every way is a copy.
            if key == keys[0] or earlier < file_start:
                copies.add(earlier)
                break
        latest.update(dict.fromkeys(keys, position))
    return copies


def _unique(
    fragment: ChannelFragment, suspects: set[int], copies: set[int], *, overlapping: bool
) -> Iterator[Message]:
    taken = {m.id for m in fragment.store if "~" in m.id}
    uses: Counter[str] = Counter()
    merged, renamed = [], []
    for position, message in enumerate(fragment.store.drain()):
        if hash(id_ := message.id) in suspects:
            if position in copies:
                merged.append(id_)
                continue
            uses[id_] += 1
            if uses[id_] > 1:
                while f"{id_}~{uses[id_]}" in taken:
                    uses[id_] += 1
                renamed.append(id_)
                message = message._replace(id=f"{id_}~{uses[id_]}")
        yield message
    where = f"{fragment.path.name}: " if fragment.path.name else ""
    if merged and not overlapping:
        warn(
            f"{where}message {merged[0]} is there twice, and is kept once "
            f"({len(merged):,} such copies in all)."
        )
    if renamed:
        warn(
            f"{where}different messages have the id {renamed[0]}, so the later is renamed, as in "
            f"{renamed[0]}~2 ({len(renamed):,} in all). A reply to that id goes to the first; "
            "give each message an id of its own to avoid this."
        )
