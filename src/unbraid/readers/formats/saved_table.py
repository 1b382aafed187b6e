"""The CSV and Parquet tables that unbraid wrote, as rows that have its records' fields."""

import json
from collections.abc import Iterator
from typing import Any

from unbraid.core.errors import require
from unbraid.core.records import nested_fields
from unbraid.readers.context import NotChatError, Options, ReadContext
from unbraid.readers.files.sources import Source, explained
from unbraid.readers.formats import delimited
from unbraid.readers.tables.by_channel import rows_for
from unbraid.readers.tables.columns import is_own_output

Rows = Iterator[dict[str, Any]]

_JSON_CELLS = nested_fields()
_NEEDED = {"speaker": "", "text": "", "parent": None}
"""What an empty cell means in the fields that have no default."""


def saved_rows(file: Source) -> Rows | None:
    """Return the rows of a table of records, or None if the file is no such table.

    Numbers and flags from a CSV file are still text.
    """
    context = ReadContext(file, Options(), lambda _: None)
    if context.first_bytes.startswith(b"PAR1"):
        return _parquet_rows(file)
    if b"{" in context.first_bytes[:4]:
        return None
    try:
        header = delimited.find_header(context.head.split("\n"), {})
    except NotChatError:
        return None
    if header and is_own_output(header.names) and {"speaker", "text"} <= header.known:
        return _csv_rows(context, header)
    return None


def _csv_rows(context: ReadContext, header: delimited.Header) -> Rows:
    rows = rows_for(context)
    for message, cells in delimited.messages(context, header, rows, rows.layout(header.names)):
        filled = {name: cell for name, cell in zip(header.names, cells, strict=False) if cell}
        yield _completed(filled) | {"time": message.time}
    context.problems.warn()


def _completed(filled: dict[str, Any]) -> dict[str, Any]:
    """Return a row's record, given its cells that are not empty."""
    texts = (name for name in _JSON_CELLS if isinstance(filled.get(name), str))
    return _NEEDED | filled | {name: _from_json(filled[name]) for name in texts}


def _from_json(cell: str) -> Any:
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        return cell  # It is refused, by the field's name, when the record is checked.


def _parquet_rows(file: Source) -> Rows:
    parquet = require("pyarrow.parquet", extra="parquet", purpose=f"{file.name}: Parquet")
    with explained(file.name), file.opener() as opened:
        for batch in parquet.ParquetFile(opened).iter_batches():
            for row in batch.to_pylist():
                yield _completed({name: cell for name, cell in row.items() if cell is not None})
