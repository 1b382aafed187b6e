"""The largest topics of a period, and the part of its topic that surrounds a request."""

import heapq
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from unbraid.core.conversations import numbered_records
from unbraid.core.links import Links
from unbraid.core.messages import SPOKEN, Message
from unbraid.insights.words.key_words import Rarity, key_words
from unbraid.insights.words.titles import title_of

_LARGEST = 10
_MOST_FOR_KEY_WORDS = 500
_BEFORE, _AFTER = 5, 14
"""How many of a topic's messages are shown on each side of a request."""


@dataclass(frozen=True, slots=True)
class Topic:
    """A topic. `messages`, `people` and `key_words` are those of its part in the period."""

    id: str
    opening: Message
    messages: int
    people: int
    key_words: tuple[str, ...]
    title: str


@dataclass(frozen=True, slots=True)
class Excerpt:
    """Some of a topic's messages, and how many more come before and after them."""

    messages: tuple[Message, ...]
    earlier: int
    later: int


def largest_topics(counted: Mapping[Links, NDArray[np.bool_]], rarity: Rarity) -> list[Topic]:
    """Return the topics with the most messages among those that each channel's mask counts."""

    def sizes() -> Iterator[tuple[int, int, Links]]:
        for links, mask in counted.items():
            own = np.bincount(links.topics[mask])
            for root in np.argsort(-own, kind="stable")[:_LARGEST].tolist():
                if own[root] > 1:
                    yield own.item(root), root, links

    largest = heapq.nlargest(_LARGEST, sizes(), key=lambda each: each[0])
    return [_topic(links, root, counted[links], rarity) for _, root, links in largest]


def _topic(links: Links, root: int, mask: NDArray[np.bool_], rarity: Rarity) -> Topic:
    messages = links.channel.messages
    members = np.flatnonzero(links.topics == root)
    opening = next(messages[at] for at in members.data if messages[at].kind in SPOKEN)
    title = title_of([r for _, r in numbered_records(links, members[:_MOST_FOR_KEY_WORDS])])
    members = members[mask[members]]
    people = {messages[at].speaker_id or messages[at].speaker for at in members.data}
    sample = members[:: 1 + len(members) // _MOST_FOR_KEY_WORDS].tolist()
    names = {name for at in sample for name in (messages[at].speaker, *links.mentions[at])}
    words = key_words((messages[at].text for at in sample), rarity, names=names)
    return Topic(messages[root].id, opening, len(members), len(people), tuple(words), title)


def excerpt_around(links: Links, index: int) -> Excerpt:
    """Return the messages of a topic that are nearest to one of them."""
    members = np.flatnonzero(links.topics == links.topics[index])
    place = int(members.searchsorted(index))
    start, stop = max(0, place - _BEFORE), min(len(members), place + 1 + _AFTER)
    shown = tuple(links.channel.messages[at] for at in members[start:stop].tolist())
    return Excerpt(shown, start, len(members) - stop)
