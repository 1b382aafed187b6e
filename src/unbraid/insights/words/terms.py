"""The terms of a text: its content words, each cut down to a stem, in any script."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache

import stopwordsiso
from Stemmer import Stemmer

_LONGEST_TEXT = 600
"""A request states its subject early. What follows is mostly a pasted log."""

LONGEST_STEM = 6
"""Stems that share this many first letters count as one, which serves any language."""

_LANGUAGES = "en ru de es pt fr it pl nl ja"

# Greetings and ways of asking, which lists of stop words leave out.
_CHAT_WORDS = """
    appreciated btw cheers curious folks guess guy guys haha happens hey hmm hope idea ideas idk
    issue issues lol morning nice pls plz question questions thx wondering worked yeah yep
    вопрос добрый знает коллеги подскажите помогите привет ребята
    hallo danke frage hola gracias pregunta olá obrigado bonjour salut merci ciao grazie
    déjà oui ouais quelqu bonsoir faut cześć dzięki chyba wiem masz ktoś
    attachment btw gonna gotta hehe imo kinda lmao omg stuff tbh wanna wow yup
    質問 問題 方法 場合
"""

# The published lists have these too, though they are often what a request is about.
_SUBJECT_WORDS = """
    ai api area auth bill call caption click computer copy date empty fire front group groups home
    homepage html http id index io ip join js keys length line member members microsoft name net
    null order os page pages pr ring room rooms self shell site state states system test text
    ui value web webpage website width world
"""

ATTACHMENT = (
    r"\[attachment\]|\[[^][\n]{1,200}\.\w{2,5}\]"
    r"|(?<!\S)\S+\.(?i:jpe?g|png|gif|webp|heic|mp[34]|mov)\b"
)
"""A pattern for how exports show an attached file, and for the name of a picture or a recording."""

_NOT_PROSE = re.compile(
    r"https?://\S+"
    r"|(?<![\w.])@(?:\[[^\]\n]*\] ?)?[\w.-]+"
    r"|(?<!:):[a-z][a-z0-9_+-]+:(?!:)"
    # The names of hosts and pictures would count as several rare words each.
    r"|(?<![\w.-])[\w.-]+\.(?:com|org|net|edu|gov|png|jpe?g|gif|PNG|JPG)\b"
)
_MAY_NOT_BE_PROSE = re.compile(r"@|[:.][\w/]").search
"""Far quicker than `_NOT_PROSE`, and rules out most messages."""

_IS_IN_A_WORD = re.compile(r"\w").match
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
_STROKES = (("ł", "l"), ("ø", "o"), ("đ", "d"), ("ı", "i"), ("æ", "ae"), ("œ", "oe"))
_NOT = re.compile(r"n['’‘`´ʼ]t\b")


def terms_of(text: str, names: Iterable[str] = ()) -> dict[str, str]:
    """Return each term of a text with the word that it first stood for, in order.

    Links, mentions, emoji, pictures, numbers and `names` give no terms.
    """
    terms: dict[str, str] = {}
    for piece, word in _pieces(prose_of(text[: 2 * _LONGEST_TEXT], names)[:_LONGEST_TEXT]):
        if term := _term(piece):
            terms.setdefault(term, word)
    return terms


def prose_of(text: str, names: Iterable[str] = ()) -> str:
    """Return a text without its links, mentions, emoji, pictures and `names`."""
    for name in sorted(names, key=lambda name: (-len(name), name)):
        if name and name in text:
            text = _without(name, text)
    return _NOT_PROSE.sub(" ", text) if _MAY_NOT_BE_PROSE(text) else text


def words_of(text: str) -> list[str]:
    """Return all the words of a text in lower case, with their accents.

    A script without spaces gives its overlapping runs of a few characters.
    """
    if text.isascii():
        return _ASCII_WORDS(text.lower().replace("n't", "nt"))
    text = unicodedata.normalize("NFKC", _NOT.sub("nt", text.lower())).lower()
    words = []
    for han, southeast_asian, word, hiragana in _runs().findall(text):
        if word:
            words.append(word)
        else:
            run, size = (southeast_asian, 3) if southeast_asian else (han or hiragana, 2)
            words += [run[at : at + size] for at in range(max(1, len(run) - size + 1))]
    return words


def folded(words: str) -> str:
    """Return lower-case text as it is typed without accents."""
    if words.isascii():
        return words
    words = _ACCENTS.sub("", unicodedata.normalize("NFD", words.casefold()))
    for letter, plain in _STROKES:
        words = words.replace(letter, plain)
    return unicodedata.normalize("NFC", words)


@lru_cache(1 << 17)
def stem_of(word: str) -> str:
    """Return what the forms of a lower-case word share, without accents."""
    if "\uac00" <= word[0] <= "\ud7a3":
        return word[:2]  # A Korean noun is mostly two syllables, and its particles follow it.
    if not word.isalpha() or word[0] >= "\u0e00":
        return folded(word)
    if "а" <= word[0] <= "ё":
        return folded(Stemmer("russian").stemWord(word))[:LONGEST_STEM]
    return Stemmer("english").stemWord(folded(word))[:LONGEST_STEM]


def is_stop_word(word: str) -> bool:
    """Say whether a lower-case word says nothing of a text's subject."""
    return word in _stop_words() or bool(_HIRAGANA.match(word))


def stop_words_in(words: Sequence[str]) -> frozenset[str]:
    """Return the stop words of a sample's language, for the many that `terms_of` lacks.

    They cannot all be left out of every text, since one language's are another's subjects.
    """
    counts = Counter(words)
    used = set(counts)
    best = max(_lists().values(), key=lambda own: sum(map(counts.__getitem__, used & own)))
    return best - frozenset(_SUBJECT_WORDS.split())


def _without(name: str, text: str) -> str:
    """Put a space for each whole name and its @. A pattern for each name is slow to compile."""
    kept, done, at = [], 0, text.find(name)
    while at >= 0:
        stop = at + len(name)
        if _IS_IN_A_WORD(text, stop) or (at and _IS_IN_A_WORD(text, at - 1)):
            at = text.find(name, at + 1)
        else:
            kept.append(text[done:at].removesuffix("@"))
            done, at = stop, text.find(name, stop)
    return " ".join([*kept, text[done:]])


def _pieces(text: str) -> Iterator[tuple[str, str]]:
    """Yield each piece that may be a term, with the word to show for it.

    A piece is a word or, in a script without spaces, one of the overlapping runs of a few
    characters. Hiragana gives nothing, since Japanese writes its grammar in it.
    """
    if text.isascii():
        words = words_of(text)
        yield from zip(words, words, strict=True)
        return
    text = unicodedata.normalize("NFKC", _NOT.sub("nt", text)).lower().replace("ё", "е")
    if not _HIRAGANA.search(text):
        text = _CHINESE_GRAMMAR.sub(" ", text)
    for han, southeast_asian, word, _ in _runs().findall(text):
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
    return stem_of(word)


@cache
def _runs() -> re.Pattern[str]:
    word = rf"[{_KATAKANA}]+|(?:[^\W_{_UNSPACED}]|[{_MARKS}])+"
    return re.compile(rf"([{_HAN}]+)|([{_SOUTHEAST_ASIAN}]+)|({word})|([\u3041-\u3096]+)")


@cache
def _lists() -> dict[str, frozenset[str]]:
    """Return each language's stop words, as they are spelled and as they are typed in haste."""
    lists = {name: stopwordsiso.stopwords(name) for name in sorted(stopwordsiso.langs())}
    return {name: frozenset(own | set(map(folded, own))) for name, own in lists.items()}


@cache
def _stop_words() -> frozenset[str]:
    listed = stopwordsiso.stopwords(_LANGUAGES.split()) | set(_CHAT_WORDS.split())
    return frozenset((listed | set(map(folded, listed))) - set(_SUBJECT_WORDS.split()))
