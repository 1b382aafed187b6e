"""Dividing channels among the parts of the output, and writing each part's messages to scratch."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any

from unbraid.batch.job import Job, digest
from unbraid.batch.plan import Part
from unbraid.batch.scratch_files import save_json, save_piece
from unbraid.core.corrections import warn_of_faults
from unbraid.core.log import Channel
from unbraid.core.messages import Message
from unbraid.linking.context import RecentMessages
from unbraid.linking.marks import Marks
from unbraid.linking.pieces import Piece, cut
from unbraid.linking.settings import LinkSettings
from unbraid.readers.corrections import faults_in


def parts_of(channels: Iterable[Channel], job: Job) -> Iterator[Part]:
    """Pack short channels together, and cut long ones if the model and the decoder allow it."""
    settings, size = job.linking(), job.settings.part_size
    packed: list[Message] = []
    for channel in channels:
        messages = channel.messages
        # Faulty marks are warned of here, because only this task's warnings reach the user.
        marks = None if settings.ignore_replies else Marks.of(messages)
        if own := job.corrections().of(channel.name):
            warn_of_faults(list(faults_in(own, channel)))
        if packed and len(packed) + len(messages) > size:
            yield _whole(packed, job)
            packed = []
        if len(messages) > size and settings.has_window:
            yield from _cut(messages, marks, settings, job)
        else:
            packed += messages
    if packed:
        yield _whole(packed, job)


def _whole(messages: list[Message], job: Job) -> Part:
    piece = save_piece(Piece(messages), job.scratch)
    return Part(digest(job.signature, piece), len(messages), piece)


def _cut(
    messages: Sequence[Message], marks: Marks | None, settings: LinkSettings, job: Job
) -> Iterator[Part]:
    recent, previous = RecentMessages(settings.window_scorer.reach_back), None
    named = marks and _NamedByMarks(marks, messages)
    corrections = job.corrections().of(messages[0].channel)
    unapplied = corrections.unapplied(messages) if corrections else []
    for each in cut(messages, settings, repeat(job.settings.part_size)):
        own, piece = each.messages, save_piece(each, job.scratch)
        recent.extend(own)
        # What linking needs to know of the rest of the channel.
        outside = {
            "window": [index for index, _ in recent.numbered()],
            "marks": named and named.around(own, recent.stop),
            **({"unapplied": unapplied} if unapplied else {}),
        }
        # Threads run across the cuts, so a part depends on every piece before it.
        key = digest(job.signature, piece, outside, previous)
        save_json(outside, job.scratch / f"{key}.outside")
        yield Part(key, len(own), piece, cut=True, follows=previous)
        previous = key


class _NamedByMarks:
    """Follows which ids a channel's marks name, so that each is held just as long as needed."""

    def __init__(self, marks: Marks, messages: Sequence[Message]) -> None:
        self._marks = marks
        self._last_use = {
            name: index
            for index, message in enumerate(messages)
            for name in (message.reply_to, message.export_thread)
            if name is not None
        }
        self._open: set[str] = set()

    def around(self, own: Sequence[Message], stop: int) -> dict[str, Any]:
        """Describe the marks that touch the next piece, which ends before the index `stop`."""
        index_of, last_use = self._marks.index_of, self._last_use
        ids = (name for m in own for name in (m.id, m.reply_to, m.export_thread))
        names = {name for name in ids if name in last_use}
        self._open = {name for name in self._open | names if last_use[name] >= stop}
        return {
            "index_of": {name: index_of[name] for name in names if name in index_of},
            "roots": sorted(name for name in names if name in self._marks.roots),
            "named_later": sorted(self._open),
            "keep": sorted(index_of[n] for n in self._open if index_of.get(n, stop) < stop),
        }
