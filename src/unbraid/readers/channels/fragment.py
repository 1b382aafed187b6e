"""What one file holds of one channel."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Literal

from unbraid.core.messages import Message
from unbraid.readers.channels.store import BLOCK, Store

Ids = Literal["position", "table", "export", "caller"]
"""Where ids come from. Only an export's are sure to name the same message in another file."""


@dataclass
class Gold:
    """The labels in a table's columns. See `Channel`."""

    parents: dict[str, tuple[str, ...]] = field(default_factory=dict)
    threads: dict[str, str] = field(default_factory=dict)


@dataclass
class Part:
    """Messages as a reader finds them. Their `channel` is set when the log is put together.

    Attributes:
        key: Parts with the same key are one channel. None if the export does not identify it.
        by_time: Whether to sort the messages, if they have dates.
        passed_over: Whether its messages were left unread, since other channels were asked for.
    """

    name: str
    format: str
    path: PurePath
    store: Store
    ids: Ids = "export"
    key: Hashable = None
    by_time: bool = True
    gold: Gold = field(default_factory=Gold)
    passed_over: bool = False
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
        """Rewrite every message, with what only the rest of the file could tell."""
        self.flush()
        self.store = Store(self.store.spool, map(change, self.store.drain()))

    def mark_roots(self, roots: set[str]) -> None:
        """Have the messages that open marked threads say so."""
        if roots:
            self.revise(
                lambda m: (
                    m._replace(export_thread=m.id) if m.id in roots and not m.export_thread else m
                )
            )
