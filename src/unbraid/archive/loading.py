"""Adding an export to an archive."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from unbraid.archive.corrections import Rank
from unbraid.archive.forum_topics import by_stored_topics
from unbraid.archive.matching import Match, Matcher, free_suffix, storable
from unbraid.archive.message_table import MessageTable
from unbraid.archive.store import Archive, Export, OvertakenError
from unbraid.archive.stretches import stretches
from unbraid.core.corrections import LAST, ChannelCorrections, renamed
from unbraid.core.errors import OutputError, warn
from unbraid.core.log import Channel, Log
from unbraid.core.messages import Message
from unbraid.core.progress import Progress, silent
from unbraid.core.scores import Indexes
from unbraid.core.surrogates import encodable
from unbraid.linking.marks import Marks
from unbraid.readers.channels.overlap import NO_COPY

UNNAMED = "chat"
"""The name of a channel that has none, since a route needs one."""

_REVISED_AT_ONCE = 500


class Added(NamedTuple):
    """How many of an export's messages were new, and how many changed a stored text."""

    new: int
    edited: int


def load_log(archive: Archive, log: Log, progress: Progress = silent) -> Added:
    """Add a log's new messages with the links of `split`, its edits and its corrections.

    Each step is a transaction, so a run that is cut off can be repeated.
    """
    names = [encodable(channel.name) or UNNAMED for channel in log.channels]
    taken, counts, done = set(names), Counter[str](), 0

    def advance(within: int) -> None:
        progress("Adding", done + within, len(log))

    with _alone(archive.path):
        for name, channel in zip(names, log.channels, strict=True):
            with archive.reading() as connection:
                parts = by_stored_topics(connection, channel) if channel.messages else []
            for part in parts:
                taken.discard(name)
                loader = _ChannelLoader(archive, part, log.corrections.of(channel.name), counts)
                stored_name = loader.load(name, taken, advance)
                taken |= {name, stored_name}
                done += len(part.messages)
    if counts["edited"]:
        archive.erase_old_texts()
    return Added(counts["new"], counts["edited"])


@contextmanager
def _alone(path: Path) -> Iterator[None]:
    """Keep other runs from adding exports, since each would take the other's messages for new."""
    import locket

    lock = locket.lock_file(str(path.with_name(f".{path.name}.add.lock")), timeout=0)
    try:
        lock.acquire()
    except locket.LockError as error:
        raise OutputError(f"{path}: another run is adding to it. Wait for it to end.") from error
    try:
        yield
    finally:
        lock.release()


class _ChannelLoader:
    def __init__(
        self, archive: Archive, channel: Channel, said: ChannelCorrections, counts: Counter[str]
    ) -> None:
        self._archive, self._channel, self._said, self._counts = archive, channel, said, counts
        self._marks = None if archive.settings.ignore_replies else Marks.of(channel.messages)
        self._name, self._suffix, self._ids = "", "", dict[str, str]()

    def load(self, name: str, taken: set[str], advance: Callable[[int], None]) -> str:
        """Add the channel, and return the name under which it is stored."""
        with self._archive.reading() as connection:
            matcher = Matcher(connection, self._channel)
            is_stored = bool(MessageTable(connection).length(name))
            match = matcher.best(name, taken)
            is_new = not MessageTable(connection).length(match.name)
        if is_stored and is_new:
            warn(f"{name}: another chat is stored under this name, so this one is {match.name}.")
        while True:
            with suppress(OvertakenError):
                self._apply(match, matcher.end, advance)
                return match.name
            with self._archive.reading():
                match = matcher.with_channel(match.name)

    def _apply(self, match: Match, end: float, advance: Callable[[int], None]) -> None:
        archive, messages = self._archive, self._channel.messages
        new, self._name = np.flatnonzero(match.positions == NO_COPY), match.name
        revised = self._find_ids(match, new)
        for start in range(0, len(revised), _REVISED_AT_ONCE):
            block = [
                self._renamed(messages[at]) for at in revised[start : start + _REVISED_AT_ONCE]
            ]
            self._counts["edited"] += archive.revise(match.name, block, end)
        if len(new):
            positions, moves = archive.make_room(match.name, match.places[new], match.moves)
            roots = self._marks.roots if self._marks else ()
            stored_roots = {self._id(m.id) for m in messages if m.id in roots} if roots else ()
            export, done = Export(end, stored_roots, positions.item(-1) + 1, moves), 0
            for stretch in stretches(positions.tolist()):
                span = slice(done, done + len(stretch) + archive.settings.window_scorer.lookahead)
                block = [self._renamed(messages[at]) for at in new[span].tolist()]
                numbered = list(zip(positions[span].tolist(), block, strict=True))
                own, after = numbered[: len(stretch)], numbered[len(stretch) :]
                export = archive.insert(match.name, own, after, export)
                done += len(stretch)
                self._counts["new"] += len(stretch)
                advance(new.item(done - 1) + 1)
        origin = self._channel.origin
        numbered_ids = origin.numbered or bool(self._suffix)
        archive.describe(match.name, origin.lasting_key, numbered=numbered_ids)
        if self._said:
            said = ((self._id(m.id), self._said.of(m)) for m in messages)
            rows = {id_: renamed(gold, self._id) for id_, gold in said if gold}
            archive.correct(match.name, rows, Rank.FILE)

    def _find_ids(self, match: Match, new: Indexes) -> Sequence[int]:
        """Learn what the export's ids are in the archive, and return what may revise a row."""
        messages, said = self._channel.messages, self._said
        named = {id_ for m in messages for id_ in (m.reply_to, m.export_thread)}
        named.update(said.rows, said.named, (row.gold.get(LAST) for row in said.rows.values()))
        self._ids, revised = {}, []
        query = "SELECT id, url, channel_category FROM messages WHERE channel = ? AND position = ?"
        with self._archive.reading() as connection:
            self._archive.check_unmoved(match.name, match.moves)
            new_ids = [encodable(messages[at].id) for at in new.data]
            self._suffix = free_suffix(connection, match.name, new_ids)
            rows = zip(messages, match.positions.data, match.differ.data, strict=True)
            for at, (message, position, differs) in enumerate(rows):
                details = message.url, message.channel_category
                if position != NO_COPY and (differs or any(details) or message.id in named):
                    [(id_, *stored)] = connection.execute(query, (match.name, position))
                    adds = any(own and not old for own, old in zip(details, stored, strict=True))
                    if is_revised := differs or adds:
                        revised.append(at)
                    if is_revised or message.id in named:
                        self._ids[message.id] = id_
        if self._suffix:
            self._ids.update(
                (id_, encodable(id_) + self._suffix)
                for id_ in (messages[at].id for at in new.data)
                if id_ in named
            )
        return revised

    def _id(self, id_: str) -> str:
        return self._ids.get(id_) or encodable(id_)

    def _renamed(self, message: Message) -> Message:
        """Return a new or a revised message as the archive names it, and what it refers to."""
        return storable(message)._replace(
            id=self._ids.get(message.id) or encodable(message.id) + self._suffix,
            channel=self._name,
            reply_to=message.reply_to and self._id(message.reply_to),
            export_thread=message.export_thread and self._id(message.export_thread),
        )
