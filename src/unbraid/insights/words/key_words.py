"""How rare each term is in a chat, and the words that set some of its messages apart."""

import math
from collections import Counter
from collections.abc import Collection, Iterable

from unbraid.insights.words.terms import stop_words_in, terms_of, words_of

# Plain IDF would weigh a subject down for being asked often, and typos up, until the most repeated
# requests no longer matched. These two keep the weights closer together.
_FEWEST_TEXTS = 5000
_ADDED_COUNT = 5

_SAMPLED = 200
"""This many characters of each text tell which language they are in."""


class Rarity:
    """The inverse document frequency of each term in a sample of texts."""

    def __init__(self, texts: Iterable[Iterable[str]]) -> None:
        """Count the terms of each text. No term may come twice in one."""
        self._counts: Counter[str] = Counter()
        self._texts = 0
        for terms in texts:
            self._counts.update(iter(terms))
            self._texts += 1

    def __getitem__(self, term: str) -> float:
        return 1 + math.log(max(self._texts, _FEWEST_TEXTS) / (_ADDED_COUNT + self._counts[term]))


def key_words(
    texts: Iterable[str], rarity: Rarity, *, names: Collection[str] = (), most: int = 4
) -> list[str]:
    """Return the words that many of the texts use and the rest of the chat seldom does.

    A word that only one text uses is left out, unless no two share a word.
    """
    counts: Counter[str] = Counter()
    words: dict[str, str] = {}
    texts = list(texts)
    left_out = stop_words_in(words_of(" ".join(text[:_SAMPLED] for text in texts)))
    for text in texts:
        terms = {term: word for term, word in terms_of(text, names).items() if word not in left_out}
        counts.update(iter(terms))
        words = terms | words
    shared = [term for term, count in counts.items() if count > 1] or counts
    best = sorted(shared, key=lambda term: -math.sqrt(counts[term]) * rarity[term])
    return list(dict.fromkeys(words[term] for term in best))[:most]
