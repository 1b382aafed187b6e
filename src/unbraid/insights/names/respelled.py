"""Whole names that are typed another way: joined, with other separators, or in an address."""

import re
from collections.abc import Iterable, Iterator

from unbraid.insights.names.spelling import EVERYDAY, WORD, folded, parts_of, spellings

_SEPARATOR = re.compile(r"[ \u00a0._'’-]{1,2}")
_PHONE = re.compile(r"(?<![\w+])\+?\(?\d(?:[ \u00a0.()\u2011-]{0,2}\d){6,14}(?!\d)")
_MAILBOX = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}(?=@[\w-]+\.\w)")
_WITH_APOSTROPHE = re.compile(r"\b\w['’]\w{3,}")
_NOT_DIGIT = re.compile(r"\D")
_SUBSCRIBER_DIGITS = 9
"""A number is known by so many last digits, since the country's code is often left out."""

_SHORTEST_INSIDE = 4
"""A shorter part of a name is found inside too many unrelated mailboxes."""

Found = tuple[str, int, int]
"""A name, `folded`, and where it starts and ends in a text."""


class RespelledNames:
    """Finds the given names, which are as their owners wrote them, in `plain` text."""

    def __init__(self, names: Iterable[str]) -> None:
        self._phones: dict[str, str] = {}
        self._joined: dict[str, str] = {}
        self._beginnings: set[str] = set()
        self._parts: dict[str, str] = {}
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
        for part in telling:
            self._parts.setdefault(part, folded(name))
        joined = "".join(parts)
        if telling and len(joined) >= _SHORTEST_INSIDE:
            self._joined.setdefault(joined, folded(name))
            self._beginnings.update("".join(parts[:count]) for count in range(1, len(parts)))

    def starting_at(self, word: re.Match[str]) -> Found | None:
        """Return the longest name that starts with this word, as in tom.baker for Tom Baker."""
        text, joined, end, found = word.string, word[0], word.end(), None
        while True:
            if name := self._joined.get(joined):
                found = name, word.start(), end
            gap = _SEPARATOR.match(text, end) if joined in self._beginnings else None
            if not (gap and (following := WORD.match(text, gap.end()))):
                return found
            joined, end = joined + following[0], following.end()

    def addresses(self, text: str) -> Iterator[Found]:
        """Yield the phone numbers that are names, and the mailboxes that hold a part of one."""
        for phone in _PHONE.finditer(text) if self._phones else ():
            if name := self._phones.get(_last_digits(phone[0])):
                yield name, *phone.span()
        for mailbox in _MAILBOX.finditer(text) if "@" in text else ():
            if name := self._owner(parts_of(mailbox[0])):
                yield name, *mailbox.span()

    def _owner(self, words: list[str]) -> str | None:
        joined = "".join(words)
        # A mailbox often adds an initial or a number at one end, as in gholm and gretah.
        ends = (
            piece
            for length in range(len(joined), _SHORTEST_INSIDE - 1, -1)
            for word in (joined, *words)
            for piece in (word[:length], word[-length:])
        )
        owners = (self._joined.get(piece) or self._parts.get(piece) for piece in ends)
        return next(filter(None, owners), None)


def _last_digits(number: str) -> str:
    return _NOT_DIGIT.sub("", number)[-_SUBSCRIBER_DIGITS:]
