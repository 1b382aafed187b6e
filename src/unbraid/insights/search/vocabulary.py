"""The words of a chat, and which of them may stand for a word of a query."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from itertools import count, islice
from string import ascii_lowercase
from typing import Any, NamedTuple

import numpy as np

from unbraid.core.scores import Floats, Indexes
from unbraid.insights.words.meaning import word_vectors
from unbraid.insights.words.terms import LONGEST_STEM, folded, stem_of

_OTHER_FORM = 0.9
_SPELLED_ALIKE = 0.5
_MISTYPED = 0.8
_LEAST_COSINE = 0.3
_MOST_RELATED = 100

_COMMON = 0.2
"""A word in this share of a large chat's passages is not worth looking for in other words."""

_MOST_BEGINNINGS = 2000

_FAR_MORE = 30
_CYRILLIC = "".join(map(chr, range(ord("а"), ord("я") + 1)))


class Related(NamedTuple):
    """The words that count for a word of a query.

    Attributes:
        rarity: The inverse document frequency of the query's word, in all its forms.
        words: Their numbers.
        weights: What a use of each counts for, from 0 to 1.
        likeness: The same, without the discount for being more common than the query's word.
    """

    rarity: float
    words: Indexes
    weights: Floats
    likeness: Floats


class Vocabulary:
    """Numbers words, and counts the passages that hold each."""

    def __init__(self) -> None:
        self._numbers: defaultdict[str, int] = defaultdict(count().__next__)
        self._counts = np.zeros(0, np.int64)
        self._spellings: list[tuple[str, str]] = []
        self._vectors: list[tuple[Indexes, Floats]] = []

    def __len__(self) -> int:
        return len(self._numbers)

    def numbers_of(self, words: Iterable[str]) -> Indexes:
        """Return each word's number, giving the new ones theirs."""
        return np.fromiter(map(self._numbers.__getitem__, words), np.int64)

    def count(self, numbers: Indexes, step: int) -> None:
        """Count, or with a step of -1 stop counting, a passage for each of the numbers."""
        counts = step * np.bincount(numbers, minlength=len(self))
        counts[: len(self._counts)] += self._counts
        self._counts = counts

    def spelled(self, word: str) -> Indexes:
        """Return the numbers of the words that differ from one in their accents at most."""
        plain = folded(word)
        same = (each for key, each in self._beginning(plain, 50) if key == plain)
        return self.numbers_of(same)

    def rarity(self, word: str, passages: int) -> float:
        """Return the inverse document frequency of a word as it is spelled; 0 if it is not used."""
        holding = int(self._counts[self.spelled(word)].sum())
        return _rarity(holding, passages) if holding else 0.0

    def related(self, word: str, passages: int) -> Related:
        """Return a word's forms, its correction, the words that begin with it, and its synonyms."""
        plain, stem, likeness = folded(word), stem_of(word), np.zeros(len(self), np.float32)
        for key, each in self._beginning(stem[: max(3, len(stem) - 1)], _MOST_BEGINNINGS):
            if key == plain:
                likeness[self._numbers[each]] = 1
            elif _has_stem(each, key, stem):
                likeness[self._numbers[each]] = _OTHER_FORM
            elif key.startswith(plain) and (len(plain) > 3 or plain >= "\u0e00"):
                likeness[self._numbers[each]] = _SPELLED_ALIKE
        holding = min(int(self._counts[likeness >= _OTHER_FORM].sum()), passages)
        if (meant := self._meant(word, holding)) is not None:
            likeness[meant] = _MISTYPED
            holding = holding or self._counts.item(meant)
        rarity = _rarity(holding, passages)
        if holding < max(_COMMON * passages, 1000):
            self._add_meanings(word, likeness)
        words = np.flatnonzero(likeness * self._counts)
        # A rare word is not well served by a common one: "router" by "device".
        discount = np.minimum(1, _rarity(self._counts[words], passages) / rarity)
        weights = (likeness[words] * discount).astype(np.float32)
        return Related(rarity, words, weights, likeness[words])

    def _meant(self, word: str, holding: int) -> int | None:
        """Return the number of a far more common word that is one slip of the keys away."""
        if not (word.isalpha() and 5 <= len(word) <= 24 and word < "\u0e00"):
            return None
        letters = {*word, *(ascii_lowercase if word[0] < "а" else _CYRILLIC)}
        near = set()
        for head, tail in ((word[:at], word[at:]) for at in range(len(word) + 1)):
            near |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
            near |= {head + letter + rest for letter in letters for rest in (tail, tail[1:])}
        known = self.numbers_of(sorted(each for each in near if each in self._numbers))
        known = known[self._counts[known] > _FAR_MORE * holding]
        return known.item(self._counts[known].argmax()) if len(known) else None

    def _add_meanings(self, word: str, likeness: Floats) -> None:
        [vector] = word_vectors([word])
        if not (vector.any() and self._vectors):
            return
        numbers = np.concatenate([numbers for numbers, _ in self._vectors])
        cosines = np.concatenate([vectors @ vector for _, vectors in self._vectors])
        near = np.flatnonzero((cosines > _LEAST_COSINE) & (self._counts[numbers] > 0))
        near = near[np.argsort(-cosines[near], kind="stable")[:_MOST_RELATED]]
        weights = _OTHER_FORM * ((cosines[near] - _LEAST_COSINE) / (1 - _LEAST_COSINE)) ** 2
        likeness[numbers[near]] = np.maximum(likeness[numbers[near]], weights)

    def _beginning(self, start: str, most: int) -> list[tuple[str, str]]:
        """Return the words that begin so, each after its spelling without accents."""
        self._take_in_new_words()
        first = bisect_left(self._spellings, (start,))
        stop = bisect_left(self._spellings, (f"{start}\U0010ffff",))
        return self._spellings[first : min(stop, first + most)]

    def _take_in_new_words(self) -> None:
        known = len(self._spellings)
        if known == len(self):
            return
        words = list(islice(reversed(self._numbers), len(self) - known))[::-1]
        self._spellings += zip(map(folded, words), words, strict=True)
        self._spellings.sort()
        vectors = word_vectors(words)
        rows = np.flatnonzero(vectors.any(axis=1))
        self._vectors.append((known + rows, vectors[rows]))
        if len(self._vectors) > 2:
            # The first block is the large one, and is not copied again.
            numbers, blocks = zip(*self._vectors[1:], strict=True)
            self._vectors[1:] = [(np.concatenate(numbers), np.concatenate(blocks))]


def _has_stem(word: str, plain: str, stem: str) -> bool:
    """Say whether a word has a stem. Stemming is slow, so its spelling decides where it can."""
    if len(stem) == LONGEST_STEM and plain.startswith(stem):
        return word.isalpha()
    # A stem can end in a letter that the word lacks, as "tri" does for "try".
    may = plain.startswith(stem) or stem.endswith(("i", "e"))
    return may and len(plain) <= len(stem) + 6 and stem_of(word) == stem


def _rarity(holding: int | Indexes, passages: int) -> Any:
    return np.log1p((np.maximum(passages - holding, 0) + 0.5) / (holding + 0.5))
