"""Scoring passages for a query: BM25, in which a word of like meaning counts in part."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from unbraid.core.scores import Floats, Indexes
from unbraid.insights.search.passages import Passage
from unbraid.insights.search.query import Query, as_phrase
from unbraid.insights.search.vocabulary import Related, Vocabulary
from unbraid.insights.words.terms import folded, is_stop_word

_WEIGHTS = np.array([3.0, 1.5, 1.0], np.float32)
"""What a word counts for in a request, in its answers, and in other messages."""

_LENGTHS = np.array([3.0, 1.0, 0.7], np.float32) / 100
"""What a word of each adds to a passage's length, where a usual one is 1. An answer adds little,
or a request would be found less easily for having one."""

_SATURATION, _LENGTH_SHARE = 2.5, 0.8
"""BM25's k1 and b."""

_ANSWERED, _ASKED = 0.15, -0.07
"""What a passage gains from a sure answer, and from a request, whose words count more already."""

_PHRASE, _MOST_FOR_A_PHRASE = 0.25, 1.0
"""What a passage gains for each further word, if it has the whole query in a row."""

_EVIDENT = 0.3
"""A hit needs a word that is at least this like one of the query's content words."""

_MOST_WORDS = 16
_MOST_PHRASE_CHECKS = 2000

_SEGMENT = 4096
"""Passages are indexed in blocks of this many, so that adding some costs little."""

_ROW = np.dtype(
    [
        ("prior", "f4"),
        ("moment", "f8"),
        ("channel", "i4"),
        ("answered", "?"),
        ("held", "?"),
    ]
)


class Filter(NamedTuple):
    """Which passages may be found. The bounds are seconds since 1970, and `stop` is left out."""

    answered: bool = False
    channels: Collection[str] | None = None
    start: float | None = None
    stop: float | None = None


class Index:
    """The passages of a chat, in memory."""

    def __init__(self) -> None:
        self._vocabulary = Vocabulary()
        self._passages: list[Passage | None] = []
        self._rows: NDArray[Any] = np.zeros(0, _ROW)
        self._segments: list[csr_array] = []
        self._channels: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self._passages)

    def is_mostly_removed(self) -> bool:
        """Say whether a new index of the same passages would be much smaller."""
        return len(self) > _SEGMENT + 2 * int(self._rows["held"].sum())

    def add(self, passages: Iterable[tuple[Passage, float]]) -> None:
        """Take passages, each with its time. They are numbered from `len(self)` on."""
        rows, left = [self._rows], iter(passages)
        while block := list(islice(left, _SEGMENT - len(self._passages) % _SEGMENT)):
            rows.append(self._add_block(block))
        self._rows = np.concatenate(rows) if len(rows) > 1 else self._rows

    def remove(self, numbers: Collection[int]) -> None:
        """Forget passages."""
        gone = filter(None, map(self._passages.__getitem__, numbers))
        words = chain.from_iterable(set(each.words.split()) for each in gone)
        self._vocabulary.count(self._vocabulary.numbers_of(words), -1)
        for number in numbers:
            self._passages[number], self._rows["held"][number] = None, False

    def ranked(self, query: Query, among: Filter) -> Iterator[tuple[Passage, float]]:
        """Yield the passages that match, the best first, with their scores."""
        held = int(self._rows["held"].sum())
        if not (held and query.words):
            return
        words = self._telling(query.words, held)
        related = [self._vocabulary.related(word, held) for word in words]
        scores = self._matches(related) + self._rows["prior"]
        allowed = self._allowed(among)
        telling = [
            each for word, each in zip(words, related, strict=True) if not is_stop_word(word)
        ]
        evident = [each.words[each.likeness >= _EVIDENT] for each in telling or related]
        found = allowed & self._holding([np.concatenate(evident)])
        if len(query.words) > 1:
            whole = self._with_phrases([query.words], allowed, scores, _MOST_PHRASE_CHECKS)
            scores[list(whole)] += min(_PHRASE * (len(query.words) - 1.5), _MOST_FOR_A_PHRASE)
        if query.phrases:
            order: Iterable[int] = self._with_phrases(query.phrases, allowed, scores, None)
        else:
            order = _best_first(found, scores)
        for number in order:
            if passage := self._passages[number]:
                yield passage, float(scores[number])

    def _add_block(self, block: Sequence[tuple[Passage, float]]) -> NDArray[Any]:
        parts = [part.split() for p, _ in block for part in (p.asking, p.answering, p.other)]
        sizes = np.fromiter(map(len, parts), np.int64, len(parts))
        numbers = self._vocabulary.numbers_of(chain.from_iterable(parts)).astype(np.int32)
        relative = sizes.reshape(-1, 3) @ _LENGTHS[:, None]
        weights = (_WEIGHTS / (1 - _LENGTH_SHARE + _LENGTH_SHARE * relative)).astype("f").ravel()
        columns = (
            np.arange(len(parts), dtype=np.int32) // 3 + len(self._passages) % _SEGMENT
        ).repeat(sizes)
        shape = len(self._vocabulary), _SEGMENT
        counts = csr_array((weights.repeat(sizes), (numbers, columns)), shape)
        self._vocabulary.count(np.arange(shape[0]).repeat(np.diff(counts.indptr)), 1)
        if len(self._passages) % _SEGMENT:
            self._segments[-1].resize(shape)
            counts += self._segments.pop()
        self._segments.append(counts)
        self._passages += [passage for passage, _ in block]
        return np.array([self._row(*each) for each in block], _ROW)

    def _row(self, passage: Passage, moment: float) -> tuple[Any, ...]:
        prior = _ASKED + _ANSWERED * passage.answered if passage.asking else 0.0
        channel = self._channels.setdefault(passage.channel, len(self._channels))
        return prior, moment, channel, passage.answered > 0, True

    def _telling(self, words: Sequence[str], held: int) -> list[str]:
        """Return a query's words, each once. Of a long one, only the rarest that the chat uses."""
        distinct = list(dict.fromkeys(words))
        if len(distinct) > _MOST_WORDS:
            distinct.sort(key=lambda word: -self._vocabulary.rarity(word, held))
        return distinct[:_MOST_WORDS]

    def _matches(self, related: Sequence[Related]) -> Floats:
        """Return each passage's BM25, as a share of the most that the query could give."""
        counts = self._counts([each.words for each in related], [each.weights for each in related])
        rarities = np.array([each.rarity for each in related], np.float32)
        return rarities / rarities.sum() @ (counts / (counts + np.float32(_SATURATION)))

    def _counts(self, words: Sequence[Indexes], weights: Sequence[Floats]) -> Floats:
        """Return shape (sets of words, passages): the weighted uses of each set's words."""
        rows = np.arange(len(words), dtype=np.int32).repeat(list(map(len, words)))
        entries = np.concatenate(weights), (rows, np.concatenate(words).astype(np.int32))
        sets = csr_array(entries, (len(words), len(self._vocabulary)))
        counts = np.empty((len(words), len(self._segments) * _SEGMENT), np.float32)
        for start, segment in zip(range(0, counts.shape[1], _SEGMENT), self._segments, strict=True):
            counts[:, start : start + _SEGMENT] = (sets[:, : segment.shape[0]] @ segment).toarray()
        return counts[:, : len(self._rows)]

    def _holding(self, sets: Sequence[Indexes]) -> NDArray[np.bool_]:
        """Return whether each passage has a word of each set."""
        counts = self._counts(sets, [np.ones(len(each), np.float32) for each in sets])
        return counts.min(axis=0) > 0

    def _with_phrases(
        self,
        phrases: list[list[str]],
        allowed: NDArray[np.bool_],
        scores: Floats,
        checks: int | None,
    ) -> Iterator[int]:
        """Yield the passages that have every phrase, the best first, out of so many that may."""
        words = sorted(dict.fromkeys(chain(*phrases)), key=len, reverse=True)[:6]
        possible = allowed & self._holding([self._vocabulary.spelled(word) for word in words])
        wanted = list(map(as_phrase, phrases))
        for number in islice(_best_first(possible, scores), checks):
            if passage := self._passages[number]:
                text = folded(passage.words)
                if all(phrase in text for phrase in wanted):
                    yield number

    def _allowed(self, among: Filter) -> NDArray[np.bool_]:
        rows = self._rows
        allowed = rows["held"] & (rows["answered"] | (not among.answered))
        if among.channels is not None:
            numbers = [self._channels[name] for name in among.channels if name in self._channels]
            allowed &= np.isin(rows["channel"], numbers)
        if among.start is not None:
            allowed &= rows["moment"] >= among.start
        if among.stop is not None:
            allowed &= rows["moment"] < among.stop
        return allowed


def _best_first(chosen: NDArray[np.bool_], scores: Floats) -> Iterator[int]:
    """Yield the chosen indexes by falling score. Most searches read only the first few."""
    left, step = np.flatnonzero(chosen), 500
    while len(left):
        own = scores[left]
        least = np.partition(own, -step)[-step] if len(left) > step else -np.inf
        best, left = left[own >= least], left[own < least]
        yield from best[np.argsort(-scores[best], kind="stable")].tolist()
        step *= 8
