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


@cache
def _any_script() -> re.Pattern[str]:
    word = rf"(?:[^\W{_UNSPACED}]++|[{_MARKS}])++"
    return re.compile(rf"([{_UNSPACED}]+)|(https?://\S+|{word}|{_OTHER})")


def tokenize(text: str) -> list[str]:
    """Return a text's tokens. A script without spaces gives overlapping pairs of characters."""
    if len(text) > _HEAD + _TAIL:
        text = f"{text[:_HEAD]} {text[-_TAIL:]}"
    if text.isascii():
        return _ASCII(text.lower())
    text = text.lower()
    # Beyond ASCII, this is several times faster than str.translate.
    for mark, plain in _PLAIN_MARKS.items():
        text = text.replace(mark, plain)
    tokens: list[str] = []
    for run, token in _any_script().findall(text):
        if run:
            tokens.extend(run[at : at + 2] for at in range(max(len(run) - 1, 1)))
        else:
            tokens.append(token)
    return tokens
