"""Putting the parts that files hold together as the channels of one log."""

import os
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from unbraid.core.errors import InputError
from unbraid.core.log import Channel, Log
from unbraid.core.messages import Message
from unbraid.readers.channels.fragment import Gold, Part
from unbraid.readers.channels.ordering import make_ids_unique, repeated_ids, sort_by_time
from unbraid.readers.channels.store import Store
from unbraid.readers.files.file_names import period_of, series_of, stem

_LISTED = 20


def assemble(parts: list[Part], *, channels: Sequence[str] = (), not_understood: int = 0) -> Log:
    """Merge, name, choose and sort the channels. `channels` are the names wanted; none for all."""
    for part in parts:
        part.flush()
    groups = list(_groups(parts))
    names = _names(groups)
    found, formats = [], []
    for at in _chosen(names, groups, channels):
        group = [part for part in groups[at] if part.store]
        if not group:
            continue
        whole = _joined(group)
        if whole.ids != "position":
            make_ids_unique(whole, overlapping=len(group) > 1)
        if whole.by_time:
            sort_by_time(whole, overlapping=len(group) > 1 and whole.ids == "export")
        gold = whole.gold
        if gold.threads and all(parents == (id_,) for id_, parents in gold.parents.items()):
            gold.parents = {}  # The column is there, but nobody filled it in.
        found.append(Channel(names[at], whole.store.named(names[at]), gold.parents, gold.threads))
        formats += [part.format for part in group]
    if channels and not found:
        raise InputError(f"{channels[0]}: this channel has no messages. Choose another.")
    system = sum([m.kind for m in block].count("system") for block in _blocks(found))
    return Log(tuple(found), ", ".join(dict.fromkeys(formats)), system, not_understood)


def answers_to(name: str, wanted: str) -> bool:
    """Say whether a user could mean this channel: case and `#` aside, or by a part of its path."""
    path, asked = (
        "".join(f"/{step.strip().lstrip('#')}" for step in text.casefold().split("/")) + "/"
        for text in (name, wanted)
    )
    return asked in path


def _blocks(channels: list[Channel]) -> Iterator[Sequence[Message]]:
    for channel in channels:
        messages = channel.messages
        yield from messages.blocks() if isinstance(messages, Store) else [messages]


def _groups(parts: list[Part]) -> Iterator[list[Part]]:
    by_key: dict[Hashable, list[Part]] = defaultdict(list)
    for number, part in enumerate(parts):
        by_key[number if part.key is None else (part.key, part.ids == "position")].append(part)
    for group in by_key.values():
        if len(group) > 1 and group[0].ids == "table" and _ids_clash(group):
            if not _is_series(group):
                yield from ([part] for part in group)
                continue
            for part in group:
                part.ids = "position"  # Each day's file counts from the start again.
        yield group


def _is_series(group: list[Part]) -> bool:
    return len(group) > 1 and all(series_of(part.path) for part in group)


def _ids_clash(group: list[Part]) -> bool:
    """Say whether tables use one id for different messages, and so are not one export."""
    suspects = repeated_ids([part.store for part in group])
    seen: dict[str, tuple[int, int]] = {}
    for number, part in enumerate(group if suspects else ()):
        for m in part.store:
            if hash(m.id) in suspects:
                content = hash((m.speaker, m.time or m.text))
                first_in, first = seen.setdefault(m.id, (number, content))
                if first_in != number and first != content:
                    return True
    return False


def _joined(group: list[Part]) -> Part:
    if len(group) == 1:
        return group[0]
    if _is_series(group):
        group.sort(key=lambda part: period_of(part.path))
    if group[0].ids == "position":
        for part, prefix in zip(group, _prefixes(group), strict=True):
            _prefix_ids(part, prefix)
    gold = Gold()
    for part in group:
        gold.parents |= part.gold.parents
        gold.threads |= part.gold.threads
    messages = chain.from_iterable(part.store.drain() for part in group)
    return replace(group[0], store=Store(group[0].store.spool, messages), gold=gold)


def _prefixes(group: list[Part]) -> list[str]:
    """Return the files' stems; or where those are alike, their dates; or else numbered stems."""
    stems = [stem(part.path) for part in group]
    for prefixes in (stems, [period_of(part.path) for part in group]):
        if len(set(prefixes) - {""}) == len(group):
            return prefixes
    return [f"{each}.{number}" for number, each in enumerate(stems)]


def _prefix_ids(part: Part, prefix: str) -> None:
    def full(id_: str) -> str:
        return f"{prefix}:{id_}"

    part.revise(
        lambda m: Message._make(
            (*m[:2], full(m.id), *m[3:10], *(mark and full(mark) for mark in m[10:]))
        )
    )
    part.gold = Gold(
        {full(id_): tuple(map(full, parents)) for id_, parents in part.gold.parents.items()},
        {full(id_): thread for id_, thread in part.gold.threads.items()},
    )


def _names(groups: list[list[Part]]) -> list[str]:
    names = []
    for group in groups:
        part, series = group[-1], _is_series(group) and series_of(group[-1].path)
        names.append(series[1] if series and part.key == series else part.name)
    clashing = defaultdict(list)
    for at, name in enumerate(names):
        clashing[name].append(at)
    for name, rivals in clashing.items():
        if len(rivals) > 1:
            paths = _told_apart([groups[at][0] for at in rivals], name)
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


def _told_apart(parts: list[Part], name: str) -> list[str]:
    """Qualify a name by the folders in which the files differ, or else by the files' names."""
    if len({part.path for part in parts}) == 1:
        return [name] * len(parts)
    by_folder = len({part.path.parent for part in parts}) == len({part.path for part in parts})
    paths = [(part.path.parent if by_folder else part.path).parts for part in parts]
    levels = list(zip(*paths, strict=False))[:-1]
    common = next((at for at, level in enumerate(levels) if len(set(level)) > 1), len(levels))
    steps = [[step for step in path[common:] if step != os.sep] for path in paths]
    return [
        "/".join(own if own and name in (own[-1], own[-1].split(".")[0]) else [*own, name])
        for own in steps
    ]


def _chosen(names: list[str], groups: list[list[Part]], wanted: Sequence[str]) -> list[int]:
    if not wanted:
        return list(range(len(names)))
    chosen: set[int] = set()
    for asked in wanted:
        found = [at for at, name in enumerate(names) if name == asked] or [
            at
            for at, name in enumerate(names)
            if answers_to(name, asked) or answers_to(groups[at][0].name, asked)
        ]
        if not found:
            more = ", and more that `unbraid channels` lists" if len(names) > _LISTED else ""
            raise InputError(
                f"{asked}: no such channel. Choose from: {', '.join(names[:_LISTED])}{more}."
            )
        chosen.update(found)
    return sorted(chosen)
