"""Finding people's names in text, whole or shortened, and putting others in their place."""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher

# Thai, kana and Han: scripts in which a name has no space around it.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_LETTERS = re.compile(r"[^\W\d_]{3,}")
_CLOSING = re.compile(r"[ .!?]*+")
_CALL = re.compile(r"[:,>]")
_HANDLE = re.compile(r"(?<!\S)@(?!(?:here|channel|everyone|room)\b)(\w+)(?:[.:-]\w+)*")
_GLUED = re.compile(r"[\w\-|^`]*")

_EVERYDAY_WORDS = """
    about admin after again all also and any anyone app are back bad bill boot bot box but can chat
    code com cool could data day debian desktop dev did does done down error everyone file find fine
    fix for from get good got guest guy guys has have hello help here hey home how http https its
    just know let like link linux list live log lol look love mac mail make man mark may more name
    need net new newbie next nice nobody none noob not now off okay old one only open org other out
    please question real right root run see server set shell some someone sorry still sudo support
    sure system team test than thanks that the them then there they think this time too true try two
    ubuntu unknown use user very wait want was way web well what when where which who why will
    windows with work would wow www yeah yes you your
    ah am an as at be by cd do eh go ha he hi hm id if im in ip is it ll ls me my no of oh ok on or
    os pc re so to up us ve we
"""
_EVERYDAY = frozenset(_EVERYDAY_WORDS.split())
"""Words that people also take as names. One is replaced only where it is used as a name."""


def folded(text: str) -> str:
    """Return text in lower case and at the same length, which `lower` does not keep for "İ"."""
    return text.replace("İ", "i").lower()


class Names:
    """Replaces names in any letter case.

    Args:
        substitutes: What takes the place of each name, which is given `folded`.
        humans: The names whose parts may stand for them, as a first name does.
    """

    def __init__(self, substitutes: Mapping[str, str], humans: Iterable[str]) -> None:
        self._substitutes = substitutes
        # For each word that starts a name: (the name's length, the word's offset in the name),
        # longest name first.
        self._by_word: dict[str, dict[tuple[int, int], None]] = {}
        # The same for names that have no such word, by their first character outside ASCII.
        self._by_sign: dict[str, dict[tuple[int, int], None]] = {}
        self._parts: dict[str, str] = {}
        for name in sorted(substitutes, key=len, reverse=True):
            if word := _WORD.search(name):
                self._by_word.setdefault(word[0], {})[len(name), word.start()] = None
            elif sign := _NOT_ASCII.search(name):
                self._by_sign.setdefault(sign[0], {})[len(name), sign.start()] = None
        for name in humans:
            for part in set(_LETTERS.findall(name)) - _EVERYDAY:
                self._parts.setdefault(part, name)

    def replace(self, text: str, addressed: Sequence[str] = ()) -> str:
        """Return text without the names. Those `addressed` may be shortened or mistyped too."""
        meant = list(map(folded, addressed))
        pieces, done = [], 0
        for word in _WORD.finditer(text):
            if word.start() >= done and (found := self._name_at(word, meant)):
                name, start, end = found
                pieces += [text[done:start], self._substitutes[name]]
                done = end
        text = "".join([*pieces, text[done:]])
        if self._by_sign:
            text = self._without_unspaced(text)
        return self._without_handles(text, meant) if meant and "@" in text else text

    def _without_unspaced(self, text: str) -> str:
        pieces, done = [], 0
        for sign in _NOT_ASCII.finditer(text):
            for length, lead in self._by_sign.get(sign[0], ()):
                start = sign.start() - lead
                if start >= done and (given := self._substitutes.get(text[start : start + length])):
                    pieces += [text[done:start], given]
                    done = start + length
        return "".join([*pieces, text[done:]])

    def _without_handles(self, text: str, meant: list[str]) -> str:
        """Replace each remaining @handle by an addressee whom the text does not name yet."""
        given = [self._substitutes[name] for name in meant]
        words = set(_WORD.findall(text))
        unnamed = (f"@{each}" for each in given if each not in words)
        return _HANDLE.sub(lambda at: at[0] if at[1] in given else next(unnamed, at[0]), text)

    def _name_at(self, word: re.Match[str], meant: list[str]) -> tuple[str, int, int] | None:
        """Return the name that starts with this word, and where it starts and ends."""
        text, lower = word.string, folded(word[0])
        for length, lead in self._by_word.get(lower, ()):
            start = word.start() - lead
            name = folded(text[start : (end := start + length)])
            if start < 0 or end > len(text) or name not in self._substitutes:
                continue
            if name[-1].isalnum() and _WORD.match(text, end):
                continue
            ambiguous = len(name) < 2 or name in _EVERYDAY or name.isdigit()
            is_meant = name in meant and name not in _EVERYDAY
            if not ambiguous or is_meant or _is_called(text, start, end, name in meant):
                return name, start, end
        for name in meant:
            if _stands_for(word, name):
                glued = _GLUED.match(text, word.end())
                return name, word.start(), glued.end() if glued else word.end()
        if whole := self._parts.get(lower):
            # A part of a nickname is often a plain word, as in grub2fan or wifi_99.
            given = whole.startswith(f"{lower} ") or (" " in whole and word[0].istitle())
            if given or _is_called(text, *word.span(), False):
                return whole, *word.span()
        return None


def _is_called(text: str, start: int, end: int, addressed: bool) -> bool:
    """Say whether a word is placed like a name, as in "@will" or "will: try this"."""
    if text[start - 1 : start] == "@":
        return True
    if start == 0:
        return addressed or text.startswith(":", end)
    closes = bool(_CLOSING.fullmatch(text, end)) and text[: end - start].lower() != text[start:end]
    return addressed and (text[start].isupper() or closes)


def _stands_for(word: re.Match[str], name: str) -> bool:
    """Say whether a word is a short or mistyped form of the name of someone addressed."""
    text, lower = word.string, folded(word[0])
    parts = _LETTERS.findall(name)
    if lower in (*parts, "".join(parts)):
        return lower not in _EVERYDAY or _is_called(text, *word.span(), True)
    first = word.start() == 0 and (lower not in _EVERYDAY or _CALL.match(text, word.end()))
    if len(lower) < 3 or not (first or text[word.start() - 1 : word.start()] == "@"):
        return False
    return name.startswith(lower) or SequenceMatcher(None, lower, name).ratio() >= 0.7
