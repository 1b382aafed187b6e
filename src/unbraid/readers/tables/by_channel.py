"""Dividing a file's table into channels."""

from collections.abc import Iterable
from itertools import groupby, islice
from operator import attrgetter

from unbraid.core.messages import Message
from unbraid.readers.channels.fragment import ChannelFragment
from unbraid.readers.context import ReadContext
from unbraid.readers.files.file_names import series_of
from unbraid.readers.tables.rounded_ids import restore_targets
from unbraid.readers.tables.rows import Rows

_BATCH = 16_384


def rows_for(context: ReadContext) -> Rows:
    """Return a reader of rows for the table in a file."""
    return Rows(context.stem, context.problems, context.dates, context.options.columns)


def add_by_channel(
    context: ReadContext, format: str, rows: Rows, messages: Iterable[Message | None]
) -> None:
    """Sort a table's messages into a fragment for each channel."""
    fragments: dict[str, ChannelFragment] = {}
    remaining, channel_of = filter(None, messages), attrgetter("channel")
    while batch := list(islice(remaining, _BATCH)):
        for name in dict.fromkeys(map(channel_of, batch)):
            fragments[name] = fragments.get(name) or context.fragment(format, name)
        for name, group in groupby(sorted(batch, key=channel_of), channel_of):
            fragments[name].store.extend(group)
    rows.check()
    for name, fragment in fragments.items():
        fragment.ids = "table" if "id" in rows.fields_found else "position"
        named = "channel" in rows.fields_found or name != context.stem
        # A labelled piece brings its own context, so it is not one day of a longer log.
        piece = "context" in rows.fields_found and rows.gold[name].parents
        fragment.key = name if named else None if piece else series_of(context.source.path)
        fragment.gold, fragment.by_time = rows.gold[name], not rows.own_output
        fragment.saved = rows.own_output
        if rows.rounded:
            restore_targets(fragment, rows.rounded)
