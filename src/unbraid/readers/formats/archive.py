"""The messages of unbraid's own archive, to be split again. `archive/` reads their links."""

import json
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

from unbraid.core.errors import InputError
from unbraid.core.messages import Message
from unbraid.readers.context import EmptyError, ReadContext
from unbraid.readers.files.archive_file import opened_to_read, starts_archive
from unbraid.readers.formats.file_base import FileFormat


def read(context: ReadContext) -> None:
    """Add each channel's messages, with what people have said of them."""
    path = Path(context.source.path)
    if not (path.is_absolute() and path.is_file()):
        raise InputError(
            f"{context.name}: is an archive, which cannot be read from a pipe or a zip. Give its "
            "own path."
        )
    with opened_to_read(path) as connection:
        # The columns are taken by name, since each version of the schema has more of them.
        rows = connection.execute(
            "SELECT * FROM messages LEFT JOIN texts ON key = text_key ORDER BY channel, position"
        )
        names = [column[0] for column in rows.description]
        said: dict[str, Any] = {}

        def message_of(cells: tuple[Any, ...]) -> Message:
            row = dict(zip(names, cells, strict=True))
            mentions = tuple(json.loads(row["given_mentions"]))
            row.update(text=row["text"] or "", bot=bool(row["bot"]), mentions=mentions)
            if row["correction"]:
                said.setdefault(row["channel"], {})[row["id"]] = json.loads(row["correction"])
            return Message._make(map(row.get, Message._fields))

        for name, messages in groupby(map(message_of, rows), attrgetter("channel")):
            fragment = context.fragment("archive", name, key=name, ids="table")
            fragment.store.extend(messages)
            fragment.by_time, fragment.saved, fragment.corrections = False, True, said.get(name, {})
    if not context.fragments:
        raise EmptyError(f"{context.name}: holds no messages yet. Store some with unbraid add.")


FORMAT = FileFormat("archive", lambda context: starts_archive(context.first_bytes), read)
