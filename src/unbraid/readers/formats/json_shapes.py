"""Finding tables of messages in a JSON object that holds them in some unexpected way."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import zip_longest
from typing import Any

from unbraid.readers.formats.json_base import field_of
from unbraid.readers.tables.columns import find_columns

_DEEPEST = 4


def tables_in(
    value: Any, chosen: Mapping[str, str], path: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], Iterable[Any]]]:
    """Yield the records of each table, with the keys and names that lead to it."""

    def is_record(each: Any) -> bool:
        fields = list(each)[:100] if isinstance(each, dict) else []
        return {"speaker", "text"} <= find_columns(fields, chosen).keys()

    if not value or not isinstance(value, dict | list) or len(path) > _DEEPEST:
        return
    if isinstance(value, dict) and is_record(value):
        rows = next(iter(value.values()))
        # By default, pandas writes each column of a frame as an object with a key for each row.
        if all(isinstance(cells, dict) and cells.keys() == rows.keys() for cells in value.values()):
            yield path, ({name: cells[row] for name, cells in value.items()} for row in rows)
        elif all(isinstance(column, list) for column in value.values()):
            yield path, (dict(zip(value, row, strict=True)) for row in zip_longest(*value.values()))
    elif isinstance(value, list):
        if is_record(value[0]):
            yield path, value
        elif isinstance(value[0], dict):
            for number, each in enumerate(value):
                name = field_of(each, "name") or field_of(each, "id") or str(number)
                yield from tables_in(each, chosen, (*path, name))
    elif len(value) > 1 and all(map(is_record, value.values())):
        yield path, ({"id": id_} | record for id_, record in value.items())
    else:
        for key, each in value.items():
            yield from tables_in(each, chosen, (*path, key))


def names_of(paths: list[tuple[str, ...]]) -> list[str]:
    """Name each table by the steps in which its path differs. A lone table gets no name."""
    shared = set(paths[0]).intersection(*paths)
    return ["/".join(step for step in path if step not in shared) for path in paths]
