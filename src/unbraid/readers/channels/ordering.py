"""Putting a channel in time order, and giving each message an id of its own."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from unbraid.core.errors import warn
from unbraid.core.messages import Message
from unbraid.readers.channels.fragment import ChannelFragment
from unbraid.readers.channels.store import Store

_BUCKET = 50_000


def sort_by_time(fragment: ChannelFragment, *, overlapping: bool) -> None:
    """Sort stably. A message without a date stays after the one before it."""
    times = _times(fragment.store)
    steps = np.diff(times)
    if overlapping and all(m.id.isdecimal() and len(m.id) < 19 for m in fragment.store):
        # Where two files hold messages of the same second, only the ids give their order.
        order = np.lexsort((np.fromiter((int(m.id) for m in fragment.store), np.int64), times))
    elif (steps >= 0).all():
        return
    elif (steps <= 0).all() and (
        _ids_count_down(fragment.store) or _replies_come_first(fragment.store)
    ):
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


def _ids_count_down(store: Store) -> bool:
    return all(
        a.id.isdecimal() and (len(a.id), a.id) > (len(b.id), b.id) for a, b in pairwise(store)
    )


def _replies_come_first(store: Store) -> bool:
    """Say whether most marked replies stand before the messages that they answer."""
    awaited: Counter[str] = Counter()
    leading = 0
    for message in store:
        leading += awaited[message.id]
        if message.reply_to is not None:
            awaited[message.reply_to] += 1
    return 2 * leading > awaited.total()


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


def make_ids_unique(fragment: ChannelFragment, *, overlapping: bool) -> None:
    """Merge the copies of a message, and rename different messages that share an id.

    Args:
        overlapping: Whether the fragment joins several files, so that copies are expected.
    """
    if suspects := repeated_ids([fragment.store]):
        fragment.store = Store(fragment.store.spool, _unique(fragment, suspects, overlapping))


def _unique(fragment: ChannelFragment, suspects: set[int], overlapping: bool) -> Iterator[Message]:
    def identity(position: int, m: Message) -> object:
        if fragment.ids == "caller":
            return position
        if fragment.ids == "export":
            return m.id, m.speaker_id, overlapping or m.time
        return m.id, hash((m.time, m.speaker, "" if overlapping and m.time else m.text))

    # The last copy is kept, since the later export has the later edits.
    last = {identity(at, m): at for at, m in enumerate(fragment.store) if hash(m.id) in suspects}
    taken = {m.id for m in fragment.store if "~" in m.id}
    uses: Counter[str] = Counter()
    merged, renamed = [], []
    for position, message in enumerate(fragment.store.drain()):
        if hash(id_ := message.id) in suspects:
            if last[identity(position, message)] != position:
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
