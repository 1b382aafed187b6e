"""Joining the fragments that files hold into the channels of one log."""

import os
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain

from unbraid.core.corrections import ChannelCorrections, Correction, Corrections, renamed
from unbraid.core.errors import InputError
from unbraid.core.log import Channel, Log
from unbraid.core.messages import Message
from unbraid.readers.channels.copies import Overlaps, last_date
from unbraid.readers.channels.fragment import ChannelFragment, Gold
from unbraid.readers.channels.ordering import (
    likenesses,
    make_ids_unique,
    repeated_ids,
    sort_by_time,
)
from unbraid.readers.channels.origin import origin_of
from unbraid.readers.channels.store import Store
from unbraid.readers.choice import ChannelChoice
from unbraid.readers.files.file_names import period_of, series_of, stem

_ALL = ChannelChoice()


def assemble(
    fragments: list[ChannelFragment], *, channels: ChannelChoice = _ALL, not_understood: int = 0
) -> Log:
    """Merge, name, choose and sort the channels."""
    for fragment in fragments:
        fragment.flush()
    overlaps = Overlaps(list(_groups(fragments)))
    groups, said = overlaps.groups, dict[str | None, ChannelCorrections]()
    names = _names(groups)
    found, formats = [], []
    chosen = set(channels.among(dict(zip(names, map(_category, groups), strict=True))))
    for at, name in enumerate(names):
        group = [fragment for fragment in groups[at] if fragment.store]
        if not group or name not in chosen:
            continue
        if _is_series(group):
            group.sort(key=lambda fragment: period_of(fragment.path))
        group.sort(key=lambda fragment: fragment.page)
        if overlaps.are_in(group):
            group = overlaps.in_order(group)
            _make_joinable(group)
            overlaps.drop_copies(group)
        elif len(group) > 1 and group[0].ids == "position":
            _prefix_each(group)
        elif group[0].by_time and not group[-1].page and not _is_series(group):
            # Of the copies of a message, the last is kept, and that should be the newest.
            group.sort(key=lambda fragment: last_date(fragment.store))
        file_ends = list(accumulate(len(fragment.store) for fragment in group))
        whole = _joined(group)
        rows = (row for each in group for row in each.corrections.items())
        if own := {id_: Correction(gold, name) for id_, gold in rows}:
            said[name] = ChannelCorrections(own)
        if whole.ids != "position":
            make_ids_unique(whole, file_ends=file_ends)
        if whole.by_time:
            sort_by_time(whole, overlapping=len(group) > 1 and whole.ids == "export")
        if whole.has_named_threads:
            whole.root_named_threads()
        gold = whole.gold
        if gold.threads and all(parents == (id_,) for id_, parents in gold.parents.items()):
            gold.parents = {}  # The column is there, but nobody filled it in.
        found.append(
            Channel(
                name,
                whole.store.named(name),
                gold.parents,
                gold.threads,
                gold.roles,
                gold.blank,
                export_key=str(whole.key) if whole.key and whole.ids == "export" else "",
                origin=origin_of(whole),
            )
        )
        formats += [fragment.format for fragment in group]
    if channels.wanted and not found:
        raise InputError(f"{channels.wanted[0]}: this channel has no messages. Choose another.")
    system = sum([m.kind for m in block].count("system") for block in _blocks(found))
    formats_read, corrections = ", ".join(dict.fromkeys(formats)), Corrections(channels=said)
    return Log(tuple(found), formats_read, system, not_understood, corrections=corrections)


def _blocks(channels: list[Channel]) -> Iterator[Sequence[Message]]:
    for channel in channels:
        messages = channel.messages
        yield from messages.blocks() if isinstance(messages, Store) else [messages]


def _groups(fragments: list[ChannelFragment]) -> Iterator[list[ChannelFragment]]:
    by_key: dict[Hashable, list[ChannelFragment]] = defaultdict(list)
    for number, fragment in enumerate(fragments):
        by_key[
            number if fragment.key is None else (fragment.key, fragment.ids == "position")
        ].append(fragment)
    for group in by_key.values():
        if len(group) > 1 and group[0].ids == "table" and _ids_clash(group):
            if not _is_series(group):
                yield from ([fragment] for fragment in group)
                continue
            for fragment in group:
                fragment.ids = "position"  # Each day's file counts from the start again.
        yield group


def _is_series(group: list[ChannelFragment]) -> bool:
    return len(group) > 1 and all(series_of(fragment.path) for fragment in group)


def _ids_clash(group: list[ChannelFragment]) -> bool:
    """Say whether tables use one id for different messages, and so are not one export."""
    suspects = repeated_ids([fragment.store for fragment in group])
    first_file_of: dict[str, int] = {}
    seen: set[int] = set()
    for number, fragment in enumerate(group if suspects else ()):
        for m in fragment.store:
            if hash(m.id) in suspects:
                keys = likenesses(m, fragment.ids)
                if first_file_of.setdefault(m.id, number) != number and seen.isdisjoint(keys):
                    return True
                seen.update(keys)
    return False


def _joined(group: list[ChannelFragment]) -> ChannelFragment:
    if len(group) == 1:
        return group[0]
    gold = Gold()
    for fragment in group:
        gold.parents |= fragment.gold.parents
        gold.threads |= fragment.gold.threads
        gold.blank |= fragment.gold.blank
        gold.roles.update(fragment.gold.roles)
    messages = chain.from_iterable(fragment.store.drain() for fragment in group)
    return replace(group[0], store=Store(group[0].store.spool, messages), gold=gold)


def _make_joinable(group: list[ChannelFragment]) -> None:
    """Prepare fragments that may come from different kinds of export to be joined."""
    for fragment in group:
        if fragment.has_named_threads and not all(each.has_named_threads for each in group):
            fragment.root_named_threads()
            fragment.has_named_threads = False
    tables = [fragment for fragment in group if fragment.ids == "table"]
    if len(tables) > 1 and _ids_clash(tables):
        for fragment in tables[1:] if tables[0].saved else tables:
            fragment.ids = "position"
    _prefix_each(group)


def _prefix_each(group: list[ChannelFragment]) -> None:
    """Tell apart the ids that are only positions in their files."""
    for fragment, prefix in zip(group, _prefixes(group), strict=True):
        if fragment.ids == "position":
            _prefix_ids(fragment, prefix)


def _prefixes(group: list[ChannelFragment]) -> list[str]:
    """Return a distinct id prefix for each file: its stem, its date, or else a numbered stem."""
    stems = [stem(fragment.path) for fragment in group]
    for prefixes in (stems, [period_of(fragment.path) for fragment in group]):
        if len(set(prefixes) - {""}) == len(group):
            return prefixes
    return [f"{each}.{number}" for number, each in enumerate(stems)]


def _prefix_ids(fragment: ChannelFragment, prefix: str) -> None:
    def full(id_: str) -> str:
        return f"{prefix}:{id_}"

    fragment.revise(
        lambda m: Message._make(
            (*m[:2], full(m.id), *m[3:10], *(mark and full(mark) for mark in m[10:12]), m[12])
        )
    )
    fragment.corrections = {full(k): renamed(v, full) for k, v in fragment.corrections.items()}
    fragment.gold = Gold(
        {full(id_): tuple(map(full, parents)) for id_, parents in fragment.gold.parents.items()},
        {full(id_): thread for id_, thread in fragment.gold.threads.items()},
        fragment.gold.roles.renamed(full),
        set(map(full, fragment.gold.blank)),
    )


def _names(groups: list[list[ChannelFragment]]) -> list[str]:
    names = []
    for group in groups:
        fragment, series = group[-1], _is_series(group) and series_of(group[-1].path)
        names.append(series[1] if series and fragment.key == series else fragment.name)
    clashing = defaultdict(list)
    for at, name in enumerate(names):
        clashing[name].append(at)
    for name, rivals in clashing.items():
        if len(rivals) > 1:
            paths = _qualified_names([groups[at][0] for at in rivals], name)
            for at, path in zip(rivals, paths, strict=True):
                names[at] = path
    uses: Counter[str] = Counter()
    taken = set(names)
    for at, name in enumerate(names):
        uses[name] += 1
        if uses[name] > 1:  # Two chats of one file can have the same name.
            while f"{name} ({uses[name]})" in taken:
                uses[name] += 1
            names[at] = f"{name} ({uses[name]})"
    return names


def _qualified_names(fragments: list[ChannelFragment], name: str) -> list[str]:
    """Qualify a name by the folders in which the files differ, or else by the files' names."""
    if len({fragment.path for fragment in fragments}) == 1:
        return [name] * len(fragments)
    by_folder = len({fragment.path.parent for fragment in fragments}) == len(
        {fragment.path for fragment in fragments}
    )
    paths = [(fragment.path.parent if by_folder else fragment.path).parts for fragment in fragments]
    levels = list(zip(*paths, strict=False))[:-1]
    common = next((at for at, level in enumerate(levels) if len(set(level)) > 1), len(levels))
    steps = [[step for step in path[common:] if step != os.sep] for path in paths]
    return [
        "/".join(own if own and name in (own[-1], own[-1].split(".")[0]) else [*own, name])
        for own in steps
    ]


def _category(group: list[ChannelFragment]) -> str | None:
    return next((each.store[-1].channel_category for each in reversed(group) if each.store), None)
