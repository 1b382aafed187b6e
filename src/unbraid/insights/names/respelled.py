"""Whole names that are typed another way: joined, with other separators, or as a number."""

import re
from collections.abc import Iterable, Iterator
from string import digits

from unbraid.insights.names.spelling import EVERYDAY, WORD, folded, parts_of, spellings

_SEPARATOR = re.compile(r"___|[ \u00a0._+'’-]{1,2}")
_PHONE = re.compile(r"(?<![\w+])\+?\(?\d(?:[ \u00a0.()\u2011-]{0,2}\d){6,14}(?!\d)")
_WITH_APOSTROPHE = re.compile(r"\b\w['’]\w{3,}")
_NOT_DIGIT = re.compile(r"\D")
_SUBSCRIBER_DIGITS = 9
"""A number is known by so many last digits, since the country's code is often left out."""

_SHORTEST_JOINED = 4

Found = tuple[str, int, int]
"""A name, `folded`, and where it starts and ends in a text."""


class RespelledNames:
    """Finds the given names, which are as their owners wrote them, in `plain` text."""

    def __init__(self, names: Iterable[str]) -> None:
        self._phones: dict[str, str] = {}
        self._joined: dict[str, str] = {}
        self._beginnings: set[str] = set()
        for name in names:
            if _PHONE.fullmatch(name.strip("\u202a\u202c")):
                self._phones.setdefault(_last_digits(name), folded(name))
                continue
            # A family name such as O'Brien is two words, and stands for its owner as a whole.
            for whole in (name, *_WITH_APOSTROPHE.findall(name)):
                # The shortest and the longest spelling: without accents, and with them spelled out.
                for choose in (min, max):
                    self._add(name, [choose(spellings(part), key=len) for part in parts_of(whole)])

    def _add(self, name: str, parts: list[str]) -> None:
        telling = [part for part in parts if part not in EVERYDAY and not part.isdigit()]
        joined = "".join(parts)
        if telling and len(joined) >= _SHORTEST_JOINED:
            self._joined.setdefault(joined, folded(name))
            self._beginnings.update("".join(parts[:count]) for count in range(1, len(parts)))

    def starting_at(self, word: re.Match[str]) -> Found | None:
        """Return the longest name that starts with this word, as in tom.baker for Tom Baker."""
        text, joined, end, found = word.string, word[0], word.end(), None
        while True:
            if name := self._joined.get(joined) or self._joined.get(joined.rstrip(digits)):
                found = name, word.start(), end
            gap = _SEPARATOR.match(text, end) if joined in self._beginnings else None
            if not (gap and (following := WORD.match(text, gap.end()))):
                return found
            joined, end = joined + following[0], following.end()

    def phones(self, text: str) -> Iterator[Found]:
        """Yield the phone numbers that are names."""
        for phone in _PHONE.finditer(text) if self._phones else ():
            if name := self._phones.get(_last_digits(phone[0])):
                yield name, *phone.span()


def _last_digits(number: str) -> str:
    return _NOT_DIGIT.sub("", number)[-_SUBSCRIBER_DIGITS:]
