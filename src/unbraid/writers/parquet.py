"""Records as a Parquet table whose schema is the same for every log."""

from collections.abc import Iterable, Sequence
from itertools import islice
from operator import attrgetter
from typing import Any, BinaryIO

from unbraid.core.errors import require
from unbraid.core.links import Links, records_of
from unbraid.core.records import ROLE_FIELDS, Record
from unbraid.writers.jsonl import encode
from unbraid.writers.surrogates import encodable

_ROWS_A_GROUP = 32_768


def schema() -> Any:
    """Return the `pyarrow.Schema`.

    `time` is a string, since a log may give no date or no zone. `correction` is JSON, since a
    struct could not tell an absent field from a null one.
    """
    arrow = require("pyarrow", extra="parquet", purpose="Writing Parquet")
    text, number = arrow.string(), arrow.float64()
    candidate = arrow.struct({"parent": text, "probability": number})
    special = {
        "bot": arrow.bool_(),
        "mentions": arrow.list_(text),
        "confidence": number,
        **dict.fromkeys(ROLE_FIELDS, number),
        "extra_parents": arrow.list_(text),
        "candidates": arrow.list_(candidate),
    }
    return arrow.schema({name: special.get(name, text) for name in Record.__dataclass_fields__})


def write(channels: Sequence[Links], file: BinaryIO) -> None:
    """Write a row for each message and system line."""
    write_records(records_of(channels), file)


def write_records(records: Iterable[Record], file: BinaryIO) -> None:
    """Write records, holding one row group at a time."""
    columns = schema()
    import pyarrow as arrow
    from pyarrow.parquet import ParquetWriter

    rows = map(attrgetter(*columns.names), records)
    with ParquetWriter(file, columns, compression="zstd") as writer:
        while group := list(islice(rows, _ROWS_A_GROUP)):
            arrays = []
            for values, column in zip(zip(*group, strict=True), columns, strict=True):
                if column.name == "correction":
                    values = tuple(encode(gold).decode() if gold else None for gold in values)
                try:
                    arrays.append(arrow.array(values, column.type))
                except UnicodeEncodeError:
                    arrays.append(arrow.array(encodable(values), column.type))
            writer.write_batch(arrow.record_batch(arrays, schema=columns))
