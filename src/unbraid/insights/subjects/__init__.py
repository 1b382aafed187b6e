"""What a period was about: its topics, gathered across channels, the widest and newest first."""

import heapq
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unbraid.core.links import Links
from unbraid.core.messages import Message
from unbraid.insights.subjects.gathering import Gathered, gather
from unbraid.insights.subjects.parts import LINK, Line, Part, earlier_lines, parts_of
from unbraid.insights.subjects.quoting import best_sentences, most_telling
from unbraid.insights.words.terms import stop_words_in, words_of
from unbraid.insights.words.titles import title_of
from unbraid.insights.written import Written

MOST_SUBJECTS = 8

_USUAL = 0.2
"""What a subject's reach counts for if nothing in it is new. Being wholly new adds 1."""

_QUOTES, _SAMPLE, _KEY_WORDS, _LINKS = 3, 40, 4, 3


class SubjectTopic(NamedTuple):
    """One of a subject's topics. `messages` and `url` are those of its part in the period."""

    channel: str
    topic: str
    title: str
    messages: int
    url: str | None


@dataclass(frozen=True, slots=True)
class Subject:
    """Topics, in any channels, about one thing in one period. The counts leave out bots.

    Attributes:
        title: From the sentence that says the most of what the topics share.
        topics: Those that say the most about it first.
        novelty: From 0 to 1: how much of the use of its main words exceeds that of the period
            before. None if there is no such period.
        links: The web addresses that several of its people posted.
        sentences: Some messages, each cut down to its most telling sentence. The first is `title`.
        quotes: Its most telling messages, each by another person. Those of `sentences` come first.
        sample: More of those, in order, for a language model to read.
    """

    title: str
    topics: tuple[SubjectTopic, ...]
    people: int
    channels: int
    messages: int
    novelty: float | None
    key_words: tuple[str, ...]
    links: tuple[str, ...]
    sentences: tuple[Message, ...]
    quotes: tuple[Message, ...]
    sample: tuple[Message, ...]
    written: Written | None = None

    @property
    def heading(self) -> str:
        """The title that a language model wrote, if it did, else `title`."""
        return self.written.title.text if self.written and self.written.title else self.title


def find_subjects(
    now: Mapping[Links, NDArray[np.bool_]], before: Mapping[Links, NDArray[np.bool_]]
) -> list[Subject]:
    """Return the foremost subjects, given which of each channel's messages lie in two periods."""
    found = gather(parts_of(now), list(earlier_lines(before)))
    shared = (each for each in found if len(_people_in(each.parts)) > 1)
    return [_subject(each) for each in heapq.nlargest(MOST_SUBJECTS, shared, key=_importance)]


def _people_in(parts: Sequence[Part]) -> frozenset[str]:
    return frozenset().union(*(part.people for part in parts))


def _importance(found: Gathered) -> float:
    """Count those who spoke of it, and not all in its topics, since a long topic strays."""
    people = len({line.person for line in found.lines})
    # One person can post in many channels, so channels count for less than people.
    channels = math.sqrt(len({part.channel for part in found.parts}))
    return people * channels * (_USUAL + (found.novelty or 0))


def _subject(found: Gathered) -> Subject:
    lines = [line for part in found.parts for line in part.lines]
    best = most_telling(lines, found.terms)[:_SAMPLE]
    key_words = _key_words(best, found.terms)
    sentences = best_sentences(best, found.terms)[:_QUOTES]
    # People may have posted nothing but a link, or code.
    sentences = sentences or [best[0].message._replace(text=title_of([best[0].message]))]
    leading = {(each.channel, each.id): at for at, each in enumerate(sentences)}
    by_person: dict[str, Message] = {}
    for line in sorted(best, key=lambda n: leading.get((n.message.channel, n.message.id), _QUOTES)):
        by_person.setdefault(line.person, line.message)
    chosen = set(map(id, best))
    return Subject(
        title=sentences[0].text,
        topics=tuple(map(_topic, found.parts)),
        people=len(_people_in(found.parts)),
        channels=len({part.channel for part in found.parts}),
        messages=sum(part.messages for part in found.parts),
        novelty=found.novelty,
        key_words=key_words,
        links=_shared_links(found.lines),
        sentences=tuple(sentences),
        quotes=tuple(by_person.values())[:_QUOTES],
        sample=tuple(line.message for line in lines if id(line) in chosen),
    )


def _key_words(lines: Sequence[Line], main: Mapping[str, float]) -> tuple[str, ...]:
    words = {term: word for line in reversed(lines) for term, word in line.terms.items()}
    left_out = stop_words_in(words_of(" ".join(line.message.text[:200] for line in lines)))
    shown = (words[term] for term in main if term in words and not term.startswith(LINK))
    return tuple(dict.fromkeys(word for word in shown if word not in left_out))[:_KEY_WORDS]


def _shared_links(lines: Sequence[Line]) -> tuple[str, ...]:
    people = defaultdict(set)
    for line in lines:
        for word in line.terms.values():
            if "://" in word:
                people[word].add(line.person)
    shared = (link for link, own in people.items() if len(own) > 1)
    return tuple(heapq.nlargest(_LINKS, shared, key=lambda link: len(people[link])))


def _topic(part: Part) -> SubjectTopic:
    messages = [line.message for line in part.lines]
    return SubjectTopic(
        part.channel, part.topic, title_of(messages), part.messages, messages[0].url
    )
