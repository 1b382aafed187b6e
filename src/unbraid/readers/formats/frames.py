"""Parquet files and data frames."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from unbraid.core.errors import InputError, require
from unbraid.core.messages import Message
from unbraid.readers.context import ReadContext
from unbraid.readers.files.limits import check_expansion, expansion_allowed
from unbraid.readers.formats.file_base import FileFormat
from unbraid.readers.tables.by_channel import add_by_channel, rows_for
from unbraid.readers.tables.rows import Rows
from unbraid.readers.tables.values import is_missing

_BATCH = 8192


def is_parquet(context: ReadContext) -> bool:
    """Say whether a file starts as Parquet does."""
    return context.first_bytes.startswith(b"PAR1")


def read_parquet(context: ReadContext) -> None:
    """Read a Parquet file a batch at a time."""
    arrow = require("pyarrow", extra="parquet", purpose=f"{context.name}: reading Parquet")
    from pyarrow.parquet import ParquetFile

    with context.source.opener() as file:
        try:
            table = ParquetFile(file)
            _read(context, "parquet", table.schema_arrow.names, _cells(_batches(context, table)))
        except (arrow.ArrowException, OSError, ValueError, OverflowError) as error:
            raise InputError(
                f"{context.name}: is not a whole Parquet file ({error}). Export it again."
            ) from error


def _batches(context: ReadContext, table: Any) -> Iterator[list[Any]]:
    """Yield the columns of each batch of rows, until they pass the limit on expansion."""
    import pyarrow as arrow

    packed, metadata = context.source.zipped_size or context.source.size, table.metadata
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    sizes = [group.total_byte_size for group in groups]
    check_expansion(context.name, packed, sum(sizes) + metadata.num_rows)
    # A value is stored once however many rows have it, so each row may be as large as its group.
    rows = min(expansion_allowed(packed) // max([1, *sizes]), _BATCH)
    unpacked = 0
    for batch in table.iter_batches(rows):
        columns = [
            column.dictionary_decode() if arrow.types.is_dictionary(column.type) else column
            for column in batch.columns
        ]
        unpacked += sum(column.nbytes for column in columns)
        check_expansion(context.name, packed, unpacked)
        yield columns


def _cells(batches: Iterable[list[Any]]) -> Iterator[tuple[Any, ...]]:
    import pyarrow as arrow

    for batch in batches:
        columns = [
            # Python's datetime has no nanoseconds.
            column.cast(arrow.timestamp("us", column.type.tz), safe=False)
            if arrow.types.is_timestamp(column.type)
            else column
            for column in batch
        ]
        yield from zip(*(column.to_pylist() for column in columns), strict=True)


def read_frame(context: ReadContext, frame: Any) -> None:
    """Read a pandas frame. A named index counts as a column."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    cells = (
        [None if type(cell) is not str and is_missing(cell) else cell for cell in row]
        for row in frame.itertuples(index=False, name=None)
    )
    _read(context, "frame", list(frame.columns), cells)


def _read(
    context: ReadContext, format: str, names: list[Any], cells: Iterable[Sequence[Any]]
) -> None:
    context.problems.unit = "row"
    rows = rows_for(context)
    add_by_channel(context, format, rows, _messages(rows, tuple(names), cells))


def _messages(
    rows: Rows, names: tuple[Any, ...], cells: Iterable[Sequence[Any]]
) -> Iterator[Message | None]:
    if any("." in name and name not in names for name in rows.chosen.values()):
        for number, row in enumerate(cells, 1):
            yield rows.of_record(dict(zip(names, row, strict=True)), number)
        return
    layout = rows.layout(names)
    rows.check()
    for number, row in enumerate(cells, 1):
        if any(cell is not None for cell in row):
            yield rows.of_row((*row, None), layout, number)


FORMAT = FileFormat("parquet", matches=is_parquet, read=read_parquet)
