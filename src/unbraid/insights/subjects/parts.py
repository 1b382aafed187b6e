"""The part of each topic that lies in a period, read into terms. A web address is a term too."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import compress, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unbraid.core.links import Links
from unbraid.core.messages import Message
from unbraid.insights.words.terms import terms_of

LINK = "/"
"""The term of a web address starts with this, which no word does."""

_MOST_TOPICS = 2000
"""All pairs of topics are compared, so a long period's least topics are left out."""

_LINES_OF_A_TOPIC = 24
_MOST_EARLIER = 10_000
_ADDRESS = re.compile(r"https?://(?:www\.)?([\w\-.~:/?#@!$&+,;=%]*\w)")


class Line(NamedTuple):
    """A message, read into terms.

    Attributes:
        terms: Each with the word or the address that it stands for.
        stands_alone: 1 if it opens its topic, else how likely it is to be a request.
    """

    message: Message
    person: str
    terms: dict[str, str]
    stands_alone: float


class Part(NamedTuple):
    """What people wrote in a topic during the period. `lines` are a sample of a long one."""

    channel: str
    topic: str
    messages: int
    people: frozenset[str]
    lines: list[Line]


def parts_of(counted: Mapping[Links, NDArray[np.bool_]]) -> list[Part]:
    """Return the topics among the messages that each channel's mask counts."""
    parts = []
    for links, roots in _foremost(counted).items():
        indexes = np.flatnonzero(counted[links] & np.isin(links.topics, roots))
        members = defaultdict(list)
        for at in indexes.tolist():
            if not (message := links.channel.messages[at]).bot:
                members[links.topics.item(at)].append((at, message.speaker_id or message.speaker))
        for root, own in members.items():
            lines = [_line(links, at) for at, _ in own[:: -(-len(own) // _LINES_OF_A_TOPIC)]]
            people = frozenset(person for _, person in own)
            parts.append(Part(links.channel.name, links.id_of(root), len(own), people, lines))
    return parts


def earlier_lines(counted: Mapping[Links, NDArray[np.bool_]]) -> Iterator[Line]:
    """Yield an even sample of the messages that each channel's mask counts."""
    indexes = ((links, at) for links, mask in counted.items() for at in np.flatnonzero(mask).data)
    step = 1 + sum(int(mask.sum()) for mask in counted.values()) // _MOST_EARLIER
    lines = (_line(links, at) for links, at in islice(indexes, 0, None, step))
    return (line for line in lines if not line.message.bot)


def _line(links: Links, index: int) -> Line:
    # An export's message lacks the mentions that were found in its text, which a stored one has.
    message = links.channel.messages[index]._replace(mentions=links.mentions[index])
    terms = terms_of(message.text, message.mentions) | _addresses(message.text)
    asks = links.roles.item(index, 0)
    stands_alone = 1 if links.topics[index] == index else 0 if math.isnan(asks) else asks
    return Line(message, message.speaker_id or message.speaker, terms, stands_alone)


def _addresses(text: str) -> dict[str, str]:
    found = islice(_ADDRESS.finditer(text), 5)
    return {LINK + each[1].partition("#")[0].rstrip("/"): each[0] for each in found}


def _foremost(counted: Mapping[Links, NDArray[np.bool_]]) -> dict[Links, list[int]]:
    """Choose topics by their size or, since an announcement is short, by how far a link spread."""
    sizes = {links: np.bincount(links.topics[mask]) for links, mask in counted.items()}
    if sum(map(np.count_nonzero, sizes.values())) > _MOST_TOPICS:
        posted = {
            (address, links, root)
            for links, mask in counted.items()
            for message, root in compress(
                zip(links.channel.messages, links.topics.data, strict=True), mask.data
            )
            if "://" in message.text and not message.bot
            for address in _addresses(message.text)
        }
        spread = Counter(address for address, _ in {each[:2] for each in posted})
        for address, links, root in posted:
            sizes[links][root] = max(sizes[links][root], spread[address])
    topics = ((links, root) for links, own in sizes.items() for root in np.flatnonzero(own).data)
    chosen: dict[Links, list[int]] = {links: [] for links in counted}
    for links, root in heapq.nlargest(_MOST_TOPICS, topics, key=lambda t: sizes[t[0]].item(t[1])):
        chosen[links].append(root)
    return {links: roots for links, roots in chosen.items() if roots}
