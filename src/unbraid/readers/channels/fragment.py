"""The messages of one channel that one file holds."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, Literal

from unbraid.core.log import RoleLabels
from unbraid.core.messages import SPOKEN, Message
from unbraid.readers.channels.store import BLOCK, Store

Ids = Literal["position", "table", "export", "caller"]
"""Where ids come from. Only ids made by the export identify a message across files."""


@dataclass
class Gold:
    """The labels in a table's columns. See `Channel`."""

    parents: dict[str, tuple[str, ...]] = field(default_factory=dict)
    threads: dict[str, str] = field(default_factory=dict)
    roles: RoleLabels = field(default_factory=RoleLabels)
    blank: set[str] = field(default_factory=set)


@dataclass
class ChannelFragment:
    """One file's share of a channel. The messages' `channel` is set when fragments are joined.

    Attributes:
        key: Fragments with the same key are one channel. None if the export has no id for it.
        by_time: Whether to sort the messages, if they have dates.
        page: Fragments are joined in the order of this number, and else as they were read.
        has_named_threads: Whether `export_thread` holds a thread's name, since its root can be
            known only once all files are joined.
        left_unread: Whether its messages were left unread, since other channels were asked for.
        read_by_line: Whether it comes from a text log, where any line can continue a message.
        saved: Whether the file holds unbraid's own results.
        about: What its format needs to know of it once all files have been read.
        corrections: What an archive says of its messages, by id.
    """

    name: str
    format: str
    path: PurePath
    store: Store
    ids: Ids = "export"
    key: Hashable = None
    by_time: bool = True
    gold: Gold = field(default_factory=Gold)
    page: int = 0
    has_named_threads: bool = False
    left_unread: bool = False
    read_by_line: bool = False
    saved: bool = False
    about: Any = None
    corrections: dict[str, dict[str, Any]] = field(default_factory=dict)
    _latest: list[Message] = field(default_factory=list)

    def add(self, message: Message) -> None:
        """Add one message. It reaches `store` with the next `flush`, if not before."""
        self._latest.append(message)
        if len(self._latest) >= BLOCK:
            self.flush()

    def flush(self) -> None:
        """Move the latest messages to the store."""
        self.store.extend(self._latest)
        self._latest.clear()

    def revise(self, change: Callable[[Message], Message]) -> None:
        """Apply `change` to every message, for facts that were found later in the file."""
        self.flush()
        self.store = Store(self.store.spool, map(change, self.store.drain()))

    def name_speakers(self, by_id: Callable[[str], str] = str) -> None:
        """Give a speaker without a name the one that their id has elsewhere, or else `by_id`'s."""
        self.flush()
        names = {(m.speaker_id, bool(m.speaker)): m.speaker for m in self.store}

        def named(m: Message) -> Message:
            if m.speaker or not m.speaker_id:
                return m
            return m._replace(speaker=names.get((m.speaker_id, True)) or by_id(m.speaker_id))

        if any(id_ and not has_name for id_, has_name in names):
            self.revise(named)

    def root_named_threads(self) -> None:
        """Replace each thread's name by the id of its first spoken message."""
        roots: dict[str, str] = {}

        def rooted(m: Message) -> Message:
            if m.export_thread and m.kind in SPOKEN:
                roots.setdefault(m.export_thread, m.id)
            return m._replace(export_thread=roots.get(m.export_thread)) if m.export_thread else m

        self.revise(rooted)

    def mark_roots(self, roots: set[str]) -> None:
        """Set `export_thread` to its own id on each message whose id is in `roots`."""
        if roots:
            self.revise(
                lambda m: (
                    m._replace(export_thread=m.id) if m.id in roots and not m.export_thread else m
                )
            )
