"""Cutting chat text into lower-case words and marks, in any script."""

import re
from functools import cache

_HEAD, _TAIL = 480, 120
"""Characters kept from the two ends of a long message, so that its cost is bounded."""

_OTHER = r"\.\.+|[:;]-?[()]|\S"
_ASCII = re.compile(rf"https?://\S+|\w+|{_OTHER}", re.ASCII).findall

# Thai, Lao, Myanmar, Khmer, kana and Han are written without spaces.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
# Accents and vowel signs, which \w leaves out.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_PLAIN_MARKS = dict(zip("？؟！，、،：；。＠（）’‘“”", "??!,,,:;.@()''\"\"", strict=True))
_PLAIN_MARKS |= dict.fromkeys("\ufe0f\u200e\u200f", "")

# A pattern is slow for each match that it makes. So in a usual text one finds only the marks, and
# `str.split` finds the words. These start with a set of characters, which is sought quickly.
_REST_OF_MARK = r"(?:(?<=\.)\.+|(?<=[:;])-?[()])?"
_AROUND_ASCII_MARKS = re.compile(rf"([!-/:-@\[-^`{{-~]{_REST_OF_MARK})").split


@cache
def _any_script() -> re.Pattern[str]:
    word = rf"(?:[^\W{_UNSPACED}]++|[{_MARKS}])++"
    return re.compile(rf"([{_UNSPACED}]+)|(https?://\S+|{word}|{_OTHER})")


@cache
def _other_scripts() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Return patterns for a character of a script without spaces, and for a mark."""
    return re.compile(f"[{_UNSPACED}]"), re.compile(rf"([^a-z \w\s{_MARKS}]{_REST_OF_MARK})")


def tokenize(text: str) -> list[str]:
    """Return a text's tokens. A script without spaces gives overlapping pairs of characters."""
    if len(text) > _HEAD + _TAIL:
        text = f"{text[:_HEAD]} {text[-_TAIL:]}"
    if text.isascii():
        text = text.lower()
        if "://" in text or not (text.isprintable() or text.replace("\n", "").isprintable()):
            return _ASCII(text)
        return " ".join(_AROUND_ASCII_MARKS(text)).split()
    text = text.lower()
    # Beyond ASCII, this is several times faster than str.translate.
    for mark, plain in _PLAIN_MARKS.items():
        if mark in text:
            text = text.replace(mark, plain)
    unspaced, marks = _other_scripts()
    if "://" not in text and not unspaced.search(text):
        return " ".join(marks.split(text)).split()
    tokens: list[str] = []
    for run, token in _any_script().findall(text):
        if run:
            tokens += [run[at : at + 2] for at in range(len(run) - 1)] or [run]
        else:
            tokens.append(token)
    return tokens
