"""The words of a name, and the forms in which two spellings of it are compared."""

import re
import unicodedata
from functools import lru_cache

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17d3\u3005\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff"
"""Thai, Lao, Burmese, Khmer, kana and Han: scripts in which a name has no space around it."""

HANGUL = "\uac00-\ud7a3"
"""Korean has spaces, but joins titles and particles to a name."""

# Python's \w leaves out combining signs, which are the vowels of Hebrew, Arabic and Indic words.
_SIGNS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0971-\u0df3"
WORD = re.compile(rf"(?:[^\W_{UNSPACED}{HANGUL}]|[{_SIGNS}])+")

_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_ESCAPED_SIGN = re.compile(r"%(?:2[0-9a-f]|3[a-f]|40|5[b-f]|7[b-e])")
_DIGITS = re.compile(r"(\d+)")
_STROKED = dict(zip("øłđħı", "oldhi", strict=True))
_SPELLED_OUT = str.maketrans(
    {"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "ø": "oe", "å": "aa", "æ": "ae", "œ": "oe"}
)

_EVERYDAY_WORDS = """
    about admin after again all also and any anyone app are back bad bill boot bot box but can chat
    code com cool could data day debian desktop dev did does done down error everyone file find fine
    fix for from get good got guest guy guys has have hello help here hey home how http https its
    just know let like link linux list live log lol look love mac mail make man mark may more name
    need net new newbie next nice nobody none noob not now off okay old one only open org other out
    please question real right root run see server set shell some someone sorry still sudo support
    sure system team test than thanks that the them then there they think this time too true try two
    ubuntu unknown use user very wait want was way web well what when where which who why wifi will
    windows with work would wow www yeah yes you your
    ah am an as at be by cd do eh go ha he hi hm id if im in ip is it ll ls me my no of oh ok on or
    os pc re so to up us ve we
"""
EVERYDAY = frozenset(_EVERYDAY_WORDS.split())
"""Words that people also take as names. One is replaced only where it is used as a name."""


def folded(text: str) -> str:
    """Return text in lower case and at the same length, which `lower` does not keep for "İ"."""
    return text.replace("İ", "i").lower()


def composed(text: str) -> str:
    """Return text with each accent joined to its letter, as macOS does not always save it."""
    return unicodedata.normalize("NFC", text)


def plain(text: str) -> str:
    """Return text `folded`, without accents or full-width letters, and at the same length."""
    return text.lower() if text.isascii() else "".join(map(_plain_letter, folded(text)))


def searchable(text: str) -> str:
    """Return `plain` text in which a link's escapes for spaces and signs part words, as `%20`."""
    return _ESCAPED_SIGN.sub("___", plain(text)) if "%" in text else plain(text)


@lru_cache(maxsize=1 << 14)
def _plain_letter(letter: str) -> str:
    base, *rest = list(unicodedata.normalize("NFKD", letter))
    # Beyond Latin, Greek and Cyrillic, a sign makes another letter rather than an accented one.
    accented = base < "\u0530" and base.isalnum() and all(map(unicodedata.combining, rest))
    return _STROKED.get(letter) or (folded(base) if accented else letter)


def parts_of(name: str) -> list[str]:
    """Return the words and numbers of a name as written, as in Tom, Baker, 7 for `TomBaker_7`."""
    words = WORD.findall(_CAMEL_CASE.sub(" ", name))
    return [part for word in words for part in _DIGITS.split(word) if part]


def spellings(part: str) -> set[str]:
    """Return the `plain` ways to type a word, as in muller and mueller for Müller."""
    return {plain(part), plain(folded(part).translate(_SPELLED_OUT))}
