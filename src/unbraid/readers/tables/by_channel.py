"""Dividing a file's table into channels."""

from collections.abc import Iterable
from itertools import groupby, islice
from operator import attrgetter

from unbraid.core.messages import Message
from unbraid.readers.channels.fragment import Part
from unbraid.readers.context import Reading
from unbraid.readers.files.file_names import series_of
from unbraid.readers.tables.rows import Rows

_BATCH = 16_384


def rows_for(reading: Reading) -> Rows:
    """Start on the table in a file."""
    return Rows(reading.stem, reading.remarks, reading.dates, reading.options.columns)


def gather(reading: Reading, format: str, rows: Rows, messages: Iterable[Message | None]) -> None:
    """Sort a table's messages into a part for each channel."""
    parts: dict[str, Part] = {}
    remaining, channel_of = filter(None, messages), attrgetter("channel")
    while batch := list(islice(remaining, _BATCH)):
        for name in dict.fromkeys(map(channel_of, batch)):
            parts[name] = parts.get(name) or reading.part(format, name)
        for name, group in groupby(sorted(batch, key=channel_of), channel_of):
            parts[name].store.extend(group)
    rows.check()
    for name, part in parts.items():
        part.ids = "table" if "id" in rows.fields_found else "position"
        named = "channel" in rows.fields_found or name != reading.stem
        part.key = name if named else series_of(reading.source.path)
        part.gold, part.by_time = rows.gold[name], not rows.own_output
