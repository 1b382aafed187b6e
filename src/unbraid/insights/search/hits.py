"""Turning the best passages into hits: one for each topic, with its question and answer."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, takewhile
from typing import Any

from unbraid.core.errors import UnbraidError
from unbraid.core.messages import SPOKEN
from unbraid.core.records import Record
from unbraid.insights.answers import speakers_of, text_of
from unbraid.insights.search.index import Filter, Index
from unbraid.insights.search.passages import Passage, Request
from unbraid.insights.search.query import LONGEST, Query, as_phrase
from unbraid.insights.words.terms import folded, is_stop_word, prose_of, words_of
from unbraid.insights.words.titles import heading_of, title_of
from unbraid.requests.question import Question

SIMILAR, _FEW_WORDS = 0.3, 0.5
"""The least score of a request that is like another, and what one of a single word needs more."""

Hit = dict[str, Any]
ReadTopic = Callable[[str, str], tuple[Sequence[Record], Sequence[Request]]]
"""Gives the records and the requests of a topic, from its channel and its id."""

_SHORT_TOPIC = 12
"""A topic of up to this many messages is taken to be about its first request."""

_NEAR = 200
"""An excerpt is looked for among this many messages, from a passage's first on."""


def search(index: Index, read: ReadTopic, words: str, among: Filter, limit: int) -> list[Hit]:
    """Return the topics that match best."""
    if limit < 1:
        raise UnbraidError(f"limit is {limit}; it must be 1 or more.")
    query = Query.of(words)
    best = best_of_each_topic(index.ranked(query, among))
    return [hit_of(*each, query, read) for each in islice(best, min(limit, 1 << 30))]


def similar(
    index: Index, read: ReadTopic, question: Question, moment: float, limit: int
) -> list[Hit]:
    """Return the requests that were answered, were asked before a moment, and are like one."""
    words = words_of(prose_of(question.text[:LONGEST]))
    query = Query([word for word in words if not is_stop_word(word)], [])
    ranked = index.ranked(query, Filter(answered=True, stop=moment))
    # A few words are easily matched by chance.
    least = SIMILAR + _FEW_WORDS / max(len(set(query.words)), 1)
    close = (
        (passage, score)
        for passage, score in takewhile(lambda each: each[1] >= least, ranked)
        if passage.asking and (passage.channel, passage.topic) != (question.channel, question.topic)
    )
    return [hit_of(*each, query, read) for each in islice(best_of_each_topic(close), limit)]


def best_of_each_topic(ranked: Iterable[tuple[Passage, float]]) -> Iterator[tuple[Passage, float]]:
    """Yield the first passage of each topic."""
    seen = set()
    for passage, score in ranked:
        if (passage.channel, passage.topic) not in seen:
            seen.add((passage.channel, passage.topic))
            yield passage, score


def hit_of(passage: Passage, score: float, query: Query, read: ReadTopic) -> Hit:
    """Return a passage as a hit. docs/search.md lists the fields."""
    records, requests = read(passage.channel, passage.topic)
    spoken = [each for each in records if each.kind in SPOKEN and each.text]
    request = next((each for each in requests if each.question.id == passage.request), None)
    if request is None and requests and len(spoken) <= _SHORT_TOPIC:
        request = requests[0]
    start = next(at for at, each in enumerate(spoken) if each.id == passage.first)
    question, answer = request[:2] if request else (None, ())
    excerpt = _best_match(spoken[start : start + _NEAR], passage, query)
    shown = next((each for each in spoken if question and each.id == question.id), excerpt)
    best = next((each for each in answer if question and each.id == question.best_answer), None)
    if question and shown is not spoken[0] and len(spoken) > _SHORT_TOPIC:
        # A long topic may have moved far from where it began.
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
