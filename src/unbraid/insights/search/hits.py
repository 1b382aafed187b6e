"""Turning the best passages into hits: one for each topic, with its question and answer."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, takewhile
from typing import Any, NamedTuple

from unbraid.core.errors import UnbraidError
from unbraid.core.messages import SPOKEN
from unbraid.core.records import Record
from unbraid.insights.answers import gist_of, speakers_of, text_of
from unbraid.insights.search.index import Filter, Index
from unbraid.insights.search.passages import Passage, Request
from unbraid.insights.search.query import LONGEST, Query, as_phrase
from unbraid.insights.words.sentences import Gist, sentence_vectors
from unbraid.insights.words.terms import folded, is_stop_word, prose_of, words_of
from unbraid.insights.words.titles import heading_of, title_of
from unbraid.requests.question import Question

SIMILAR, _FEW_WORDS = 0.25, 0.5
"""The least score of a request that is like another, and what one of a single word needs more."""

SIMILAR_COSINE = 0.72
"""The least cosine of the two requests' sentence vectors."""

_MEANING = 0.9
"""What the cosine of sentence vectors counts for, beside the score for words."""

_MOST_RERANKED, _RERANKED_TOKENS = 10, 480
"""The encoder reads the best few passages, until it has read this many tokens."""

Hit = dict[str, Any]
ReadTopic = Callable[[str, str], tuple[Sequence[Record], Sequence[Request]]]
"""Gives the records and the requests of a topic, from its channel and its id."""

_SHORT_TOPIC = 12
"""A topic of up to this many messages is taken to be about its first request."""

_NEAR = 200
"""An excerpt is looked for among this many messages, from a passage's first on."""

_OPENING = 4
"""This many messages stand for a passage that states no request."""


class _Found(NamedTuple):
    """A passage in its topic. `start` is the place of its first message among `spoken`."""

    passage: Passage
    score: float
    spoken: list[Record]
    start: int
    request: Request | None
    requests: int

    def gist(self) -> Gist:
        if self.request and self.passage.asking:
            question, answer, _ = self.request
            return gist_of(question, answer, self.spoken[self.start].mentions)
        opening = self.spoken[self.start : self.start + _OPENING]
        return Gist(" ".join(prose_of(each.text[:600], each.mentions) for each in opening))


def search(index: Index, read: ReadTopic, words: str, among: Filter, limit: int) -> list[Hit]:
    """Return the topics that match best."""
    if limit < 1:
        raise UnbraidError(f"limit is {limit}; it must be 1 or more.")
    query = Query.of(words)
    found = _reranked(_each_topic(index.ranked(query, among), read), words[:LONGEST])
    return [_hit(each, query) for each in islice(found, min(limit, 1 << 30))]


def similar(
    index: Index, read: ReadTopic, question: Question, moment: float, limit: int
) -> list[Hit]:
    """Return the requests that were answered, were asked before a moment, and are like one."""
    prose = prose_of(question.text[:LONGEST])
    query = Query([word for word in words_of(prose) if not is_stop_word(word)], [])
    ranked = index.ranked(query, Filter(answered=True, stop=moment))
    # A few words are easily matched by chance.
    least = SIMILAR + _FEW_WORDS / max(len(set(query.words)), 1)
    close = (
        (passage, score)
        for passage, score in takewhile(lambda each: each[1] >= least, ranked)
        if passage.asking and (passage.channel, passage.topic) != (question.channel, question.topic)
    )
    found = list(islice(_each_topic(close, read), limit + 1))
    alike = [
        each._replace(score=each.score + _MEANING * (cosine - SIMILAR_COSINE))
        for each, cosine in zip(found, _cosines(prose, found), strict=True)
        if cosine >= SIMILAR_COSINE
    ]
    return [_hit(each, query) for each in sorted(alike, key=lambda each: -each.score)[:limit]]


def _each_topic(ranked: Iterable[tuple[Passage, float]], read: ReadTopic) -> Iterator[_Found]:
    """Yield the first passage of each topic."""
    seen = set()
    for passage, score in ranked:
        if (passage.channel, passage.topic) in seen:
            continue
        seen.add((passage.channel, passage.topic))
        records, requests = read(passage.channel, passage.topic)
        spoken = [each for each in records if each.kind in SPOKEN and each.text]
        request = next((each for each in requests if each.question.id == passage.request), None)
        if request is None and requests and len(spoken) <= _SHORT_TOPIC:
            request = requests[0]
        start = next(at for at, each in enumerate(spoken) if each.id == passage.first)
        yield _Found(passage, score, spoken, start, request, len(requests))


def _reranked(found: Iterator[_Found], words: str) -> Iterator[_Found]:
    """Yield the same passages, with the first few in the order of their meaning too."""
    best, tokens = [], 0
    for each in islice(found, _MOST_RERANKED):
        best.append(each)
        if (tokens := tokens + len(each.gist().tokens())) >= _RERANKED_TOKENS:
            break
    cosines = _cosines(words, best)
    # No score falls, so all of these stay above those that the encoder has not read.
    gains = (_MEANING * (cosine - min(cosines)) for cosine in cosines)
    scored = (each._replace(score=each.score + g) for each, g in zip(best, gains, strict=True))
    yield from sorted(scored, key=lambda each: -each.score)
    yield from found


def _cosines(text: str, found: Sequence[_Found]) -> list[float]:
    if not found:
        return []
    vectors = sentence_vectors([Gist(text), *(each.gist() for each in found)])
    return (vectors[1:] @ vectors[0]).tolist()


def _hit(found: _Found, query: Query) -> Hit:
    """Return a passage as a hit. docs/community/search.md lists the fields."""
    passage, score, spoken, start, request, requests = found
    question, answer = request[:2] if request else (None, ())
    excerpt = _best_match(spoken[start : start + _NEAR], passage, query)
    shown = next((each for each in spoken if question and each.id == question.id), excerpt)
    best = next((each for each in answer if question and each.id == question.best_answer), None)
    if question and (requests > 1 or (shown is not spoken[0] and len(spoken) > _SHORT_TOPIC)):
        # The topic's own title may be that of another request, or far from where it has moved.
        title = heading_of(question.text, text_of(answer), shown.mentions)
    else:
        title = title_of(spoken if start < _SHORT_TOPIC else spoken[start : start + _SHORT_TOPIC])
    return {
        "channel": passage.channel,
        "topic": passage.topic,
        "title": title,
        "score": round(score, 3),
        "url": shown.url,
        "question": question and question.text,
        "answer": text_of(answer) if answer else None,
        "confirmed": bool(answer and question and question.solved),
        "id": shown.id,
        "time": shown.time,
        "asker": shown.speaker,
        "status": question and question.status,
        "answer_ids": [each.id for each in answer],
        "answer_url": best and best.url,
        "answered_by": speakers_of(answer) if answer else None,
        "excerpt": excerpt.text,
        "messages": len(spoken),
    }


def _best_match(records: Sequence[Record], passage: Passage, query: Query) -> Record:
    """Return the passage's message that has the query's phrases, or else most of its words."""
    phrases = list(map(as_phrase, [query.words, *query.phrases]))
    beginnings = {f" {folded(word)[:5]}" for word in query.words if not is_stop_word(word)}
    whole = passage.words

    def merit(record: Record) -> tuple[bool, int, int]:
        words = f" {' '.join(words_of(record.text))} "
        plain = folded(words)
        return (
            words in whole,
            sum(map(plain.count, phrases)) > 0,
            sum(each in plain for each in beginnings),
        )

    return max(records, key=merit)
