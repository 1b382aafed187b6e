"""Which earlier chunks a new export covers, and so can show to be gone."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import msgspec

from unbraid.core.clock import moments
from unbraid.core.errors import InputError
from unbraid.core.links import Links
from unbraid.insights.chunks.roles import ROLES
from unbraid.insights.period import DAY

_COMPARED = ("hash", "title", *ROLES)


class Written(msgspec.Struct, gc=False):
    """What is kept of an earlier chunk."""

    channel: str
    hash: str
    topic: str = ""
    start: str | None = None
    title: str | None = None
    has_request: bool | None = None
    answered: bool | None = None
    solved: bool | None = None

    def differs_from(self, metadata: Mapping[str, object]) -> bool:
        """Say whether a chunk has changed, in the fields that its release wrote."""
        compared = (getattr(self, name) in (None, metadata[name]) for name in _COMPARED)
        return not all(compared)


def covered(before: Mapping[str, Written], channels: Sequence[Links]) -> dict[str, Written]:
    """Return the chunks of the topics that opened within the stretch that their channel holds.

    Raises:
        InputError: An id now stands for another message, so new chunks would replace others.
    """
    starts: defaultdict[str, dict[str, float | None]] = defaultdict(dict)
    for each in before.values():
        own, start = starts[each.channel], _moment(each.start)
        known = [moment for moment in (own.get(each.topic), start) if moment is not None]
        own[each.topic] = min(known, default=None)
    topics = {
        (links.channel.name, topic)
        for links in channels
        for topic in _covered_topics(links, starts[links.channel.name])
    }
    return {id_: each for id_, each in before.items() if (each.channel, each.topic) in topics}


def _covered_topics(links: Links, starts: Mapping[str, float | None]) -> Iterator[str]:
    """Yield those of a channel's earlier topics that it covers, given when each one opened."""
    held, first, last = set(), None, None
    for message in links.channel.messages:
        if message.id in starts:
            held.add(message.id)
        first, last = first or message.time, message.time or last
    begins, ends = _moment(first), _moment(last)
    latest = max((start for start in starts.values() if start is not None), default=None)
    # An export that ends about where the old one did is the later of the two, so what it lacks at
    # its end was deleted. One that ends long before says nothing of what followed.
    if ends is not None and latest is not None and latest - ends < DAY:
        ends = max(ends, latest)
    has_begun = False
    for topic, start in starts.items():
        has_begun = has_begun or topic in held
        if start is None or begins is None or ends is None:
            # Without dates, only the order of the chunks tells where the export begins.
            if has_begun:
                yield topic
        elif topic in held and start < begins and links.id_of(0) in ("0", "1"):
            raise InputError(
                f"{links.channel.name}: the id {topic} now stands for a later message, so its "
                "chunk would replace another. A log without ids is numbered by line: give all "
                "of it, from the same first line as before."
            )
        elif topic in held or begins < start <= ends:
            yield topic


def _moment(time: str | None) -> float | None:
    """Return the seconds since 1970, or None for a time without a date."""
    return next(iter(moments([time]))) if time and "T" in time else None
