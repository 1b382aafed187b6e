"""Topics as documents of bounded size, for search indexes and language models."""

import hashlib
import json
import uuid
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unbraid.core.errors import UnbraidError
from unbraid.core.links import By, Links
from unbraid.core.messages import SPOKEN, Message
from unbraid.core.scores import Indexes
from unbraid.insights.arguments import MAX_CHARS
from unbraid.insights.chunks.packing import Part, line_of, pack
from unbraid.insights.chunks.roles import ROLES, Roles
from unbraid.insights.words.titles import title_of

SMALLEST = 40
"""The lowest cap that leaves room for an opening and a reply."""

METADATA = (
    *("channel", "thread", "topic", "part", "parts"),
    *("ids", "people", "start", "end", "url", "hash"),
    *("title", *ROLES),
)

_NAMESPACE = uuid.UUID("6f1d0a52-3c0b-4f5e-9a57-0b8e7c2d41a9")
"""Every id is made from this, so changing it would orphan every chunk that users have indexed."""

Chunk = dict[str, Any]


class _Placed(NamedTuple):
    """A part, with the index of its first own message, its topic, and its number in that topic."""

    first: int
    topic: str
    title: str
    number: int
    part: Part
    messages: Sequence[Message]


def make_chunks(
    channels: Sequence[Links],
    max_chars: int = MAX_CHARS,
    *,
    by: By = "topic",
    min_chars: int = 0,
    merge_short: bool = False,
) -> Iterator[Chunk]:
    """Return the documents of every topic in which somebody speaks. See `Result.chunks`."""
    check_sizes(max_chars, min_chars, merge_short=merge_short)
    views, roles = [links.by(by) for links in channels], Roles(channels)
    return (
        chunk
        for links in views
        for chunk in _chunks(links, *_units(links, min_chars, merge=merge_short), max_chars, roles)
    )


def check_sizes(max_chars: int, min_chars: int, *, merge_short: bool) -> None:
    """Raise if the sizes cannot be used, so that this is known before any long work."""
    if max_chars < SMALLEST:
        raise UnbraidError(f"max_chars is {max_chars}; it must be {SMALLEST} or more.")
    if not 0 <= min_chars <= max_chars:
        raise UnbraidError(
            f"min_chars is {min_chars}; it must be from 0 to max_chars, {max_chars}."
        )
    if merge_short and not min_chars:
        raise UnbraidError("Merging short topics needs min_chars, to say which are short.")


def flattened(chunk: Chunk) -> Chunk:
    """Return a chunk whose metadata are scalars: a list becomes its JSON, and null becomes ""."""

    def scalar(value: Any) -> Any:
        if isinstance(value, list):
            return json.dumps(value, ensure_ascii=False)
        return "" if value is None else value

    return chunk | {"metadata": {name: scalar(value) for name, value in chunk["metadata"].items()}}


def _units(links: Links, min_chars: int, *, merge: bool) -> tuple[Indexes, NDArray[np.bool_]]:
    """Return the first message of the topic that each message goes with, and whether it is kept."""
    messages = links.channel.messages
    sizes = (len(line_of(each)) + 1 if each.kind in SPOKEN else 0 for each in messages)
    lengths = np.fromiter(sizes, np.int64, len(links))
    totals = np.bincount(links.topics, lengths, len(links)).astype(np.int64)
    short = (totals > 0) & (totals <= min_chars)
    if not merge:
        return links.topics, (lengths > 0) & ~short[links.topics]
    # Short topics are joined only with each other, so that they dilute no real conversation.
    hosts, host, gathered = np.arange(len(links)), 0, 0
    for root in np.flatnonzero(short).tolist():
        if not 0 < gathered <= min_chars:
            host, gathered = root, 0
        hosts[root] = host
        gathered += totals[root]
    return hosts[links.topics], lengths > 0


def _chunks(
    links: Links, units: Indexes, kept: NDArray[np.bool_], cap: int, roles: Roles
) -> Iterator[Chunk]:
    messages, threads = links.channel.messages, links.threads[units]
    order = np.lexsort((units, threads))
    for thread, in_thread in groupby(order[kept[order]].data, key=threads.data.__getitem__):
        placed: list[_Placed] = []
        for unit, in_unit in groupby(in_thread, key=units.data.__getitem__):
            indexes = list(in_unit)
            topic, own = messages[unit].id, [messages[at] for at in indexes]
            parts = list(pack(own, cap))
            # The title comes from the first part alone, so that it stays as the topic grows.
            title = title_of(
                [own[at]._replace(mentions=links.mentions[indexes[at]]) for at in parts[0].own]
            )
            for number, part in enumerate(parts, 1):
                placed.append(_Placed(indexes[part.own[0]], topic, title, number, part, own))
        # Parts are numbered through the thread in the order in which they start. That keeps
        # (channel, thread, part) unique, and later messages change no earlier part's number.
        placed.sort(key=lambda each: each.first)
        thread_id = messages[thread].id
        for number, each in enumerate(placed, 1):
            numbering = {"part": number, "parts": len(placed)}
            yield _chunk(each, links.channel.name, thread_id, numbering, roles)


def _chunk(
    placed: _Placed, channel: str, thread: str, numbering: dict[str, int], roles: Roles
) -> Chunk:
    part = placed.part
    own = [placed.messages[at] for at in part.own]
    shown = [placed.messages[0], *own] if part.has_header else own
    # The header does not count toward the stretch of time that a part covers.
    times = [message.time for message in own if message.time]
    place = {"channel": channel, "thread": thread, "topic": placed.topic}
    content = {
        "ids": list(dict.fromkeys(message.id for message in shown)),
        "people": list(dict.fromkeys(message.speaker for message in shown)),
        "start": times[0] if times else None,
        "end": times[-1] if times else None,
        "url": own[0].url,
    }
    # The numbering is left out, or one more part would change the hash of all the others.
    digest = hashlib.sha256(json.dumps([part.text, place, content]).encode()).hexdigest()
    # These are left out too, so that the hashes which users' indexes hold stay right.
    about = {"title": placed.title, **roles.among(channel, (message.id for message in own))}
    return {
        # A UUID is the one form of id that every vector store takes.
        "id": str(uuid.uuid5(_NAMESPACE, json.dumps([channel, placed.topic, placed.number]))),
        "text": part.text,
        "metadata": {**place, **numbering, **content, "hash": digest[:32], **about},
    }
