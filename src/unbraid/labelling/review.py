"""Having a language model read a period, to mend the requests and answers that unbraid found."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.resources import files
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unbraid.core.conversations import spoken_in
from unbraid.core.corrections import Gold
from unbraid.core.links import Links
from unbraid.core.progress import Progress, silent
from unbraid.insights.arguments import When
from unbraid.insights.timeline import Timeline
from unbraid.labelling.agreement import Agreement, Verdicts, fault_in
from unbraid.labelling.endpoint import Endpoint, guess_tokens
from unbraid.labelling.parallel import do_each
from unbraid.labelling.reply_cache import ReplyCache
from unbraid.labelling.roles import Roles, UnusableReplyError, as_corrections, roles_in
from unbraid.labelling.sheets import CONTEXT, Sheet

GUIDE = files(__package__).joinpath("review_guide.txt").read_text(encoding="utf-8")

FOLLOWING = 200
"""How many of a channel's messages after the period are read, for the answers among them."""

_STALE_SECONDS, _LEAST_CONTEXT = 7 * 24 * 3600, 5
"""Of what came this long before the period, only the last few messages are shown."""

_TRIES = 2
_HOPELESS_SHEETS = 6
"""No more is sent once so many sheets have failed, if they are most of those sent."""

Labels = Mapping[str, Mapping[str, Gold]]
"""Corrections by channel, and then by id."""


class _Channel:
    """The messages of a channel that are to be read, and the roles that are known, by index."""

    def __init__(
        self,
        links: Links,
        in_period: NDArray[np.bool_],
        stale: NDArray[np.bool_],
        cache: ReplyCache,
    ) -> None:
        self.links, messages = links, links.channel.messages
        self.index_of = {message.id: at for at, message in enumerate(messages)}
        self.agreement = Agreement(links, self.index_of)
        self._spoken = np.flatnonzero(spoken_in(links))
        places = np.flatnonzero(in_period[self._spoken])
        self._places = range(places[0], min(places[-1] + 1 + FOLLOWING, len(self._spoken)))
        # On a server with many quiet channels, their old messages would be most of what is sent.
        self._first_shown = max(min(int(stale[self._spoken].sum()), places[0] - _LEAST_CONTEXT), 0)
        # Roles are kept by message, so that a later or longer period pays only for its new ones.
        # An id may be a mere line number, and the message before it then tells two logs apart.
        self.keys: dict[int, bytes] = {}
        guide, before = cache.key(GUIDE).hex(), ""
        for place in range(max(self._places.start - 1, 0), self._places.stop):
            each = messages[at := self._spoken.item(place)]
            if place in self._places:
                self.keys[at] = cache.key(
                    guide, each.id, each.time, each.speaker, each.text, before
                )
            before = each.text
        kept = ((at, cache.get(key, Roles)) for at, key in self.keys.items())
        self.roles = {at: roles for at, roles in kept if roles is not None}

    def unread(self, size: int) -> Iterator["_Job"]:
        """Cut each run of messages without roles into sheets of about the same length."""
        known = {id_ for id_, gold in self.links.corrections.items() if gold.get("gold_request")}
        known.update(self.links.id_of(at) for at, own in self.roles.items() if own.request)
        for is_read, run in groupby(self._places, lambda n: self._spoken.item(n) in self.roles):
            if not is_read:
                places = list(run)
                for part in np.array_split(places, -(-len(places) // size)):
                    start = max(part[0] - min(CONTEXT, 2 * size), self._first_shown)
                    before = self._spoken[start : part[0]]
                    asked = self._spoken[part].tolist()
                    yield _Job(self, self._context(before.tolist(), asked), asked, known)

    def _context(self, before: list[int], asked: list[int]) -> list[int]:
        """Add what the asked messages may reply to, however old, so that slow answers count."""
        context = {*before, *self.links.parents[asked].tolist()}
        for message in (self.links.channel.messages[at] for at in asked):
            marks = (message.reply_to, message.export_thread)
            context.update(self.index_of[mark] for mark in marks if mark in self.index_of)
        return sorted(at for at in context if at < asked[0])


class _Job(NamedTuple):
    channel: _Channel
    context: list[int]
    asked: list[int]
    known_requests: set[str]

    def sheet(self) -> tuple[Sheet, str]:
        messages = self.channel.links.channel.messages
        sheet = Sheet([messages[at] for at in (*self.context, *self.asked)], len(self.context))
        return sheet, sheet.text(sheet.asked, {}, self.known_requests)


@dataclass
class Reviewed:
    """What came of a review.

    Attributes:
        unread: How many messages got no usable reply, and so keep unbraid's own view.
        faults: Why, for each sheet that failed.
    """

    labels: Labels = field(default_factory=dict)
    unread: int = 0
    faults: list[str] = field(default_factory=list)


class Review:
    """The work of reading a period and what followed it, less what earlier runs have read.

    Attributes:
        messages: How many are to be read, and `kept` how many of them were read before.
    """

    def __init__(
        self,
        channels: Sequence[Links],
        cache: ReplyCache,
        *,
        since: When | None,
        until: When | None,
        sheet_size: int,
    ) -> None:
        timeline = Timeline(channels, since, until)
        self._cache, self._channels = cache, []
        # A long channel lies in a file, which one thread at a time can read.
        self._reading = threading.Lock()
        for links in channels:
            seconds = timeline.channels[links.channel.name].seconds
            in_period = timeline.period.holds(seconds)
            if in_period.any() and (in_period & spoken_in(links)).any():
                stale = seconds < timeline.period.start - _STALE_SECONDS
                self._channels.append(_Channel(links, in_period, stale, cache))
        self._jobs = [job for each in self._channels for job in each.unread(sheet_size)]
        self.messages = sum(len(each.keys) for each in self._channels)
        self.kept = sum(len(each.roles) for each in self._channels)

    def tokens(self) -> list[int]:
        """Guess at the tokens of each request that is to be sent."""
        return [guess_tokens(GUIDE, job.sheet()[1]) for job in self._jobs]

    def run(self, endpoint: Endpoint, progress: Progress = silent) -> Reviewed:
        """Ask about the unread messages, and return all labels, or none if the model is weak."""
        faults: list[str] = []
        sound: list[_Job] = []

        def work(job: _Job) -> None:
            if len(faults) >= _HOPELESS_SHEETS and len(faults) > len(sound):
                return
            try:
                self._read(job, endpoint)
                sound.append(job)
            except UnusableReplyError as error:
                faults.append(str(error))

        do_each(work, self._jobs, "Reading", progress)
        # One sheet has too few requests to show a model that is only somewhat weak.
        verdicts = Verdicts()
        for each in self._channels:
            verdicts.update(each.agreement.verdicts(each.roles))
        if fault := fault_in(verdicts):
            return Reviewed({}, self.messages, [fault])
        labels = {
            each.links.channel.name: as_corrections(
                each.links.channel.messages, each.index_of, each.roles
            )
            for each in self._channels
        }
        return Reviewed(labels, self.messages - sum(map(len, labels.values())), faults)

    def _read(self, job: _Job, endpoint: Endpoint) -> None:
        with self._reading:
            sheet, text = job.sheet()
        for tries in range(1, _TRIES + 1):
            try:
                listed = roles_in(endpoint.ask(GUIDE, text).text, sheet)
                break
            except UnusableReplyError:
                if tries == _TRIES:
                    raise
        roles = dict(zip(job.asked, listed, strict=True))
        with self._reading:
            if fault := fault_in(job.channel.agreement.verdicts(roles)):
                raise UnusableReplyError(f"on one sheet {fault}")
        self._cache.keep({job.channel.keys[at]: own for at, own in roles.items()})
        job.channel.roles.update(roles)


def with_labels(links: Links, labels: Labels) -> Links:
    """Return a channel with a language model's labels below the corrections that it has."""
    said = {id_: dict(gold) for id_, gold in labels.get(links.channel.name, {}).items()}
    for gold in links.corrections.values():
        # To name a message's answer is to call it a request.
        for id_ in said.keys() & {gold.get("gold_answers"), gold.get("gold_solves")}:
            said[id_]["gold_request"] = True
    for id_, gold in links.corrections.items():
        said[id_] = {**said.get(id_, {}), **gold}
    return replace(links, corrections=said)
