"""Reading the cells of tables and the fields of JSON records, whatever type they arrive as.

Each function raises TypeError for a value that cannot be what is asked for.
"""

import json
import re
from collections.abc import Iterable, Mapping
from datetime import date, time
from numbers import Number
from typing import Any

from unbraid.readers.tables.columns import plain

_BLANK_IDS = frozenset({"", "nan", "null", "none", "na", "n/a", "<na>", "\\n"})
_NAME_KEYS = (
    "displayname globalname nickname nick name username screenname realname fullname login handle "
    "email id userid"
).split()


def is_missing(value: Any) -> bool:
    """Say whether a value is None, or NaN, NA or NaT as numpy and pandas have them."""
    return (
        value is None
        or (isinstance(value, Number) and value != value)
        or type(value).__name__ in ("NAType", "NaTType")
    )


def as_text(value: Any) -> str:
    """Return a string, a number or a blank as text."""
    if type(value) is str:
        return value
    if is_missing(value):
        return ""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, str | Number | date | time) or type(value).__name__ == "UUID":
        return "".join(str(value))  # A plain string, even of a subclass.
    raise TypeError(f"a {type(value).__name__} stands where text should")


def as_words(value: Any) -> str:
    """Return a message's text, which may be wrapped in an object or come in runs."""
    if type(value) is str:
        return value
    if isinstance(value, Mapping):
        return as_words(inner(value, ("text", "body", "content", "message"), required=True))
    if isinstance(value, list):
        return "".join(as_text(run.get("text") if isinstance(run, dict) else run) for run in value)
    return as_text(value)


def as_id(value: Any) -> str | None:
    """Return an id as a string, or None for a blank. `101.0` is a spreadsheet's 101."""
    if value is None or value is False:
        return None
    if type(value) is not str:
        if type(value) is int:
            return str(value)
        if isinstance(value, Mapping):
            return as_id(inner(value, ("id", "messageid", "oid"), required=bool(value)))
        if isinstance(value, list) and len(value) < 2:
            return as_id(value[0]) if value else None
        whole = isinstance(value, float) and value.is_integer()
        value = as_text(int(value) if whole else value)
    if value.isdigit():
        return value
    value = value.strip()
    if value.endswith(".0") and value[:-2].lstrip("-").isdigit():
        return value[:-2]
    return None if len(value) < 5 and value.lower() in _BLANK_IDS else value


def as_name(value: Any) -> str:
    """Return the name of a person or a room, which may be described by an object."""
    if isinstance(value, Mapping):
        value = inner(value, _NAME_KEYS, required=bool(value))
    return as_text(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def as_flag(value: Any) -> bool:
    """Return whether a value means yes."""
    return str(value).strip().lower() in ("true", "1", "1.0", "yes", "y", "t")


def as_list(value: Any, separators: str) -> list[Any]:
    """Return the items of a list, or of a cell that holds JSON or separated items."""
    if isinstance(value, str):
        if value.startswith('["') or value == "[]" or re.fullmatch(r"\[[\d, ]+\]", value):
            try:
                return list(json.loads(value))
            except (ValueError, RecursionError):
                pass
        return [item.strip() for item in re.split(separators, value) if item.strip()]
    if isinstance(value, Iterable) and not isinstance(value, Mapping):
        return list(value)
    return [] if is_missing(value) else [value]


def inner(record: Mapping[Any, Any], names: Iterable[str], *, required: bool = False) -> Any:
    """Return the first of an object's fields that is filled in, by their plain names."""
    fields = {plain(key): value for key, value in record.items()}
    present = [fields[name] for name in names if name in fields]
    if required and not present:
        raise TypeError("an object stands where text should")
    return next((value for value in present if value not in (None, "")), None)
