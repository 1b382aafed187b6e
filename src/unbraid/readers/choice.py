"""Which channels `--channel` and `--exclude-channel` choose."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache
from unicodedata import category as kind_of_character
from unicodedata import normalize

from unbraid.core.errors import InputError, warn

Patterns = str | Iterable[str] | None

_LISTED = 20
_WILDCARD = re.compile(r"[*?]")


@dataclass(frozen=True)
class ChannelChoice:
    """The patterns of the channels to keep, or none for all, and of those to leave out.

    A pattern is a channel's name, a category or forum that it lies in, or any run of the steps of
    that path. `*` and `?` are wildcards.
    """

    wanted: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()

    @classmethod
    def of(cls, channel: "Chosen", exclude_channel: Patterns = None) -> "ChannelChoice":
        """Return the choice that the arguments of `read` make."""
        given = channel if isinstance(channel, ChannelChoice) else cls(_listed(channel))
        return cls(given.wanted, given.excluded + _listed(exclude_channel))

    def __bool__(self) -> bool:
        return bool(self.wanted or self.excluded)

    def takes(self, name: str, category: str | None = None) -> bool:
        """Say whether a channel is chosen, where the other channels are not known."""
        kept, dropped = (
            any(_fits(name, category, pattern) for pattern in patterns)
            for patterns in (self.wanted, self.excluded)
        )
        return (kept or not self.wanted) and not dropped

    def may_take(self, name: str) -> bool:
        """Say whether a channel can be chosen, although its path is not known yet."""
        return not self.wanted or any(
            re.search(r"[/*?]", pattern) or _fits(name, None, pattern) for pattern in self.wanted
        )

    def found_among(self, categories: Mapping[str, str | None]) -> set[str]:
        """Return the names that `among` does, for a part of a log that some patterns may miss."""
        kept, dropped = (
            {name for pattern in patterns for name in _found(categories, pattern)}
            for patterns in (self.wanted, self.excluded)
        )
        return (kept if self.wanted else set(categories)) - dropped

    def among(self, categories: Mapping[str, str | None]) -> list[str]:
        """Return the names that are chosen, in order, given each channel's category by its name.

        Raises:
            InputError: A wanted pattern fits no channel, or every channel is left out.
        """
        chosen = set() if self.wanted else set(categories)
        for pattern in self.wanted:
            if not (found := _found(categories, pattern)):
                raise InputError(f"{pattern}: no such channel. {_offer(categories)}")
            chosen |= found
        for pattern in self.excluded:
            if not (found := _found(categories, pattern)):
                warn(f"{pattern}: no such channel, so it leaves none out. {_offer(categories)}")
            chosen -= found
        if self.excluded and categories and not chosen:
            raise InputError(
                "Every channel is left out. Give --exclude-channel a narrower pattern."
            )
        return [name for name in categories if name in chosen]


Chosen = Patterns | ChannelChoice
"""What the argument `channel` takes."""


def _listed(patterns: Patterns) -> tuple[str, ...]:
    return (patterns,) if isinstance(patterns, str) else tuple(map(str, patterns or ()))


def _offer(categories: Mapping[str, str | None]) -> str:
    names = [*dict.fromkeys([*filter(None, categories.values()), *categories])]
    more = ", and more that `unbraid channels` lists" if len(names) > _LISTED else ""
    return f"Choose from: {', '.join(names[:_LISTED])}{more}."


def _found(categories: Mapping[str, str | None], pattern: str) -> set[str]:
    if pattern not in categories:
        return {name for name, category in categories.items() if _fits(name, category, pattern)}
    # An exact name takes the threads in that channel, but no channel with a similar name.
    inner = (name for name, above in categories.items() if above and _is_part(above, pattern))
    return {pattern, *inner}


@lru_cache(maxsize=4096)
def _fits(name: str, category: str | None, pattern: str) -> bool:
    path = f"{category}/{name}" if category else name
    # Where two channels have one name, each may be named by its file, as in `libera/help.log`.
    stem = name.rpartition("/")[2].partition(".")[0] if "/" in name and not category else name
    if pattern in (name, stem) or _is_part(path, pattern):
        return True
    # Brackets are common in titles, and so stand for themselves.
    wild = f"*{_plain(pattern).replace('[', '[[]')}*"
    return bool(_WILDCARD.search(pattern)) and fnmatchcase(_plain(path), wild)


def _is_part(path: str, pattern: str) -> bool:
    return _plain(pattern) in _plain(path)


def _plain(path: str) -> str:
    """Return a path with a slash around each step, and without case, `#` and leading emoji."""
    steps = (step.strip() for step in normalize("NFKC", path).casefold().split("/"))
    return "".join(f"/{_undecorated(step) or step}" for step in steps) + "/"


def _undecorated(step: str) -> str:
    start = (at for at, character in enumerate(step) if not _is_decoration(character))
    return step[next(start, len(step)) :]


def _is_decoration(character: str) -> bool:
    return character in "# -|・" or kind_of_character(character) in ("So", "Sk", "Mn", "Cf")
