"""Replacing names in text: whole, in part, shortened or mistyped."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from difflib import SequenceMatcher
from string import digits
from typing import NamedTuple
from urllib.parse import quote

from unbraid.insights.names.nicknames import short_forms
from unbraid.insights.names.respelled import Found, RespelledNames
from unbraid.insights.names.spelling import (
    EVERYDAY,
    WORD,
    composed,
    folded,
    parts_of,
    plain,
    searchable,
    spellings,
)
from unbraid.insights.names.unspaced import UnspacedNames

_CLOSING = re.compile(r"[ .!?]*+")
_CALL = re.compile(r"[:,>]")
_HANDLE = re.compile(r"(?<!\S)@(?!(?:here|channel|everyone|room)\b)(\w+)(?:[.:-]\w+)*")
_GLUED = re.compile(r"([_|^`-]+)([^\W_]*)")
# The case endings of Russian and Ukrainian names, as `plain` spells them.
_CASE_ENDING = re.compile(r"(?<=[а-я]{3})(?:[ое][ми]|ові|[аяуюеыиіь])$")


class _Part(NamedTuple):
    """One word of a name.

    Attributes:
        in_any_case: Whether it is a first name or the core of a nickname, which people often type
            in lower case.
        capitalised: Whether it is a name wherever it has a capital. A part of a nickname is often
            a plain word, as in grub2fan or wifi_99, and then it is a name only if used as one.
    """

    name: str
    in_any_case: bool
    capitalised: bool


class Names:
    """Replaces names in any letter case, with or without their accents.

    Args:
        substitutes: What takes the place of each name, which is given `folded` and `composed`.
        humans: The names, in their own letter case, whose parts may stand for them.
        ordinary: Words that are in common use. One stands for a nickname only if used as such.
    """

    def __init__(
        self, substitutes: Mapping[str, str], humans: Iterable[str], ordinary: Set[str]
    ) -> None:
        humans = list(humans)
        self._substitutes = substitutes
        self._respelled = RespelledNames(humans)
        self._unspaced = UnspacedNames(substitutes, humans)
        self._by_plain = {searchable(quote(name, errors="ignore")): folded(name) for name in humans}
        self._by_plain |= {plain(name): name for name in reversed(list(substitutes))}
        # For each word that starts a name: (the name's length, the word's offset in the name),
        # longest name first.
        self._by_word: dict[str, dict[tuple[int, int], None]] = {}
        for name in sorted(self._by_plain, key=len, reverse=True):
            if word := WORD.search(name):
                self._by_word.setdefault(word[0], {})[len(name), word.start()] = None
        self._parts: dict[str, _Part] = {}
        for name in humans:
            self._add_parts(name)
        for name in humans:
            for form in short_forms(name, ordinary):
                if form not in self._parts or not self._parts[form].in_any_case:
                    self._parts[form] = _Part(folded(name), True, True)

    def _add_parts(self, name: str) -> None:
        parts = parts_of(name)
        words = [part for part in parts if len(part) > 1 and not part.isdigit()]
        full_name = " " in name or (len(words) > 1 and words == parts and "-" not in name)
        for word in words:
            first = name.startswith(f"{word} ") and len(word) > 2
            for spelling in spellings(word) - EVERYDAY:
                stem = _CASE_ENDING.sub("", spelling)
                self._parts.setdefault(spelling, _Part(folded(name), first, full_name))
                if not spelling.isascii():
                    self._parts.setdefault(stem, _Part(folded(name), False, True))

    def replace(self, text: str, addressed: Sequence[str] = ()) -> str:
        """Return text without the names. Those `addressed` may be shortened or mistyped too."""
        text, addressees = composed(text), [folded(composed(name)) for name in addressed]
        key = searchable(text)
        found = list(self._respelled.phones(key))
        found += filter(
            None, (self._name_at(word, text, addressees) for word in WORD.finditer(key))
        )
        pieces, done = [], 0
        for name, start, end in sorted(found, key=lambda each: (each[1], -each[2])):
            if start >= done:
                pieces += [text[done:start], self._substitutes[name]]
                done = end
        text = self._unspaced.replace("".join([*pieces, text[done:]]), addressees)
        return self._without_handles(text, addressees) if addressees and "@" in text else text

    def _without_handles(self, text: str, addressees: list[str]) -> str:
        """Replace each remaining @handle by an addressee whom the text does not name yet."""
        given = [self._substitutes[name] for name in addressees]
        words = set(WORD.findall(text))
        unnamed = (f"@{each}" for each in given if each not in words)
        return _HANDLE.sub(lambda at: at[0] if at[1] in given else next(unnamed, at[0]), text)

    def _name_at(self, word: re.Match[str], text: str, addressees: list[str]) -> Found | None:
        """Return the name that starts with a word, which was found in the `plain` text."""
        whole, respelled = (
            self._whole_name(word, text, addressees),
            self._respelled.starting_at(word),
        )
        if whole and not (respelled and respelled[2] > whole[2]):
            return whole
        if respelled:
            return respelled
        for name in addressees:
            if _stands_for(word, text, plain(name)):
                return name, word.start(), _end_of_nickname(word, plain(name))
        part = self._parts.get(word[0]) or self._numbered(word[0])
        if part is None and not word[0].isascii():
            declined = self._parts.get(_CASE_ENDING.sub("", word[0]))
            part = declined and declined._replace(in_any_case=False)
        if part:
            typed = text[word.start() : word.end()]
            # A script without capitals gives no sign of a name, so the word is taken for one.
            capital = not typed[0].islower() and (len(typed) > 2 or not typed.isupper())
            named = part.in_any_case or (part.capitalised and capital)
            if named or _is_called(text, *word.span(), False):
                return part.name, *word.span()
        return None

    def _numbered(self, word: str) -> _Part | None:
        """Return the name in a word such as tom123."""
        return self._parts.get(stem) if 2 < len(stem := word.rstrip(digits)) < len(word) else None

    def _whole_name(self, word: re.Match[str], text: str, addressees: list[str]) -> Found | None:
        for length, lead in self._by_word.get(word[0], ()):
            start = word.start() - lead
            spelled = word.string[start : (end := start + length)]
            if start < 0 or end > len(text) or spelled not in self._by_plain:
                continue
            if WORD.match(spelled[-1]) and WORD.match(text, end):
                continue
            # Jose and José may be two people.
            exact = folded(text[start:end])
            name = exact if exact in self._substitutes else self._by_plain[spelled]
            everyday = exact in EVERYDAY
            ambiguous = len(name) < 2 or everyday or name.isdigit()
            is_addressed = name in addressees and not everyday
            if not ambiguous or is_addressed or _is_called(text, start, end, name in addressees):
                return name, start, end
        return None


def _is_called(text: str, start: int, end: int, addressed: bool) -> bool:
    """Say whether a word is placed like a name, as in "@will" or "will: try this"."""
    if text[start - 1 : start] == "@":
        return True
    if start == 0:
        return addressed or text.startswith(":", end)
    closes = bool(_CLOSING.fullmatch(text, end)) and text[: end - start].lower() != text[start:end]
    return addressed and (text[start].isupper() or closes)


def _end_of_nickname(word: re.Match[str], name: str) -> int:
    """Return where a mistyped name ends: after the pieces joined to it that belong to the name."""
    end = word.end()
    while glued := _GLUED.match(word.string, end):
        signs, piece = glued.groups()
        resembles = any(SequenceMatcher(None, piece, p).ratio() >= 0.6 for p in parts_of(name))
        if not (resembles or (piece.isdigit() and signs == "_")):
            break
        end = glued.end()
    return end


def _stands_for(word: re.Match[str], text: str, name: str) -> bool:
    """Say whether a word is a short or mistyped form of the name of someone addressed."""
    lower = word[0]
    parts = [part for part in parts_of(name) if len(part) > 1 and not part.isdigit()]
    if lower in (*parts, "".join(parts)):
        return lower not in EVERYDAY or _is_called(text, *word.span(), True)
    first = word.start() == 0 and (lower not in EVERYDAY or _CALL.match(text, word.end()))
    if len(lower) < 3 or not (first or text[word.start() - 1 : word.start()] == "@"):
        return False
    return name.startswith(lower) or SequenceMatcher(None, lower, name).ratio() >= 0.7
