"""The CSV and Parquet tables that unbraid wrote, as rows that have its records' fields."""

import json
from collections.abc import Iterator
from typing import Any

from unbraid.core.errors import require, warn
from unbraid.readers.context import NotChatError, Options, ReadContext
from unbraid.readers.files.sources import Source, explained
from unbraid.readers.formats import delimited
from unbraid.readers.tables.by_channel import rows_for
from unbraid.readers.tables.columns import is_own_output

Rows = Iterator[dict[str, Any]]

_LISTS = ("mentions", "extra_parents", "candidates")
_NEEDED = {"speaker": "", "text": "", "parent": None}
"""What an empty cell means in the fields that have no default."""


def saved_rows(file: Source) -> Rows | None:
    """Return the rows of a table of records, or None if the file is no such table.

    Numbers and flags from a CSV file are still text.
    """
    context = ReadContext(file, Options(), lambda _: None)
    if context.first_bytes.startswith(b"PAR1"):
        return _warning_of_corrections(_parquet_rows(file), file)
    if b"{" in context.first_bytes[:4]:
        return None
    try:
        header = delimited.find_header(context.head.split("\n"), {})
    except NotChatError:
        return None
    has_records = header and is_own_output(header.names) and {"speaker", "text"} <= header.known
    if not (header and has_records):
        return None
    return _warning_of_corrections(_csv_rows(context, header), file)


def _warning_of_corrections(rows: Rows, file: Source) -> Rows:
    corrected = False
    for row in rows:
        corrected |= row.get("source") == "correction"
        yield row
    if corrected:
        warn(
            f"{file.name}: was made with corrections, and a table does not keep those of requests "
            "and answers. Save the result as JSONL to keep them."
        )


def _csv_rows(context: ReadContext, header: delimited.Header) -> Rows:
    rows = rows_for(context)
    for message, cells in delimited.messages(context, header, rows, rows.layout(header.names)):
        filled = {name: cell for name, cell in zip(header.names, cells, strict=False) if cell}
        lists = {name: _list(filled[name]) for name in _LISTS if name in filled}
        yield _NEEDED | filled | lists | {"time": message.time}
    context.problems.warn()


def _list(cell: str) -> Any:
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        return cell  # It is refused, by the field's name, when the record is checked.


def _parquet_rows(file: Source) -> Rows:
    parquet = require("pyarrow.parquet", extra="parquet", purpose=f"{file.name}: Parquet")
    with explained(file.name), file.opener() as opened:
        for batch in parquet.ParquetFile(opened).iter_batches():
            for row in batch.to_pylist():
                yield _NEEDED | {name: cell for name, cell in row.items() if cell is not None}
