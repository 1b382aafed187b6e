"""Records as a Parquet table whose schema is the same for every log."""

from collections.abc import Iterable, Sequence
from itertools import islice
from operator import attrgetter
from typing import Any, BinaryIO

import msgspec
from msgspec.inspect import BoolType, CollectionType, FloatType, NamedTupleType, StructType, Type

from unbraid.core.errors import require
from unbraid.core.links import Links, records_of
from unbraid.core.records import Record, field_types
from unbraid.core.surrogates import encodable
from unbraid.writers.jsonl import encode

_ROWS_A_GROUP = 32_768


def schema() -> Any:
    """Return the `pyarrow.Schema`.

    `time` is a string, since a log may give no date or no zone. `correction` is JSON, since a
    struct could not tell an absent field from a null one.
    """
    arrow = require("pyarrow", extra="parquet", purpose="Writing Parquet")

    def arrow_type(kind: Type) -> Any:
        if isinstance(kind, CollectionType):
            return arrow.list_(arrow_type(kind.item_type))
        if isinstance(kind, NamedTupleType):
            return arrow.list_(arrow_type(kind.fields[0].type))
        if isinstance(kind, StructType):
            return arrow.struct({each.name: arrow_type(each.type) for each in kind.fields})
        scalars = {BoolType: arrow.bool_(), FloatType: arrow.float64()}
        return scalars.get(type(kind), arrow.string())

    return arrow.schema({name: arrow_type(kind) for name, kind in field_types().items()})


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
                elif column.name in ("candidates", "may_answer"):
                    values = msgspec.to_builtins(values)
                try:
                    arrays.append(arrow.array(values, column.type))
                except UnicodeEncodeError:
                    arrays.append(arrow.array(encodable(values), column.type))
            writer.write_batch(arrow.record_batch(arrays, schema=columns))
