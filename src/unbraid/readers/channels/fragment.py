"""The messages of one channel that one file holds."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Literal

from unbraid.core.log import RoleLabels
from unbraid.core.messages import Message
from unbraid.readers.channels.store import BLOCK, Store

Ids = Literal["position", "table", "export", "caller"]
"""Where ids come from. Only ids made by the export identify a message across files."""


@dataclass
class Gold:
    """The labels in a table's columns. See `Channel`."""

    parents: dict[str, tuple[str, ...]] = field(default_factory=dict)
    threads: dict[str, str] = field(default_factory=dict)
    roles: RoleLabels = field(default_factory=RoleLabels)


@dataclass
class ChannelFragment:
    """One file's share of a channel. The messages' `channel` is set when fragments are joined.

    Attributes:
        key: Fragments with the same key are one channel. None if the export has no id for it.
        by_time: Whether to sort the messages, if they have dates.
        left_unread: Whether its messages were left unread, since other channels were asked for.
        saved: Whether the file holds unbraid's own results.
    """

    name: str
    format: str
    path: PurePath
    store: Store
    ids: Ids = "export"
    key: Hashable = None
    by_time: bool = True
    gold: Gold = field(default_factory=Gold)
    left_unread: bool = False
    saved: bool = False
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

    def mark_roots(self, roots: set[str]) -> None:
        """Set `export_thread` to its own id on each message whose id is in `roots`."""
        if roots:
            self.revise(
                lambda m: (
                    m._replace(export_thread=m.id) if m.id in roots and not m.export_thread else m
                )
            )
