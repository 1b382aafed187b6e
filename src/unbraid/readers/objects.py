"""Checking and normalising the messages that a program gives."""

from collections.abc import Iterable, Mapping, Sized
from pathlib import PurePath
from typing import Any, get_args

from unbraid.core.errors import InputError, warn
from unbraid.core.log import Log
from unbraid.core.messages import Kind, Message
from unbraid.readers.channels.fragment import ChannelFragment
from unbraid.readers.channels.merge import assemble
from unbraid.readers.channels.store import Spool, Store
from unbraid.readers.files.limits import LONGEST_RECORD
from unbraid.readers.problems import Problems, excerpt
from unbraid.readers.tables.rounded_ids import restore_targets
from unbraid.readers.tables.rows import Rows
from unbraid.readers.times.date_order import Dates
from unbraid.readers.times.timestamps import is_normal

_KINDS = get_args(Kind)


class _RaisingProblems(Problems):
    """Raises for a bad item instead of skipping it, since the caller can mend their own data."""

    def skip(self, where: int, why: str) -> None:
        place = self.place(where) if where else self.name
        raise InputError(f'{place}: {why}. Give a Message, or a dict with "speaker" and "text".')


class Checker:
    """Checks a stream's messages one by one. The keys of each shape of dict are looked up once."""

    def __init__(self) -> None:
        self._rows = Rows("", _RaisingProblems("The message"), Dates(), {})

    def check(self, item: Message | Mapping[str, Any], position: int) -> Message:
        """Read a Message or a dict as `log_of` does. `position` stands in for a missing id."""
        self._rows.count = position
        message = _normalised(item, self._rows, 0)
        self._rows.gold.clear()
        if self._rows.rounded:
            self._rows.rounded.clear()
            warn("A message names a long id as a float, which is not exact. Give ids as strings.")
        self._rows.problems.warn()
        return message


def log_of(items: Iterable[Message | Mapping[str, Any]]) -> Log:
    """Gather messages into channels, keeping their order."""
    rows = Rows("", _RaisingProblems("The messages", "item"), dates := Dates(), {})
    spool, fragments = Spool(), dict[str, ChannelFragment]()
    if isinstance(items, Sized):
        spool.room = len(items)  # They are all in memory already, so none goes to disk.
    for number, item in enumerate(items, 1):
        message = _normalised(item, rows, number)
        if (name := message.channel) not in fragments:
            gold = rows.gold[name]
            fragments[name] = ChannelFragment(
                name, "messages", PurePath(), Store(spool), "caller", None, False, gold
            )
        fragments[name].add(message)
    for fragment in fragments.values() if rows.rounded else ():
        restore_targets(fragment, rows.rounded)
    order, doubt = dates.settle(in_order=True)
    if doubt or dates.used not in ([], [order]):
        rows.problems.texts.append(
            f'The messages: dates such as "{next(iter(dates.seen))}" may have been read with day '
            "and month swapped. Give each time as a datetime or in ISO 8601."
        )
    rows.problems.warn()
    return assemble(list(fragments.values())) if fragments else Log((), "messages")


def _normalised(item: Any, rows: Rows, number: int) -> Message:
    if isinstance(item, Message):
        if item.kind not in _KINDS:
            rows.problems.skip(number, f"its kind is {excerpt(item.kind)}, not one of {_KINDS}")
        if _is_plain(item):
            rows.count += 1
            return item if item.id else item._replace(id=str(rows.count - 1))
        message = rows.of_record(item._asdict(), number)
        assert message is not None
        return message._replace(kind=item.kind)
    message = rows.of_record(item, number)
    assert message is not None
    return message


def _is_plain(m: Message) -> bool:
    """Say whether a message is already as a reader would give it."""
    return (
        all(type(each) is str for each in (m.speaker, m.text, m.id, m.channel))
        and all(each is None or type(each) is str for each in (m.time, m.speaker_id, *m[9:]))
        and (type(m.bot), type(m.mentions)) == (bool, tuple)
        and all(type(name) is str for name in m.mentions)
        and "" not in (m.reply_to, m.export_thread)
        and len(m.text) <= LONGEST_RECORD
        and (m.time is None or is_normal(m.time))
    )
