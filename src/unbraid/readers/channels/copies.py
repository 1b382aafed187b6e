"""Files that hold part of the same channel without saying so, and the messages that they repeat.

Files whose export gives ids to the channel and its messages are merged in `ordering.py`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice, pairwise
from operator import attrgetter, itemgetter

import numpy as np

from unbraid.core.corrections import renamed
from unbraid.core.messages import SPOKEN, Message
from unbraid.core.scores import Indexes
from unbraid.readers.channels.fragment import ChannelFragment
from unbraid.readers.channels.origin import origin_of
from unbraid.readers.channels.overlap import (
    NO_COPY,
    Sketch,
    copies_by_content,
    copies_by_id,
    is_same_chat,
)
from unbraid.readers.channels.store import Store

Group = list[ChannelFragment]

_PROBES = 8
"""If two files overlap, one of them holds some of the other's first so many messages."""

_what_was_said = attrgetter("time", "speaker", "text")


class Overlaps:
    """Finds which of a log's fragments overlap.

    Attributes:
        groups: The given ones, with those that overlap joined into one.
    """

    def __init__(self, groups: list[Group]) -> None:
        self._group_of = {id(each): group for group in groups for each in group}
        # By each fragment's identity: those that it overlaps, and how far into each it starts.
        self._partners: dict[int, list[tuple[ChannelFragment, int]]] = defaultdict(list)
        self._joined: set[int] = set()
        fragments = [each for group in groups for each in group if _may_repeat(each)]
        if len({each.path for each in fragments}) > 1 and not all(map(_is_known, fragments)):
            pairs = [pair for pair in _suspects(fragments) if self._may_be_one(*pair)]
            for earlier, later in [pair for pair in pairs if self._overlap(*pair)]:
                self._join(earlier, later)
            for earlier, later in list(_continuations(groups)):
                self._join(earlier, later)
        self.groups = [group for group in groups if group]

    def are_in(self, group: Group) -> bool:
        """Say whether a group has fragments that were joined here."""
        return any(id(each) in self._joined for each in group)

    def in_order(self, group: Group) -> Group:
        """Sort a group by where its fragments start: by date, or else by how they overlap."""
        if all(dates := [first_date(each.store) for each in group]):
            return [group[at] for at in sorted(range(len(group)), key=dates.__getitem__)]
        starts: dict[int, tuple[int, int]] = {}
        for number, first in enumerate(group):
            waiting = [(first, 0)]
            while waiting:
                fragment, start = waiting.pop()
                if id(fragment) not in starts:
                    starts[id(fragment)] = number, start
                    waiting += [(other, start - by) for other, by in self._partners[id(fragment)]]
        return sorted(group, key=lambda each: starts[id(each)])

    def drop_copies(self, group: Group) -> None:
        """Keep each message in the first fragment that has it, with the text of the newest."""
        ends = {id(each): last_date(each.store) for each in group}
        for number, later in enumerate(group):
            partners = {id(other) for other, _ in self._partners[id(later)]}
            for earlier in (each for each in group[:number] if id(each) in partners):
                is_newer = ends[id(later)] >= ends[id(earlier)]
                ends[id(earlier)] = max(ends[id(earlier)], ends[id(later)])
                _drop_copies(earlier, later, is_newer=is_newer)

    def _may_be_one(self, one: ChannelFragment, other: ChannelFragment) -> bool:
        if one.path == other.path or (_is_known(one) and _is_known(other)):
            return False
        if self._group_of[id(one)] is self._group_of[id(other)]:
            return one.ids == "position"
        by_file = origin_of(one).named_after_file or origin_of(other).named_after_file
        return one.name == other.name or by_file or one.saved != other.saved

    def _overlap(self, earlier: ChannelFragment, later: ChannelFragment) -> bool:
        old, new = Sketch(earlier.store), Sketch(later.store)
        copies = _copies(earlier, later, old, new)
        shared = np.flatnonzero(copies != NO_COPY)
        # Somebody may have said one thing twice in a minute, just where one file ends.
        is_chance = len(shared) == 1 or len(shared) == len(old) == len(new) == 2
        if not len(shared) or (is_chance and not (earlier.saved or later.saved)):
            return False
        is_namesake = _base(earlier.name) == _base(later.name)
        # A whole copy under an unrelated name was made on purpose, unless dates show it to go on.
        whole = (max if new.dated.any() else min)(len(old), len(new))
        is_same = len(shared) < whole and is_same_chat(old, new, copies)
        if not (is_namesake or is_same or self._group_of[id(earlier)] is self._group_of[id(later)]):
            return False
        by = copies.item(shared[0]) - shared.item(0)
        self._partners[id(later)].append((earlier, by))
        self._partners[id(earlier)].append((later, -by))
        return True

    def _join(self, one: ChannelFragment, other: ChannelFragment) -> None:
        self._joined |= {id(one), id(other)}
        kept, emptied = self._group_of[id(one)], self._group_of[id(other)]
        if kept is not emptied:
            self._group_of.update(dict.fromkeys(map(id, emptied), kept))
            kept += emptied
            emptied.clear()


def first_date(store: Store) -> str:
    """Return the earlier of the times of the first and the last message, if either has a date."""
    return min(_dates_of_ends(store), default="")


def last_date(store: Store) -> str:
    """Return the later of those times. An export can list the newest message first."""
    return max(_dates_of_ends(store), default="")


def _dates_of_ends(store: Store) -> list[str]:
    ends = (*store[:_PROBES], *store[-_PROBES:])
    return [each.time[:19] for each in ends if each.time and "T" in each.time]


def _may_repeat(fragment: ChannelFragment) -> bool:
    # Labelled pieces and the corpus's samples bring their own context, which may be another's.
    is_sample = ".raw." in fragment.path.name or ".ascii." in fragment.path.name
    gold = fragment.gold
    return bool(fragment.store) and not (is_sample or gold.parents or gold.threads or gold.roles)


def _is_known(fragment: ChannelFragment) -> bool:
    return fragment.ids == "export" and fragment.key is not None


def _base(name: str) -> str:
    """Return a name without what browsers and file managers add to that of a second file."""
    return re.sub(r"(?i)(?:[ _-]*(?:\(\d+\)|copy(?: \d+)?))+$", "", name)


def _suspects(fragments: Group) -> Iterator[tuple[ChannelFragment, ChannelFragment]]:
    """Yield each pair of which one has some of the other's first messages."""
    starting_with = defaultdict(list)
    for number, fragment in enumerate(fragments):
        for message in islice((m for m in fragment.store if m.kind in SPOKEN), _PROBES):
            starting_with[_what_was_said(message)].append(number)
    pairs = {
        (min(number, other), max(number, other))
        for number, fragment in enumerate(fragments)
        for said in starting_with.keys() & map(_what_was_said, fragment.store)
        for other in starting_with[said]
    }
    return ((fragments[one], fragments[other]) for one, other in sorted(pairs))


def _continuations(groups: list[Group]) -> Iterator[tuple[ChannelFragment, ChannelFragment]]:
    """Pair saved results with a channel of the same name that covers another time."""
    by_name = defaultdict(list)
    for group in groups:
        if held := [each for each in group if each.store]:
            dates = [date for each in held for date in _dates_of_ends(each.store)] or [""]
            by_name[group[-1].name].append((min(dates), max(dates), held[-1]))
    for spans in by_name.values():
        spans.sort(key=itemgetter(0))
        for (_, stop, one), (start, _, other) in pairwise(spans):
            if stop <= start and (one.saved or other.saved):
                yield one, other


def _copies(earlier: ChannelFragment, later: ChannelFragment, old: Sketch, new: Sketch) -> Indexes:
    by_id = None if "position" in (earlier.ids, later.ids) else copies_by_id(old, new)
    return by_id if by_id is not None and (by_id != NO_COPY).any() else copies_by_content(old, new)


def _drop_copies(earlier: ChannelFragment, later: ChannelFragment, *, is_newer: bool) -> None:
    old, new = Sketch(earlier.store), Sketch(later.store)
    copies = _copies(earlier, later, old, new)
    kept_ids, edits = {}, {}
    for at in np.flatnonzero(copies != NO_COPY).tolist():
        first, copy = earlier.store[copies.item(at)], later.store[at]
        if first.id != copy.id:
            kept_ids[copy.id] = first.id
        if is_newer and first.text != copy.text:
            edits[first.id] = first._replace(text=copy.text, mentions=copy.mentions)
    if edits:
        earlier.revise(lambda m: edits.get(m.id, m))
    rest = (m for m, copy in zip(later.store.drain(), copies.data, strict=True) if copy == NO_COPY)
    later.store = Store(later.store.spool, (_with_ids(m, kept_ids) for m in rest))
    later.corrections = {
        kept_ids.get(id_, id_): renamed(gold, lambda each: kept_ids.get(each, each))
        for id_, gold in later.corrections.items()
    }


def _with_ids(message: Message, ids: Mapping[str, str]) -> Message:
    if not (message.reply_to in ids or message.export_thread in ids):
        return message
    reply_to, thread = (
        id_ and ids.get(id_, id_) for id_ in (message.reply_to, message.export_thread)
    )
    return message._replace(reply_to=reply_to, export_thread=thread)
