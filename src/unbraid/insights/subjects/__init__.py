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
from unbraid.insights.subjects.parts import Line, Part, earlier_lines, parts_of
from unbraid.insights.words.key_words import Rarity
from unbraid.insights.words.terms import terms_of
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
        topics: The largest first.
        novelty: From 0 to 1: how much of the use of its main words exceeds that of the period
            before. None if there is no such period.
        links: The web addresses that several of its people posted.
        quotes: Its most telling messages, each by another person.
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
    quotes: tuple[Message, ...]
    sample: tuple[Message, ...]
    written: Written | None = None

    @property
    def heading(self) -> str:
        """The title that a language model wrote, if it did, else `title`."""
        return self.written.title.text if self.written and self.written.title else self.title


def find_subjects(
    now: Mapping[Links, NDArray[np.bool_]],
    before: Mapping[Links, NDArray[np.bool_]],
    rarity: Rarity,
) -> list[Subject]:
    """Return the foremost subjects, given which of each channel's messages lie in two periods."""
    found = gather(parts_of(now), earlier_lines(before), rarity)
    shared = (each for each in found if each.terms and len(each.people) > 1)
    return [_subject(each) for each in heapq.nlargest(MOST_SUBJECTS, shared, key=_importance)]


def _importance(found: Gathered) -> float:
    # One person can post in many channels, so channels count for less than people.
    return len(found.people) * math.sqrt(found.channels) * (_USUAL + (found.novelty or 0))


def _subject(found: Gathered) -> Subject:
    parts = sorted(found.parts, key=lambda part: -part.messages)
    lines = [line for part in parts for line in part.lines]
    ranked = sorted(lines, key=lambda line: -_telling(line.terms, found.terms))
    distinct: dict[frozenset[str], Line] = {}
    for line in ranked:
        distinct.setdefault(frozenset(line.terms), line)
    best = [line for line in distinct.values() if line.terms][:_SAMPLE]
    by_person: dict[str, Message] = {}
    for line in best:
        by_person.setdefault(line.person, line.message)
    words = {term: word for line in reversed(ranked) for term, word in line.terms.items()}
    shown = list(dict.fromkeys(words[term] for term in found.terms))
    key_words = tuple(word for word in shown if "://" not in word)[:_KEY_WORDS]
    topics = tuple(map(_topic, parts))
    chosen = set(map(id, best))
    return Subject(
        title=_title(topics, best, found.terms) or ", ".join(key_words) or shown[0],
        topics=topics,
        people=len(found.people),
        channels=found.channels,
        messages=sum(part.messages for part in parts),
        novelty=found.novelty,
        key_words=key_words,
        links=_shared_links(lines),
        quotes=tuple(by_person.values())[:_QUOTES],
        sample=tuple(line.message for line in lines if id(line) in chosen),
    )


def _telling(terms: Mapping[str, str], main: Mapping[str, float]) -> float:
    """Say how well a text stands for a subject: by its main terms, and by little else."""
    return sum(main.get(term, 0.0) for term in terms) / math.sqrt(len(terms) + 8)


def _title(topics: Sequence[SubjectTopic], lines: Sequence[Line], main: Mapping[str, float]) -> str:
    # A sentence from the middle of a conversation often leans on what came before it.
    standing = {title_of([line.message]): 0.55 for line in lines[:12]}
    standing |= {each.title: 1 + 0.05 * math.log(each.messages) for each in topics}
    return max(standing, key=lambda title: standing[title] * _telling(terms_of(title), main))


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
