"""Leaving out saved outputs that lie beside the logs that they were made from."""

from collections.abc import Collection
from pathlib import PurePath

from unbraid.core.errors import warn
from unbraid.core.messages import Message
from unbraid.readers.channels.fragment import ChannelFragment

_SAMPLE = 20
"""A table repeats the logs if they hold so many of its first messages, and of its last."""


def without_own_output(
    fragments: list[ChannelFragment], named: Collection[PurePath]
) -> list[ChannelFragment]:
    """Return the fragments less those that would give the logs' messages a second time.

    Saved records are known by their fields, and stay only if the user `named` them and they repeat
    no log. Other outputs, such as labels or a ConvoKit corpus, are tables that repeat a log.
    """
    held = [each for each in fragments if each.store]
    if all(each.saved for each in held):
        return fragments
    found = [each for each in held if each.saved and each.path not in named]
    skipped = dict.fromkeys(each.path for each in found)
    held = [each for each in held if each.path not in skipped]
    tables = [e for e in held if e.saved or (e.ids == "table" and e.path not in named)]
    logs = [each for each in held if each.ids != "table" and not each.saved]
    if not logs:
        tables, logs = [e for e in held if e.saved], [e for e in held if not e.saved]
    skipped |= dict.fromkeys(_repeating(tables, logs))
    for path in skipped:
        warn(
            f"{path}: holds saved results or a copy of a log, so it is skipped. "
            "To read it, name that file alone."
        )
    return [each for each in fragments if each.path not in skipped]


def _repeating(tables: list[ChannelFragment], logs: list[ChannelFragment]) -> list[PurePath]:
    """Return the files all of whose tables repeat the logs."""
    samples: dict[PurePath, set[tuple[str, str, str]]] = {}
    for table in tables:
        ends = (*table.store[:_SAMPLE], *table.store[-_SAMPLE:])
        samples.setdefault(table.path, set()).update(map(_identity, ends))
    unseen = set().union(*samples.values())
    for log in logs if unseen else ():
        unseen.difference_update(map(_identity, log.store))
    return [path for path, sample in samples.items() if unseen.isdisjoint(sample)]


def _identity(message: Message) -> tuple[str, str, str]:
    # In an output, an id may have its file's or its channel's name before it.
    return message.id.rpartition(":")[2], message.speaker, message.text
