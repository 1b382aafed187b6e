"""The names of the months, in the languages that logs are commonly written in."""

import re
from functools import cache

# Where two languages give one word to different months, the earlier language wins.
_LANGUAGES = (
    "en de de_AT fr es pt it nl sv da nb fi pl cs sk hu ro tr id ms ru uk bg el ar he hi hr lt lv "
    "et sl"
)
_SHORTEST = 3
_NUMBERED = re.compile(r"(0?[1-9]|1[0-2])[月월]")


def month_of(word: str) -> int | None:
    """Return the number of a month, from its whole or shortened name."""
    if numbered := _NUMBERED.fullmatch(word):
        return int(numbered[1])
    word = word.casefold()
    # Each language takes milliseconds to load, so the search stops at the first that knows it.
    return next(filter(None, (_months(each).get(word) for each in _LANGUAGES.split())), None)


@cache
def _months(language: str) -> dict[str, int]:
    """Return the months by each of their names, and by each beginning that only one of them has."""
    from babel import Locale

    names = {
        name.casefold().rstrip("."): month
        for forms in Locale.parse(language).months.values()
        for width in ("abbreviated", "wide")
        for month, name in forms[width].items()
    }
    starts: dict[str, set[int]] = {}
    for name, month in names.items():
        for length in range(_SHORTEST, len(name)):
            starts.setdefault(name[:length], set()).add(month)
    return {start: min(months) for start, months in starts.items() if len(months) == 1} | names
