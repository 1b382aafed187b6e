"""Turning the rows of any table into messages."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, count, repeat
from operator import itemgetter
from typing import Any, NamedTuple

from unbraid.core.messages import Message, from_columns
from unbraid.readers.channels.fragment import Gold
from unbraid.readers.files.limits import LONGEST_RECORD, too_long
from unbraid.readers.problems import Problems, excerpt
from unbraid.readers.tables.bots import is_bot
from unbraid.readers.tables.columns import (
    FIELDS,
    check_names,
    find_columns,
    is_own_output,
    missing_column,
)
from unbraid.readers.tables.deletions import DELETIONS
from unbraid.readers.tables.gold import COLUMNS, add_labels
from unbraid.readers.tables.rounded_ids import is_rounded
from unbraid.readers.tables.unnamed_time import UnnamedTime
from unbraid.readers.tables.values import as_flag, as_id, as_list, as_name, as_text, as_words, inner
from unbraid.readers.times.date_order import Dates
from unbraid.readers.times.timestamps import Stamps, plain_times

_KINDS = {kind: kind for kind in ("message", "action", "reaction", "system")} | {"emote": "action"}
_KINDS |= dict.fromkeys(("deleted", "message_deleted", "tombstone", "revoked"), "system")
_USUAL = FIELDS[:6]
_RECENT_TIME = re.compile(r"\b(?:20\d\d\b|1\d{9})")
# A word for the half of the day may come first, as in 下午3:05.
_ONLY_CLOCK = re.compile(r"\D{0,12}\d\d?(?:[:時时点點시h]| h |\.\d\d\D*$)(?!.*\d[-/]\d\d?[-/]\d)")
_LAYOUTS_KEPT = 256


class Layout(NamedTuple):
    """Where a row has each field. The getters need None added to the row, for missing fields.

    Attributes:
        unused: If no column is named as a time: the columns that could hold one, by name.
    """

    columns: dict[str, int]
    usual: Callable[[Sequence[Any]], tuple[Any, ...]]
    others: Callable[[Sequence[Any]], tuple[Any, ...]] | None
    lacks: str | None
    own_output: bool
    labelled: bool
    unused: dict[str, int]


class Rows:
    """Reads the rows of one table.

    Attributes:
        count: How many records have been read. The next one's id is this, unless it has its own.
        gold: The labels found, by channel.
        rounded: The ids that replies and threads name as floats, which lack their last digits.
    """

    def __init__(
        self,
        channel: str,
        problems: Problems,
        dates: Dates,
        chosen: Mapping[str, str],
    ) -> None:
        check_names(chosen)
        self.channel, self.problems, self.chosen = channel, problems, chosen
        self.count = 0
        self.gold: dict[str, Gold] = defaultdict(Gold)
        self.fields_found: set[str] = set()
        self.own_output = False
        self.rounded: set[str] = set()
        self._stamps = Stamps(dates)
        self._unnamed_time = UnnamedTime(problems.name)
        self._layouts: dict[tuple[Any, ...], Layout] = {}
        self._nested = [name for name in chosen.values() if "." in name]
        self._first_header: tuple[Any, ...] | None = None

    def layout(self, header: tuple[Any, ...]) -> Layout:
        """Find the columns in a header, or in the keys of a record."""
        columns = find_columns(header, self.chosen)
        places = [columns.get(field, -1) for field in FIELDS]
        has_others = any(field not in _USUAL for field in columns)
        layout = Layout(
            columns,
            itemgetter(*places[: len(_USUAL)]),
            itemgetter(*places[len(_USUAL) : -1]) if has_others else None,
            next((field for field in ("text", "speaker") if field not in columns), None),
            is_own_output(header),
            not COLUMNS.isdisjoint(columns),
            {} if "time" in columns else _unused(header, columns),
        )
        if len(self._layouts) >= _LAYOUTS_KEPT:
            self._layouts.clear()
        self._layouts[header] = layout
        self._first_header = self._first_header or header
        self.fields_found.update(columns)
        self.own_output |= layout.own_output
        return layout

    def check(self) -> None:
        """Refuse a table that lacks a needed column, or one that the user named."""
        for field in ("text", "speaker", *self.chosen):
            if self._first_header is not None and field not in self.fields_found:
                raise missing_column(self.problems.name, self._first_header, field, self.chosen)

    def of_record(self, record: Any, where: int) -> Message | None:
        """Read a JSON object or a dict. A bad one is skipped with a warning."""
        if type(record) is not dict and not isinstance(record, Mapping):
            self.skip(where, f"{excerpt(record)} is not a record with a speaker and a text")
            return None
        if self._nested:
            record = {**{name: _at_path(record, name) for name in self._nested}, **record}
            record = {k: v for k, v in record.items() if v is not None or k not in self._nested}
        header = tuple(record)
        layout = self._layouts.get(header) or self.layout(header)
        if layout.lacks and not self._is_whole(layout, record):
            self.skip(where, f"this record has no {layout.lacks}")
            return None
        return self.of_row((*record.values(), None), layout, where)

    def of_plain_records(self, records: list[Any]) -> list[Message] | None:
        """Read records a column at a time, for speed. Returns None if any needs `of_record`."""
        if set(map(type, records)) != {dict} or len(headers := set(map(tuple, records))) > 1:
            return None
        header = headers.pop()
        layout = self._layouts.get(header) or self.layout(header)
        if layout.lacks or layout.others or self._nested:
            return None
        if layout.unused and self._unnamed_time.is_possible:
            return None
        columns = zip(*map(dict.values, records), strict=True)
        texts, speakers, ids, stamps, channels, replies = layout.usual([*columns, ()])
        if set(map(type, chain(texts, speakers, channels))) != {str} or not all(speakers):
            return None
        if not DELETIONS.isdisjoint(texts) or any(map(is_rounded, filter(None, replies))):
            return None
        try:
            times = plain_times(stamps)
            own_ids, targets = list(map(as_id, ids)), list(map(as_id, replies))
        except (TypeError, ValueError, OverflowError, RecursionError):
            return None
        names, rooms = list(map(str.strip, speakers)), list(map(str.strip, channels))
        if not (all(own_ids) and all(rooms)):
            return None
        numbers, self.count = map(str, count(self.count)), self.count + len(records)
        nothing = repeat(None)
        fields = (
            *(names, texts, own_ids or numbers, times or nothing, rooms or repeat(self.channel)),
            *(repeat("message"), nothing, map(is_bot, names), repeat(()), nothing),
            *(targets or nothing, nothing, nothing),
        )
        return from_columns(fields, strict=False)

    def _is_whole(self, layout: Layout, record: Mapping[Any, Any]) -> bool:
        """Say whether a record is an attachment without text or a system line without a speaker."""
        if layout.lacks == "text":
            return {"speaker", "media"} <= layout.columns.keys()
        return inner(record, ("kind", "type")) == "system"

    def skip(self, where: int, why: str) -> None:
        """Leave out a record. It is still counted, so that later records keep their ids."""
        self.count += 1
        self.problems.skip(where, why)

    def of_row(self, row: Sequence[Any], layout: Layout, where: int) -> Message | None:
        """Read a row that has None added at its end. A bad one is skipped with a warning."""
        try:
            message = self._message(row, layout, where)
        except (TypeError, ValueError, RecursionError) as error:
            self.skip(where, f"this record cannot be read: {error}")
            return None
        if not (message.speaker or message.text or message.time or layout.own_output):
            self.skip(where, "this record has no speaker, no text and no time")  # A row of totals.
            return None
        self.count += 1
        return message

    def _message(self, row: Sequence[Any], layout: Layout, where: int) -> Message:
        text, who, id_, stamp, channel, reply_to = layout.usual(row)
        if stamp is None and "time" not in layout.columns and self._unnamed_time.is_possible:
            # The object that holds the text may hold the time too.
            around_text = {"text": layout.columns["text"]} if type(text) is dict else {}
            stamp = self._unnamed_time.stamp_in(row, layout.unused | around_text)
        if type(text) is not str:
            text = as_words(text)
        if len(text) > LONGEST_RECORD:
            raise too_long(self.problems.place(where))
        speaker = who.strip() if type(who) is str else as_name(who)
        id_ = (id_ is not None and as_id(id_)) or str(self.count)
        channel = (channel is not None and as_name(channel)) or self.channel
        reply_to = None if reply_to is None else self._target(reply_to, where)
        thread = kind = speaker_id = bot = url = category = None
        mentions: tuple[str, ...] = ()
        if layout.others:
            thread, kind, speaker_id, bot, named, url, category, *_, deleted, day = layout.others(
                row
            )
            if day and stamp is not None and _ONLY_CLOCK.match(shown := as_text(stamp)):
                shown = re.sub(r"^(\d\d?)\.", r"\1:", shown)  # In ISO, a dot starts a fraction.
                stamp = f"{as_text(day)[:10] if hasattr(day, 'year') else day} {shown}"
            thread = None if thread is None else self._target(thread, where)
            speaker_id = None if speaker_id is None else self._optional(as_id, speaker_id, where)
            kind = _KINDS.get(kind.strip().lower()) if isinstance(kind, str) else None
            if deleted is not None and _marks_deletion(deleted):
                kind = "system"
            url = (url or None) if type(url) is str else None
            category = (category or None) if type(category) is str else None
            if named is not None and (names := as_list(named, "[,;]")):
                mentions = tuple(filter(None, (self._optional(as_name, n, where) for n in names)))
            if layout.labelled:
                add_labels(self.gold[channel], id_, row, layout.columns)
        if text in DELETIONS and not layout.own_output:
            kind = "system"
        if type(who) is dict:
            speaker_id = speaker_id or as_id(inner(who, ("id", "userid")))
            bot = inner(who, ("isbot", "bot")) if bot is None else bot
        bot = is_bot(speaker) if bot is None else bot is not False and as_flag(bot)
        try:
            time = self._stamps.read(stamp, where)
        except ValueError:
            time = None
            self.problems.note(
                where,
                f"{excerpt(stamp)} is not a time, so the message has none. "
                "Write it as in 2025-04-03T09:30:00, or check --date-order and --time-column.",
                "times cannot be read",
            )
        fields = (speaker, text, id_, time, channel, kind or "message", speaker_id, bot, mentions)
        return tuple.__new__(Message, (*fields, url, reply_to, thread, category))

    def _optional(self, read: Callable[[Any], str | None], value: Any, where: int) -> str | None:
        """Read an optional field. A bad value is left out with a warning; the message is kept."""
        try:
            return read(value)
        except TypeError:
            text = f"{excerpt(value)} is not an id or a name, so the message is read without it."
            self.problems.note(where, text, "fields are left out")
            return None

    def _target(self, value: Any, where: int) -> str | None:
        id_ = self._optional(as_id, value, where)
        if id_ and is_rounded(value):
            self.rounded.add(id_)
        return id_


def _unused(header: tuple[Any, ...], columns: Mapping[str, int]) -> dict[str, int]:
    return {str(name): at for at, name in enumerate(header) if at not in columns.values()}


def _marks_deletion(value: Any) -> bool:
    """Say whether a cell is a yes, or the time of a deletion."""
    return as_flag(value) or bool(_RECENT_TIME.search(str(value)[:40]))


def _at_path(record: Any, path: str) -> Any:
    for step in path.split("."):
        record = record.get(step) if isinstance(record, Mapping) else None
    return record
