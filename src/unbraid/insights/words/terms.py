"""The terms of a text: its content words, each cut down to a stem, in any script."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

import snowballstemmer
import stopwordsiso

_LONGEST_TEXT = 600
"""A request states its subject early. What follows is mostly a pasted log."""

_STEM = 6
"""Stems that share this many first letters count as one, which serves any language."""

_LANGUAGES = "en ru de es pt fr it pl nl ja"

# Greetings and ways of asking, which lists of stop words leave out.
_CHAT_WORDS = """
    appreciated btw cheers curious folks guess guy guys haha happens hey hmm hope idea ideas idk
    issue issues lol morning nice pls plz question questions thx wondering worked yeah yep
    вопрос добрый знает коллеги подскажите помогите привет ребята
    hallo danke frage hola gracias pregunta olá obrigado bonjour salut merci ciao grazie
    質問 問題 方法 場合
"""

_NOT_PROSE = re.compile(
    r"https?://\S+"
    r"|(?<![\w.])@(?:\[[^\]\n]*\] ?)?[\w.-]+"
    r"|(?<!:):[a-z][a-z0-9_+-]+:(?!:)"
    # The names of hosts and pictures would count as several rare words each.
    r"|(?<![\w.-])[\w.-]+\.(?:com|org|net|edu|gov|png|jpe?g|gif|PNG|JPG)\b"
)
_KATAKANA, _HAN = "\u30a1-\u30fa\u30fc", "\u3400-\u9fff"
_SOUTHEAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_UNSPACED = f"\u3040-\u30ff{_HAN}{_SOUTHEAST_ASIAN}"
# Accents and vowel signs, which \w leaves out.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_ASCII_WORDS = re.compile(r"[a-z0-9]+").findall
_HIRAGANA = re.compile("[\u3040-\u309f]")
# These are cut out before characters are paired, since they would pair with their neighbours.
_CHINESE_GRAMMAR = re.compile(
    "请问|請問|怎[么麼]|[为為]?什[么麼]|如何|有?[没沒]有|可以|[这這那一][个個]|[问問][题題]|大家|[谢謝]+|一下"
    "|知道|有人|你好|哪[里裡]|[我你的了吗嗎呢吧啊在是]"
)
_ACCENTS = re.compile("[\u0300-\u036f]")


def terms_of(text: str, names: Iterable[str] = ()) -> dict[str, str]:
    """Return each term of a text with the word that it first stood for, in order.

    Links, mentions, emoji, pictures, numbers and `names` give no terms.
    """
    text = text[: 2 * _LONGEST_TEXT]
    for name in sorted(names, key=lambda name: (-len(name), name)):
        if name and name in text:
            text = re.sub(rf"(?<!\w)@?{re.escape(name)}(?!\w)", " ", text)
    text = _NOT_PROSE.sub(" ", text)[:_LONGEST_TEXT]
    terms: dict[str, str] = {}
    for piece, word in _pieces(text):
        if term := _term(piece):
            terms.setdefault(term, word)
    return terms


def _pieces(text: str) -> Iterator[tuple[str, str]]:
    """Yield each piece that may be a term, with the word to show for it.

    A piece is a word or, in a script without spaces, one of the overlapping runs of a few
    characters. Hiragana gives nothing, since Japanese writes its grammar in it.
    """
    if text.isascii():
        words = _ASCII_WORDS(text.lower())
        yield from zip(words, words, strict=True)
        return
    text = unicodedata.normalize("NFKC", text).lower().replace("ё", "е")
    if not _HIRAGANA.search(text):
        text = _CHINESE_GRAMMAR.sub(" ", text)
    for han, southeast_asian, word in _runs().findall(text):
        if word:
            yield word, word
            continue
        run, size = (han, 2) if han else (southeast_asian, 4)
        for at in range(len(run) - size + 1):
            yield run[at : at + size], run if len(run) <= 2 * size else run[at : at + size]


@lru_cache(1 << 17)
def _term(word: str) -> str | None:
    if not 2 <= len(word) <= 24 or word.isdigit() or word in _stop_words():
        return None
    if "\uac00" <= word[0] <= "\ud7a3":
        return word[:2]  # A Korean noun is mostly two syllables, and its particles follow it.
    if any(map(str.isdigit, word)) or word[0] >= "\u0e00":
        return word
    stemmer = snowballstemmer.stemmer("russian" if "а" <= word[0] <= "я" else "english")
    return _ACCENTS.sub("", unicodedata.normalize("NFD", stemmer.stemWord(word)))[:_STEM]


@cache
def _runs() -> re.Pattern[str]:
    word = rf"[{_KATAKANA}]+|(?:[^\W_{_UNSPACED}]|[{_MARKS}])+"
    return re.compile(rf"([{_HAN}]+)|([{_SOUTHEAST_ASIAN}]+)|({word})")


@cache
def _stop_words() -> frozenset[str]:
    return frozenset(stopwordsiso.stopwords(_LANGUAGES.split())) | frozenset(_CHAT_WORDS.split())
