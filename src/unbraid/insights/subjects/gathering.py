"""Putting together the topics that share rare or newly common words and links."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from unbraid.insights.subjects.parts import LINK, Line, Part
from unbraid.insights.words.key_words import Rarity

_LIKENESS = 0.08
"""The least mean cosine between the topics of a subject."""

_LIKENESS_OF_GROUPS, _MOST_REJOINED = 0.25, 40
"""The same for the main words of the largest groups, of which so many are compared."""

_LINK_WEIGHT = 3
_ONE_PERSONS_WEIGHT = 0.4
_MAIN_TERMS = 12

_UNSAID = 600
"""Added to each topic's squared length, so that one word shared by two short ones joins nothing."""


class Gathered(NamedTuple):
    """Topics about one thing.

    Attributes:
        parts: Those that say the most about it first.
        lines: Those of their lines that are about it.
        terms: The main terms with their weights, the weightiest first.
    """

    parts: list[Part]
    lines: list[Line]
    terms: dict[str, float]
    novelty: float | None


def gather(parts: Sequence[Part], earlier: Sequence[Line]) -> Iterator[Gathered]:
    """Yield the groups that average linkage makes of the topics. A topic may be one alone."""
    lines = [line for part in parts for line in part.lines]
    # Only the two periods count, so that an archive, of which no more is read, gives the same.
    rarity = Rarity(line.terms for line in (*lines, *earlier))
    people = defaultdict(set)
    for line in lines:
        for term in line.terms:
            people[term].add(line.person)
    novelty = _novelty(lines, earlier)
    weights = {}
    for term, own in people.items():
        weight = rarity[term] * (1 + novelty.get(term, 0) * (1 - 1 / len(own)))
        weight *= _LINK_WEIGHT if term.startswith(LINK) else 1
        weights[term] = weight if len(own) > 1 else weight * _ONE_PERSONS_WEIGHT
    vectors = [_vector(part, weights) for part in parts]
    groups = _clusters(vectors, _LIKENESS)
    # Many copies of one announcement crowd out the talk about it, which a second round brings in.
    groups.sort(key=lambda group: -sum(len(parts[at].people) for at in group))
    mains = [_main_terms(vectors, group) for group in groups[:_MOST_REJOINED]]
    words = [{t: w for t, w in main.items() if not t.startswith(LINK)} for main in mains]
    groups[:_MOST_REJOINED] = [
        [at for number in joined for at in groups[number]]
        for joined in _clusters(list(map(_of_length_one, words)), _LIKENESS_OF_GROUPS)
    ]
    for indexes in groups:
        main = _main_terms(vectors, indexes)
        new = sum(novelty.get(term, 0) * weight for term, weight in main.items())
        about = {at: [each for each in parts[at].lines if _is_about(each, main)] for at in indexes}
        members = sorted(filter(about.get, indexes), key=lambda at: -len(about[at]))
        if members:
            yield Gathered(
                [parts[at] for at in members],
                [line for at in members for line in about[at]],
                main,
                round(new / sum(main.values()), 2) if novelty else None,
            )


def _is_about(line: Line, main: dict[str, float]) -> bool:
    """One word in common may be chance. Two, or a link, seldom are."""
    return sum(1 + term.startswith(LINK) for term in line.terms.keys() & main.keys()) > 1


def _novelty(lines: Sequence[Line], earlier: Sequence[Line]) -> dict[str, float]:
    """Return the share of each term's uses that its earlier rate does not account for."""
    before, count = Counter(term for line in earlier for term in line.terms), len(earlier)
    now = Counter(term for line in lines for term in line.terms) if count else {}
    # The half keeps a word that is merely rare from counting as wholly new.
    return {t: max(0, 1 - (before[t] * len(lines) / count + 0.5) / n) for t, n in now.items()}


def _vector(part: Part, weights: dict[str, float]) -> dict[str, float]:
    counts = Counter(term for line in part.lines for term in line.terms)
    vector = {term: (1 + math.log(count)) * weights[term] for term, count in counts.items()}
    return _of_length_one(vector, _UNSAID)


def _of_length_one(vector: dict[str, float], unsaid: float = 0) -> dict[str, float]:
    length = math.sqrt(sum(weight**2 for weight in vector.values()) + unsaid)
    return {term: weight / length for term, weight in vector.items()}


def _main_terms(vectors: Sequence[dict[str, float]], indexes: list[int]) -> dict[str, float]:
    total: defaultdict[str, float] = defaultdict(float)
    for at in indexes:
        for term, weight in vectors[at].items():
            total[term] += weight
    return dict(Counter(total).most_common(_MAIN_TERMS))


def _clusters(vectors: Sequence[dict[str, float]], likeness: float) -> list[list[int]]:
    if len(vectors) < 2 or not any(vectors):
        return [[at] for at in range(len(vectors))]
    # scipy is slow to import, and splitting does not need it.
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.sparse import csr_array
    from scipy.spatial.distance import squareform

    numbers: dict[str, int] = {}
    columns = [numbers.setdefault(term, len(numbers)) for each in vectors for term in each]
    values = np.array([weight for each in vectors for weight in each.values()], np.float32)
    matrix = csr_array((values, columns, np.cumsum([0, *map(len, vectors)])))
    distances = 1 - squareform((matrix @ matrix.T).toarray(), checks=False)
    clusters = defaultdict(list)
    for at, cluster in enumerate(fcluster(linkage(distances, "average"), 1 - likeness, "distance")):
        clusters[cluster].append(at)
    return list(clusters.values())
