"""Telling that a request is one that its asker has made before, and listing the two as one.

`writers/html/repeats.js` has the same rules for the page's preview.
"""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from unbraid.core.clock import elapsed, moments
from unbraid.core.messages import is_snowflake
from unbraid.core.records import Record
from unbraid.requests.question import Copy, Question, Status

REACH = 20
"""A request is compared with this many of its asker's earlier ones."""

_HOUR = 3600
WEEK = 7 * 24 * _HOUR

_SECONDS_A_MESSAGE = 10
"""Stands in for the clock of a log without dates."""

_LONGEST = 2000
_WORD = re.compile(r"https?://[^ \n]+|[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_FILLERS = frozenset(
    "a about again all am an and any anybody anyone are ask asking at be bump can could do does "
    "everyone folks for guys has have hello help here hey hi i idea ideas in is it know knows m me "
    "my of on one please pls question s so some somebody someone sorry still thank thanks that the "
    "there this to with wondering would you".split()
)

Key = tuple[str, str]
"""A request's channel and id."""


class Asking(NamedTuple):
    """What is needed of a request to find its repeats. One asker's sort in the order of asking.

    Attributes:
        asker: Empty if it can neither repeat a request nor be repeated.
        moment, until: When it was asked, and until when the same words are the same request.
        is_marked: Whether a correction says that it is a request or none. It then repeats nothing.
        stated: The ids of the messages that state it.
        original: The request that it repeats, which is itself no repeat.
    """

    asker: str
    moment: float
    channel: str
    position: int
    id: str
    until: float
    is_marked: bool
    stated: tuple[str, ...]
    original: Key | None = None

    @property
    def key(self) -> Key:
        """Its channel and id."""
        return self.channel, self.id

    @property
    def starters(self) -> list[str]:
        """The ids of those of its messages that a Discord thread could be opened on."""
        return list(filter(is_snowflake, self.stated))


def asking_of(
    position: int, question: Question, stated: Sequence[Record], *, opens_thread: bool
) -> Asking:
    """Describe a request, given the records that state it."""
    first = stated[0]
    asker = "" if opens_thread else first.speaker_id or first.speaker
    [moment] = moments([first.time if "T" in (first.time or "") else None])
    # Whoever asks again after an answer or a mark is waiting again, unless they are cross-posting.
    if question.status in ("handled", "dismissed") or moment is None:
        span = _HOUR
    else:
        span = WEEK if question.is_open else min(max(question.wait_seconds or 0, _HOUR), WEEK)
    if moment is None:
        asker, moment = asker and f"{first.channel}\n{asker}", position * _SECONDS_A_MESSAGE
    is_marked, ids = "gold_request" in (first.correction or ()), tuple(r.id for r in stated)
    return Asking(asker, moment, first.channel, position, first.id, moment + span, is_marked, ids)


def originals(
    settled: Iterable[Asking], following: Iterable[Asking], text_of: Callable[[Asking], str]
) -> Iterator[tuple[Asking, Key | None]]:
    """Yield each of one asker's `following` requests, with the request that it repeats.

    Args:
        settled: The `REACH` requests before those, whose `original` is right.
    """
    recent: deque[Asking] = deque(maxlen=REACH)
    until: dict[Key, float] = {}

    def take(asking: Asking, original: Key | None) -> None:
        recent.append(asking)
        if original is None:
            until[asking.key] = asking.until
        elif original in until:
            until[original] = min(until[original], asking.until)

    for asking in settled:
        take(asking, asking.original)
    for asking in following:
        rivals = (each for each in recent if asking.moment <= until.get(each.key, -1))
        # A message that a person marks as a request can run on into one that the model found.
        rivals = (e for e in rivals if e.channel != asking.channel or asking.id not in e.stated)
        alike = (each.key for each in rivals if are_alike(text_of(each), text_of(asking)))
        original = next(alike, None) if asking.asker and not asking.is_marked else None
        take(asking, original)
        yield asking, original


def are_alike(one: str, other: str) -> bool:
    """Say whether two texts ask the same in much the same words.

    One other word can make a short question another, and a wrong merge hides a person who waits.
    So the shorter text must stand nearly whole in the longer, with all of its numbers.
    """
    fewer, more = _words(one), _words(other)
    if len(fewer) > len(more):
        fewer, more = more, fewer
    if len(fewer) < 3 or len(more) > 2 * len(fewer):
        return len(fewer) == 2 and fewer == more
    missing = fewer - more
    return len(missing) <= len(fewer) // 8 and not re.search("[0-9]", "".join(missing))


@lru_cache(maxsize=512)
def _words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.lower())[:_LONGEST]) - _FILLERS


def combined(first: Question, copies: Sequence[Question]) -> Question:
    """Return a request with what became of its copies too."""
    if not copies:
        return first
    every = (first, *copies)
    answers = _once(record for each in every for record in _answers(each))
    times = (record.time for record in answers if record.time and first.time)
    solved = any(each.solved for each in every)
    best = max(every, key=lambda each: (each.answered, each.solved, _merit(each)))
    status: Status = "solved" if solved else "answered" if answers else "open"
    places = (p for q in copies for p in (Copy(q.channel, q.id, q.time, q.url), *q.also_asked))
    return replace(
        first,
        answered=bool(answers),
        answered_by=tuple(dict.fromkeys(record.speaker for record in answers)),
        wait_seconds=min((elapsed([first.time, time])[-1] for time in times), default=None),
        solved=solved,
        replies=_once(record for each in every for record in each.replies),
        waiting=min(each.waiting for each in every) if status != "open" else first.waiting,
        answers=tuple(record.id for record in answers),
        best_answer=best.best_answer,
        status=first.status if first.status in ("handled", "dismissed") else status,
        also_asked=(*first.also_asked, *places),
    )


def _answers(question: Question) -> Iterator[Record]:
    ids = set(question.answers)
    return (record for record in question.replies if record.id in ids)


def _once(records: Iterable[Record]) -> tuple[Record, ...]:
    return tuple({(record.channel, record.id): record for record in records}.values())


def _merit(question: Question) -> float:
    return max((each.answer_probability or 0.0 for each in _answers(question)), default=0.0)
