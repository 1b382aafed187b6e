"""Groups of requests about the same thing."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, compress, islice

from unbraid.core.errors import UnbraidError
from unbraid.core.links import Links
from unbraid.core.messages import SPOKEN
from unbraid.core.progress import Progress, silent
from unbraid.core.records import Record
from unbraid.insights.answers import says_something, text_of
from unbraid.insights.period import DAY
from unbraid.insights.report.asked import Asked
from unbraid.insights.report.worth import worth_of
from unbraid.insights.words import embeddings
from unbraid.insights.words.grouping import Vectors, group
from unbraid.insights.words.key_words import Rarity, key_words
from unbraid.insights.words.likeness import TermsAndMeaning
from unbraid.insights.words.sentences import sentence_vectors
from unbraid.insights.words.terms import terms_of
from unbraid.insights.words.titles import heading_of

_SAMPLE = 10_000
"""About this many requests, and as many messages, tell which terms are rare."""

_MOST_FOR_KEY_WORDS = 50
_LONGEST_TITLE = 120

_CONFIRMED = 0.5
"""Within a group, an answer that its asker confirmed counts for this much more."""


@dataclass(frozen=True)
class Likeness:
    """How requests are compared.

    Attributes:
        embeddings: The name or folder of a sentence-transformers model; None for the default.
        similarity: The least mean similarity within a group; None for the method's default.
        progress: Is told how many have been encoded.
    """

    embeddings: str | None = None
    similarity: float | None = None
    progress: Progress = silent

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
        askers: How many people asked.
        best: The one whose answer is most worth pinning; if none has such an answer, the first.
        worth: The probability that it is worth pinning; 0 without an answer that says something.
    """

    requests: tuple[Asked, ...]
    times_asked: int
    askers: int
    best: Asked
    worth: float
    key_words: tuple[str, ...]

    @property
    def answer(self) -> tuple[Record, ...]:
        """The messages that make the best answer, in order."""
        return self.best.shown

    @property
    def title(self) -> str:
        """The sentence of the best request that states it best."""
        request, answer = self.best.question.text, text_of(self.answer)
        return heading_of(request, answer, self.best.names, longest=_LONGEST_TITLE)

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


class Comparison:
    """Requests with their vectors. A model's are those in the languages that it can read.

    Args:
        encoded: The most requests that are compared by sentence vectors.
    """

    def __init__(
        self, requests: Sequence[Asked], rarity: Rarity, likeness: Likeness, encoded: int
    ) -> None:
        self.requests, self.rarity = requests, rarity
        self._parts: list[tuple[Sequence[Asked], Vectors, float]] = []
        if name := likeness.embeddings:
            is_read = [embeddings.can_read(each.gist.text, name) for each in requests]
            if read := list(compress(requests, is_read)):
                texts = [each.question.text for each in read]
                vectors = embeddings.Embeddings(embeddings.embed(texts, name))
                self._parts.append((read, vectors, likeness.similarity or embeddings.SIMILARITY))
            requests = [each for each, taken in zip(requests, is_read, strict=True) if not taken]
        if gists := [each.gist for each in requests]:
            is_few = len(gists) <= encoded
            sentences = sentence_vectors(gists, likeness.progress) if is_few else None
            mixed = TermsAndMeaning(gists, rarity, sentences)
            least = mixed.least if name else likeness.similarity or mixed.least
            self._parts.append((requests, mixed, least))

    def groups(self, strictness: float = 1.0) -> list[tuple[Asked, ...]]:
        """Return the requests in groups. A strictness below 1 joins those that are only related."""
        return [
            tuple(requests[at] for at in indexes)
            for requests, vectors, least in self._parts
            for indexes in group(vectors, least * strictness)
        ]


def find_repeats(compared: Comparison, *, min_asked: int) -> list[Repeat]:
    """Return the groups asked at least `min_asked` times, those that most people asked first."""
    requests, rarity = compared.requests, compared.rarity
    groups = [own for own in compared.groups() if _times(own) >= min_asked]
    able = [(each, askers_of(own)) for own in groups for each in own if is_usable(each)]
    worth = worth_of(able, requests, rarity).tolist()
    worth_by_id = {id(each): value for (each, _), value in zip(able, worth, strict=True)}

    def merit(each: Asked) -> tuple[float, bool]:
        return worth_by_id.get(id(each), 0.0) * (1 + _CONFIRMED * each.confirmed), bool(each.answer)

    repeats = []
    for own in groups:
        best = max(own, key=merit)
        counts = _times(own), askers_of(own)
        value = worth_by_id.get(id(best), 0.0)
        repeats.append(Repeat(own, *counts, best, value, _key_words(own, rarity)))
    return sorted(repeats, key=lambda r: (r.askers, r.times_asked, r.worth), reverse=True)


def askers_of(requests: Sequence[Asked]) -> int:
    """Return how many people asked. Each who has no name counts as another."""
    return len({each.question.asker or each.question.id for each in requests})


def is_usable(request: Asked) -> bool:
    """Say whether both a request and its answer say something."""
    answers = (says_something(each.text) for each in request.shown)
    return any(answers) and says_something(request.question.text)


def _times(requests: Sequence[Asked]) -> int:
    # The day is compared as text, since an unknown one is NaN, which equals nothing.
    return len(
        {
            (each.question.asker or each.question.id, str(seconds // DAY))
            for each in requests
            for seconds in (each.seconds, *each.again)
        }
    )


def _key_words(requests: Sequence[Asked], rarity: Rarity) -> tuple[str, ...]:
    some = requests[:_MOST_FOR_KEY_WORDS]
    names = {name for each in some for name in each.names}
    return tuple(key_words((each.question.text for each in some), rarity, names=names))
