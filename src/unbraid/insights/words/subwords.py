"""Cutting text into the tokens of a unigram language model (Kudo, 2018)."""

import math
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

START, END, UNKNOWN = range(3)
WORD_START = "▁"

_LONGEST_TOKEN = 16
_UNKNOWN_SCORE = -30.0
_STRAIGHT = str.maketrans("’‘ʼ´“”„", "''''\"\"\"")


class Subwords:
    """Gives the likeliest tokens of a text in lower case.

    Args:
        tokens: In the order of their numbers, which begin with `START`, `END` and `UNKNOWN`.
        scores: The logarithm of each one's probability.
    """

    def __init__(self, tokens: Sequence[str], scores: Sequence[float]) -> None:
        self._numbers = dict(
            zip(tokens[UNKNOWN + 1 :], range(UNKNOWN + 1, len(tokens)), strict=True)
        )
        self._scores = scores
        self._of_word = lru_cache(1 << 15)(self._likeliest)

    def of(self, text: str, most: int) -> list[int]:
        """Return the numbers of a text's first tokens."""
        text = unicodedata.normalize("NFKC", text[: most * _LONGEST_TOKEN].translate(_STRAIGHT))
        numbers: list[int] = []
        for word in text.lower().split():
            if len(numbers) >= most:
                break
            # A script without spaces has a token for every few characters.
            numbers += self._of_word(WORD_START + word[: 4 * most])
        return numbers[:most]

    def _likeliest(self, word: str) -> tuple[int, ...]:
        best: list[tuple[float, tuple[int, ...]]] = [(0.0, ())]
        for stop in range(1, len(word) + 1):
            score, before, last = -math.inf, stop - 1, UNKNOWN
            for start in range(max(stop - _LONGEST_TOKEN, 0), stop):
                number = self._numbers.get(word[start:stop])
                if number and (own := best[start][0] + self._scores[number]) > score:
                    score, before, last = own, start, number
            if last == UNKNOWN:
                score = best[before][0] + _UNKNOWN_SCORE
            best.append((score, (*best[before][1], last)))
        return best[-1][1]
