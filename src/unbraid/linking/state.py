"""The stored form of a channel that is partly linked, in a stream's state or a batch folder.

These classes are the file format. A field may be added with a default; none may be renamed,
reordered or removed, because users have stored them.
"""

import msgspec

from unbraid.core.messages import Kind, Message
from unbraid.linking.corrector import CorrectorState


class StoredMessage(msgspec.Struct, array_like=True):
    """A message as a list. It is apart from `Message`, so that the latter is free to change."""

    speaker: str
    text: str
    id: str
    time: str | None
    channel: str
    kind: Kind
    speaker_id: str | None
    bot: bool
    mentions: tuple[str, ...]
    url: str | None
    reply_to: str | None
    export_thread: str | None
    channel_category: str | None = None

    @classmethod
    def of(cls, message: Message) -> "StoredMessage":
        """Return a message's stored form."""
        return cls(*(getattr(message, name) for name in cls.__struct_fields__))

    def message(self) -> Message:
        """Return the message that was stored."""
        return Message(**msgspec.structs.asdict(self))


class StoredThread(msgspec.Struct, array_like=True):
    """A thread that the export marks. See `MarkedThread`."""

    name: str
    root: int
    members: list[tuple[int, StoredMessage]]


class IndexState(msgspec.Struct):
    """What later messages need of the placed ones.

    Attributes:
        ids: Indexes, and the id of the message at each.
        threads: Indexes, and the index of the first message of each one's thread.
        claimed: See `Marks`.
        topics: As `threads`. A message that is not listed has its thread as its topic.
    """

    ids: tuple[list[int], list[str]]
    threads: tuple[list[int], list[int]]
    marked_threads: list[StoredThread]
    claimed: list[int]
    topics: tuple[list[int], list[int]] | None = None


class LinkState(msgspec.Struct):
    """All that a `ChannelLinker` needs to go on.

    Attributes:
        recent: The placed messages that later scores depend on, with their indexes.
        waiting: The messages that have arrived and are not placed yet.
        known_from: Every placed message from this index on is in `index`.
        corrected: Where corrections have put messages. `index` holds what the model chose.
    """

    recent: list[tuple[int, StoredMessage]] = msgspec.field(name="tail")
    waiting: list[StoredMessage]
    index: IndexState = msgspec.field(name="ledger")
    known_from: int = 0
    corrected: CorrectorState = msgspec.field(default_factory=CorrectorState)
