"""How alike texts are, by the rare terms that they share and by what they mean."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import starmap
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unbraid.core.scores import Floats, Indexes
from unbraid.insights.words.encoder import usual_vector
from unbraid.insights.words.grouping import nearest_pairs
from unbraid.insights.words.key_words import Rarity
from unbraid.insights.words.meaning import centred, vectors_of
from unbraid.insights.words.sentences import Gist
from unbraid.insights.words.terms import prose_of, terms_of


class _Mixture(NamedTuple):
    """How one kind of vector is mixed with terms.

    Attributes:
        share: Of the similarity. The rest comes from terms.
        alone: The similarity is at least this times the cosine, so that a paraphrase needs no term.
        least: The least mean similarity within a group.
    """

    share: float
    alone: float
    least: float


_WORDS, _SENTENCES = _Mixture(0.2, 0.0, 0.23), _Mixture(0.55, 0.62, 0.29)

_ANSWER = 0.7
"""What a word of an answer counts for, beside one of its request."""

_UNSHARED = 0.6
"""What a term counts for if no other text has it, as is so of most typing mistakes."""

_UNSAID_TERMS = 2
"""Each text counts as having this many more terms that no other has. Otherwise two short texts
that share a couple of words by chance would seem more alike than two long ones on one subject."""


class _Sum:
    """The sum of some texts' vectors."""

    def __init__(self, terms: dict[int, float], meanings: Floats) -> None:
        self._terms, self._meanings = terms, meanings

    def __matmul__(self, other: "_Sum") -> float:
        shared = sum(weight * other._terms.get(term, 0.0) for term, weight in self._terms.items())
        mixed, alone = (self._meanings * other._meanings).sum(axis=1).tolist()
        return max(shared + mixed, alone)

    def __iadd__(self, other: "_Sum") -> "_Sum":
        for term, weight in other._terms.items():
            self._terms[term] = self._terms.get(term, 0.0) + weight
        self._meanings = self._meanings + other._meanings
        return self


class TermsAndMeaning:
    """A vector for each text: its TF-IDF beside its meaning. It fits `grouping.Vectors`.

    Args:
        sentences: Their sentence vectors. Without them, the meaning is that of their words.

    Attributes:
        least: The least mean similarity within a group that suits these vectors.
    """

    def __init__(
        self, gists: Sequence[Gist], rarity: Rarity, sentences: Floats | None = None
    ) -> None:
        terms = _tf_idf(starmap(_counts, gists), rarity)
        if sentences is None:
            texts, answers = map(vectors_of, zip(*gists, strict=True))
            mixture, self._meaning = _WORDS, centred(texts + _ANSWER * answers)
        else:
            mixture, self._meaning = _SENTENCES, centred(sentences, usual_vector())
        self.least = mixture.least
        self._terms = terms * np.float32(np.sqrt(1 - mixture.share))
        sizes = np.diff(terms.indptr)
        says_enough = np.array([len(terms_of(each.text)) > 1 for each in gists])
        # The lengths of each text's meaning: beside its terms, and alone.
        shares = mixture.share * _said_share(sizes), mixture.alone * says_enough
        self._lengths = np.sqrt(shares).astype(np.float32)

    def __len__(self) -> int:
        return len(self._meaning)

    def copy_of(self, index: int) -> _Sum:
        """Return a text's vector."""
        span = slice(*self._terms.indptr[index : index + 2])
        terms = zip(
            self._terms.indices[span].tolist(), self._terms.data[span].tolist(), strict=True
        )
        return _Sum(dict(terms), self._lengths[:, index, None] * self._meaning[index])

    def near_pairs(self, least: float) -> tuple[Indexes, Indexes, Floats]:
        """Return each text's nearest few."""
        # In a long list, texts are compared only with those that stand near them. So they are
        # put in the order of their weightiest term, counting also how many texts share it.
        shared = np.bincount(self._terms.indices, minlength=self._terms.shape[1])
        weightiest = self._terms.multiply(np.log(shared.clip(1, 50))).argmax(axis=1)
        order = np.argsort(np.ravel(weightiest), kind="stable")
        terms, meaning = self._terms[order], self._meaning[order]
        mixed, alone = self._lengths[:, order]

        def similarities(rows: slice, columns: slice) -> Floats:
            cosines = meaning[rows] @ meaning[columns].T
            both = (terms[rows] @ terms[columns].T).toarray()
            both += cosines * mixed[rows, None] * mixed[columns]
            return np.maximum(both, cosines * alone[rows, None] * alone[columns])

        firsts, seconds, values = nearest_pairs(len(self), similarities, least)
        return order[firsts], order[seconds], values


def _counts(text: str, answer: str) -> dict[str, float]:
    asked = terms_of(text)
    counts = dict.fromkeys(terms_of(answer), _ANSWER)
    counts |= {term: 1.15 if term in counts else 1.0 for term in asked}
    if len(asked) == 1:
        # One term alone is too little to go on, so the rest of the wording has to match too.
        counts[" " + "".join(filter(str.isalnum, prose_of(text[:200]).lower()))] = 2.0
    return counts


def _tf_idf(texts: Iterable[dict[str, float]], rarity: Rarity) -> Any:
    # scipy is slow to import, and splitting does not need it.
    from scipy.sparse import csr_array

    numbers: dict[str, int] = {}
    terms, counts, starts = array("q"), array("f"), array("q", [0])
    for text in texts:
        terms.extend(numbers.setdefault(term, len(numbers)) for term in text)
        counts.extend(text.values())
        starts.append(len(terms))
    rarities = np.array([rarity[term] for term in numbers], np.float32)
    rarities[np.bincount(terms, minlength=len(numbers)) == 1] *= _UNSHARED
    weights, sizes = rarities[terms] * np.array(counts, np.float32), np.diff(starts)
    rows = np.arange(len(sizes)).repeat(sizes)
    weights *= np.sqrt(_said_share(sizes)[rows] / np.bincount(rows, weights**2)[rows])
    return csr_array((weights, terms, starts), (len(sizes), max(len(numbers), 1)))


def _said_share(sizes: Indexes) -> NDArray[np.float64]:
    return sizes / (sizes + _UNSAID_TERMS)
