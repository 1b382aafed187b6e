"""Records as a CSV table that is safe to open in a spreadsheet."""

import codecs
import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, BinaryIO

from unbraid.core.links import Links, records_of
from unbraid.writers.columns import columns_of
from unbraid.writers.display import many_lines
from unbraid.writers.jsonl import encode

# A spreadsheet runs such a cell as a formula. Some skip leading space or take full-width signs.
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|\t")
_INTEGER = re.compile(r"-[0-9]+")


def write(channels: Sequence[Links], file: BinaryIO) -> None:
    """Write a row for each message and system line."""
    write_rows(records_of(channels), columns_of(channels), file)


def write_rows(rows: Iterable[Mapping[str, Any]], columns: Sequence[str], file: BinaryIO) -> None:
    """Write a header and the rows. A list or an object is JSON, and null an empty cell."""
    table = csv.writer(codecs.getwriter("utf-8")(file))
    table.writerow(columns)
    table.writerows([_cell(row.get(name)) for name in columns] for row in rows)


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        active = _FORMULA.match(value) and not _INTEGER.fullmatch(value)
        return f"'{many_lines(value)}" if active else many_lines(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list | dict):
        return encode(value).decode()
    return value
