"""Groups of requests about the same thing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from unbraid.core.errors import UnbraidError
from unbraid.core.links import Links
from unbraid.core.messages import SPOKEN
from unbraid.insights.period import DAY
from unbraid.insights.report.asked import Asked
from unbraid.insights.words import embeddings, tf_idf
from unbraid.insights.words.grouping import group
from unbraid.insights.words.key_words import Rarity, key_words
from unbraid.insights.words.terms import terms_of

_SAMPLE = 10_000
"""About this many requests, and as many messages, tell which terms are rare."""

_MOST_FOR_KEY_WORDS = 50


@dataclass(frozen=True)
class Likeness:
    """How requests are compared.

    Attributes:
        embeddings: The name or folder of a sentence-transformers model; None for TF-IDF.
        similarity: The least mean similarity within a group; None for the method's default.
    """

    embeddings: str | None = None
    similarity: float | None = None

    def __post_init__(self) -> None:
        if self.similarity is not None and not 0 < self.similarity <= 1:
            raise UnbraidError(f"similarity is {self.similarity}; it must be above 0, up to 1.")
        if self.embeddings:
            # A wrong name or a missing extra is then known before any long work.
            embeddings.load_encoder(self.embeddings)


@dataclass(frozen=True, slots=True)
class Repeat:
    """One or more requests about the same thing.

    Attributes:
        times_asked: Their number, counting once all that one person asked on one day.
        best: The one with the best answer; if none has an answer, the first.
    """

    requests: tuple[Asked, ...]
    times_asked: int
    best: Asked
    key_words: tuple[str, ...]

    @property
    def waiting(self) -> int:
        """How many of the requests are open."""
        return sum(each.question.is_open for each in self.requests)


def rarity_in(channels: Sequence[Links], requests: Sequence[Asked]) -> Rarity:
    """Return how rare each term is in a chat.

    Requests weigh more than other messages, so that a language's ways of asking count as common.
    """
    step = 1 + sum(map(len, channels)) // _SAMPLE
    messages = islice(
        chain.from_iterable(each.channel.messages for each in channels), 0, None, step
    )
    texts = chain(
        (message.text for message in messages if message.kind in SPOKEN),
        (each.question.text for each in requests[:: 1 + len(requests) // _SAMPLE]),
    )
    return Rarity(map(terms_of, texts))


def find_repeats(
    requests: Sequence[Asked], rarity: Rarity, likeness: Likeness, *, min_asked: int
) -> list[Repeat]:
    """Return the groups asked at least `min_asked` times, the most asked and confirmed first."""
    repeats = []
    for indexes in _groups(requests, rarity, likeness):
        own = tuple(requests[at] for at in indexes)
        # The day is compared as text, since an unknown one is NaN, which equals nothing.
        times = len({(a.question.asker or a.question.id, str(a.seconds // DAY)) for a in own})
        if times >= min_asked:
            repeats.append(Repeat(own, times, max(own, key=_merit), _key_words(own, rarity)))
    return sorted(repeats, key=lambda each: (each.times_asked, _merit(each.best)), reverse=True)


def _groups(requests: Sequence[Asked], rarity: Rarity, likeness: Likeness) -> list[list[int]]:
    if not requests:
        return []
    if likeness.embeddings:
        matrix = embeddings.embed([each.question.text for each in requests], likeness.embeddings)
        return group(embeddings.Embeddings(matrix), likeness.similarity or embeddings.SIMILARITY)
    return group(tf_idf.TfIdf(_terms(requests), rarity), likeness.similarity or tf_idf.SIMILARITY)


def _terms(requests: Sequence[Asked]) -> Iterator[list[str]]:
    for each in requests:
        terms = list(terms_of(each.question.text, each.names))
        if len(terms) == 1:
            # A pair must share two terms, so a request with one matches only the same wording.
            terms.append(" " + "".join(filter(str.isalnum, each.question.text.lower())))
        yield terms


def _key_words(requests: Sequence[Asked], rarity: Rarity) -> tuple[str, ...]:
    some = requests[:_MOST_FOR_KEY_WORDS]
    names = {name for each in some for name in each.names}
    return tuple(key_words((each.question.text for each in some), rarity, names=names))


def _merit(request: Asked) -> tuple[bool, bool, float]:
    answer = request.answer
    sureness = (answer.answer_probability or 0.0) * request.question.probability if answer else 0.0
    return answer is not None, request.confirmed, sureness
