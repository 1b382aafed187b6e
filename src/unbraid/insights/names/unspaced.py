"""Names in the scripts that put no space after a name, and names made of emoji."""

import re
from collections.abc import Iterable, Mapping, Sequence

from unbraid.insights.names.spelling import HANGUL, UNSPACED, WORD, folded

_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_RUN = re.compile(rf"[{UNSPACED}{HANGUL}]+")
_KOREAN = re.compile(rf"[{HANGUL}]{{2}}")
_FULL_NAME = re.compile(rf"[\u3005\u3400-\u9fff{HANGUL}]{{3,5}}")
_TITLE = re.compile(
    r" ?(?:さん|さま|様|くん|君|ちゃん|氏|先生|先輩|部長|課長|社長"
    r"|老师|老師|小姐|女士|总|님|씨|선배)"
)


class UnspacedNames:
    """Replaces such names, whole or in part. The arguments are those of `Names`."""

    def __init__(self, substitutes: Mapping[str, str], humans: Iterable[str]) -> None:
        self._substitutes = substitutes
        # For each spelling: whose name it is, and whether it is a name wherever it stands.
        self._spellings = {name: (name, True) for name in substitutes if not WORD.search(name)}
        for name in map(folded, humans):
            runs = _RUN.findall(name)
            for part in filter(None, ("".join(runs), *runs)):
                self._spellings.setdefault(part, (name, True))
            for run in filter(_FULL_NAME.fullmatch, runs):
                # Of three characters, the last two are nearly always the given name. In a longer
                # name the place where the family name ends cannot be told.
                self._spellings.setdefault(run[-2:], (name, len(run) == 3))
                for part in (run[:1], run[:2], run[:3], run[-3:]):
                    self._spellings.setdefault(part, (name, False))
        # For each spelling's first character outside ASCII: (its length, that character's offset).
        self._by_sign: dict[str, dict[tuple[int, int], None]] = {}
        for spelling in sorted(self._spellings, key=len, reverse=True):
            if sign := _NOT_ASCII.search(spelling):
                self._by_sign.setdefault(sign[0], {})[len(spelling), sign.start()] = None

    def replace(self, text: str, addressed: Sequence[str]) -> str:
        """Return text without the names. Those `addressed` are given `folded`."""
        pieces, done = [], 0
        for sign in _NOT_ASCII.finditer(text) if self._by_sign else ():
            for length, lead in self._by_sign.get(sign[0], ()):
                start = sign.start() - lead
                if start >= done and (name := self._name(text, start, start + length, addressed)):
                    pieces += [text[done:start], self._substitutes[name]]
                    done = start + length
        return "".join([*pieces, text[done:]])

    def _name(self, text: str, start: int, end: int, addressed: Sequence[str]) -> str | None:
        spelling = text[start:end]
        if end > len(text) or spelling not in self._spellings:
            return None
        name, everywhere = self._spellings[spelling]
        if len(spelling) < 3 and start and _KOREAN.match(text, start - 1):
            return None  # It is the middle of a longer word.
        if everywhere and (len(spelling) > 1 or not _RUN.match(spelling)):
            return name
        if _TITLE.match(text, end):
            return name
        is_addressed = name in addressed and (start == 0 or text[start - 1] == "@")
        return name if is_addressed and (everywhere or len(spelling) > 1) else None
