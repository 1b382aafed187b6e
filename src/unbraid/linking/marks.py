"""The replies and threads that an export marks. They are facts, and reach back any distance."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field

from unbraid.core.errors import warn
from unbraid.core.messages import SPOKEN, Message

_KEPT_MEMBERS = 12
_WARNINGS = 5


@dataclass
class MarkedThread:
    """A thread whose members the export names.

    Attributes:
        root: The index of the first message of the thread that it is placed in.
        members: Its first member and the latest spoken ones, by index: the possible parents.
    """

    root: int
    members: list[tuple[int, Message]]

    def add(self, index: int, message: Message) -> None:
        """Count in a new member."""
        if message.kind in SPOKEN:
            self.members.append((index, message))
            if len(self.members) > _KEPT_MEMBERS:
                del self.members[1]


@dataclass
class Marks:
    """What is known of one channel's marks, up to the message being placed.

    Attributes:
        index_of: The index of each message that a mark may name, by id.
        roots: The ids that open a marked thread, where those are known beforehand.
        threads: By the export's name for them, the least lately active first.
        claimed: The roots of the threads that hold a marked thread; no two may merge.
    """

    index_of: dict[str, int] = field(default_factory=dict)
    roots: Container[str] = frozenset()
    threads: dict[str, MarkedThread] = field(default_factory=dict)
    claimed: set[int] = field(default_factory=set)

    @classmethod
    def of(cls, messages: Sequence[Message]) -> "Marks | None":
        """Index a whole channel's marks, and warn of those that are ignored. None if no marks."""
        replies: set[str | None] = set()
        roots: set[str] = set()
        for message in messages:
            replies.add(message.reply_to)
            if message.export_thread is not None:
                roots.add(message.export_thread)
        if not roots and replies <= {None}:
            return None
        named = replies | roots
        opened: set[str] = set()
        marks = cls({m.id: at for at, m in enumerate(messages) if m.id in named}, opened)
        faults = []
        for at, message in enumerate(messages):
            if message.reply_to is None and message.export_thread is None:
                continue
            if fault := marks.fault(at, message):
                faults.append(fault)
            # A mark that is ignored does not make its target a root either.
            if (root := message.export_thread) is not None and not marks._is_later(root, at):
                opened.add(root)
        for fault in faults[:_WARNINGS]:
            warn(fault)
        if len(faults) > _WARNINGS:
            warn(f"{len(faults) - _WARNINGS:,} more marks point forward or to themselves.")
        return marks

    def fault(self, index: int, message: Message) -> str | None:
        """Say what is wrong with a message's marks, if one points forward or to itself."""
        if message.reply_to == message.id:
            problem = "a reply to itself"
        elif self._is_later(message.reply_to, index):
            problem = f"a reply to the later message {message.reply_to}"
        elif self._is_later(message.export_thread, index):
            problem = f"part of a thread that the later message {message.export_thread} opens"
        else:
            return None
        where = f"{message.channel}: " if message.channel else ""
        return (
            f"{where}message {message.id} is marked as {problem}. The mark is ignored and the "
            "model picks the parent; check that the log is in time order."
        )

    def target(self, index: int, message: Message) -> int | None:
        """Return the earlier message that this one is marked as a reply to, if it is there."""
        at = None if message.reply_to is None else self.index_of.get(message.reply_to)
        return at if at is not None and at < index else None

    def thread_name(self, index: int, message: Message) -> str | None:
        """Return the export's name for the thread that this message must be in."""
        if message.export_thread is None or self._is_later(message.export_thread, index):
            return message.id if message.id in self.roots else None
        return message.export_thread

    def _is_later(self, target: str | None, index: int) -> bool:
        return target is not None and self.index_of.get(target, -1) > index
