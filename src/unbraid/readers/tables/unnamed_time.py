"""Finding a table's times by their values, where no column has one of the usual names."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from unbraid.core.errors import InputError

_JUDGED_ROWS = 20
_WRITTEN = re.compile(r"(?=.*\d:\d\d)(?:[^\W\d]{3,9},? )?(?:[^\W\d]{3,9} )?\d.{9,40}")
_DATE = re.compile(r"\d[-/.年년] ?\d\d?[-/.月월] ?\d|\b20\d\d\b")
_EPOCH = re.compile(r"[12]\d{9}(?:\.\d+|(?:\d{3}){0,3})")
# A number may as well be an id, so it counts only under such a name.
_OF_TIME = re.compile(r"(?i:time|date|stamp|sent|creat|post|receiv|^t$|[._]at$|[._]ts$)|[a-z]At$")
_OF_SOMETHING_ELSE = re.compile(
    r"edit|updat|modif|delet|expir|seen|read|join|export|last|parent|quot|reply|repli"
    r"|user|author|account|member|birth|[._]id$|(?-i:[a-z]Id)$",
    re.I,
)
_OF_SENDING = re.compile(r"sent|creat|post|origin", re.I)


class UnnamedTime:
    """Looks at the first rows for a field that holds a date and a time.

    Args:
        where: The file's name, for errors.
    """

    def __init__(self, where: str) -> None:
        self._where, self._tries = where, _JUDGED_ROWS
        self._name: str | None = None

    @property
    def is_possible(self) -> bool:
        """Whether the table has such a field, or may yet show one."""
        return self._name is not None or self._tries > 0

    def stamp_in(self, row: Sequence[Any], columns: Mapping[str, int]) -> Any:
        """Return a row's stamp, if it has one in or inside one of these columns."""
        fields = dict(_fields(row, columns))
        if self._name is None:
            self._tries -= 1
            self._name = self._choose([name for name in fields if _is_time(name, fields[name])])
        return fields.get(self._name) if self._name is not None else None

    def _choose(self, names: list[str]) -> str | None:
        names = list(filter(_OF_SENDING.search, names)) or names
        if len(names) > 1:
            raise InputError(
                f"{self._where}: the time could be in {' or '.join(names)}. Name the right one "
                "with --time-column NAME, or columns={'time': NAME} in Python."
            )
        return names[0] if names else None


def _fields(row: Sequence[Any], columns: Mapping[str, int]) -> Iterator[tuple[str, Any]]:
    for name, at in columns.items():
        if isinstance(value := row[at], dict):
            yield from ((f"{name}.{key}", inner) for key, inner in value.items())
        else:
            yield name, value


def _is_time(name: str, value: Any) -> bool:
    if _OF_SOMETHING_ELSE.search(name):
        return False
    if isinstance(value, datetime):
        return True
    text = str(value).strip() if isinstance(value, str | int | float) else ""
    if _EPOCH.fullmatch(text):
        return bool(_OF_TIME.search(name))
    return len(text) < 60 and bool(_WRITTEN.fullmatch(text) and _DATE.search(text))
