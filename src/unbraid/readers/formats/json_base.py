"""What the readers of JSON exports share: one odd record costs only itself."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

from unbraid.readers.problems import Remarks
from unbraid.readers.tables.values import as_id

T = TypeVar("T")
_HANDLE = re.compile(r"(?<![\w@<])@(\w(?:[\w.-]{0,40}\w)?)")

ODD = (KeyError, IndexError, TypeError, AttributeError, ValueError, OverflowError)
"""What reading a record of the wrong shape raises."""


class Document(NamedTuple):
    """One chat in a JSON file.

    Attributes:
        header: The fields beside the records. Those after them arrive when `records` ends.
    """

    header: dict[str, Any]
    records: Iterable[Any]


def each_read(records: Iterable[Any], read: Callable[[Any], T], remarks: Remarks) -> Iterator[T]:
    """Yield what `read` makes of each record, skipping with a remark those that it cannot read."""
    remarks.unit = "record"
    for number, record in enumerate(records, 1):
        try:
            made = read(record)
        except ODD as error:
            remarks.skip(number, why_odd(record, error))
        else:
            yield made


def why_odd(record: Any, error: Exception) -> str:
    """Say why a record could not be read, and which one it is."""
    if not isinstance(record, dict):
        return "this is not a JSON object"
    ids = [record[key] for key in ("id", "ts", "event_id", "_id") if key in record]
    which = f"the message {str(ids[0])[:60]}" if ids else "this message"
    if isinstance(error, KeyError):
        return f"{which} has no {error}"
    return f"{which} has a field of the wrong form ({str(error)[:80]})"


def needed_id(value: Any) -> str:
    """Return an id that a record cannot do without."""
    if (id_ := as_id(value)) is None:
        raise ValueError("its id is empty")
    return id_


def field_of(header: Any, *path: str) -> str:
    """Return a name or an id from a header, or nothing if it is absent or of another shape."""
    for key in path:
        header = header.get(key) if isinstance(header, dict) else None
    return str(header).strip() if isinstance(header, str | int) else ""


def by_handle(text: str, names: Mapping[str, str]) -> list[str]:
    """Return the names of those whose handle someone typed. `names` is by lower-case handle."""
    handles = _HANDLE.findall(text) if "@" in text else ()
    return [names[key] for handle in handles if (key := handle.lower()) in names]


def placeholder(*names: Any) -> str:
    """Return the text for a message that is only media, as in `[photo.png]`."""
    return " ".join(f"[{name}]" for name in names if name and isinstance(name, str))
