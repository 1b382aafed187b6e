"""Checking and normalising the messages that a program gives."""

from collections.abc import Iterable, Mapping, Sized
from pathlib import PurePath
from typing import Any, get_args

from unbraid.core.errors import InputError
from unbraid.core.log import Log
from unbraid.core.messages import Kind, Message
from unbraid.readers.channels.fragment import Part
from unbraid.readers.channels.merge import assemble
from unbraid.readers.channels.store import Spool, Store
from unbraid.readers.files.limits import LONGEST_RECORD
from unbraid.readers.problems import Remarks, excerpt
from unbraid.readers.tables.rows import Rows
from unbraid.readers.times.date_order import Dates
from unbraid.readers.times.timestamps import is_normal

_KINDS = get_args(Kind)


class _Refusals(Remarks):
    """A program's own data is mended by its author, so an odd item is an error."""

    def skip(self, where: int, why: str) -> None:
        place = self.place(where) if where else self.name
        raise InputError(f'{place}: {why}. Give a Message, or a dict with "speaker" and "text".')


def as_message(item: Message | Mapping[str, Any]) -> Message:
    """Check a Message or a dict, and write its ids and time as strings. It may be left no id."""
    rows = Rows("", _Refusals("The message"), Dates(), {}, numbered=False)
    message = _normalised(item, rows, 0)
    rows.remarks.warn()
    return message


class Checker:
    """Checks a stream's messages one by one. The keys of each shape of dict are looked up once."""

    def __init__(self) -> None:
        self._rows = Rows("", _Refusals("The message"), Dates(), {})

    def check(self, item: Message | Mapping[str, Any], position: int) -> Message:
        """Read a Message or a dict as `log_of` does. `position` stands in for a missing id."""
        self._rows.count = position
        message = _normalised(item, self._rows, 0)
        self._rows.gold.clear()
        self._rows.remarks.warn()
        return message


def log_of(items: Iterable[Message | Mapping[str, Any]]) -> Log:
    """Gather messages into channels, keeping their order."""
    rows = Rows("", _Refusals("The messages", "item"), dates := Dates(), {})
    spool, parts = Spool(), dict[str, Part]()
    if isinstance(items, Sized):
        spool.room = len(items)  # The caller holds them all already, so a file would save little.
    for number, item in enumerate(items, 1):
        message = _normalised(item, rows, number)
        if (name := message.channel) not in parts:
            gold = rows.gold[name]
            parts[name] = Part(
                name, "messages", PurePath(), Store(spool), "caller", None, False, gold
            )
        parts[name].add(message)
    order, doubt = dates.settle(in_order=True)
    if doubt or dates.used not in ([], [order]):
        rows.remarks.texts.append(
            f'The messages: dates such as "{next(iter(dates.seen))}" may have been read with day '
            "and month swapped. Give each time as a datetime or in ISO 8601."
        )
    rows.remarks.warn()
    return assemble(list(parts.values())) if parts else Log((), "messages")


def _normalised(item: Any, rows: Rows, number: int) -> Message:
    if isinstance(item, Message):
        if item.kind not in _KINDS:
            rows.remarks.skip(number, f"its kind is {excerpt(item.kind)}, not one of {_KINDS}")
        if _is_plain(item):
            rows.count += 1
            return item if item.id or not rows.numbered else item._replace(id=str(rows.count - 1))
        item = item._asdict()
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
