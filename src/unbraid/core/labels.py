"""The links and threads of one log, as labellers gave them or a model predicted them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from unbraid.core.log import RoleLabels
from unbraid.core.messages import Message


@dataclass(frozen=True)
class Labels:
    """The labels of one log. Messages are named by id.

    Attributes:
        threads: A name for the thread of each labelled message, in the log's order. Any other
            message is context: a link may point to it, but it is not scored.
        parents: The parents of each labelled message, itself if it opens a thread; None where
            only threads were labelled.
        messages: The whole log, context included; empty if the labels came without it.
        from_marks: Whether the labels are an export's own marked replies.
        roles: The labels of topics, requests, answers and solutions, where there are any.
        from_corrections: Whether they come from a corrections file, which may skip any message.
    """

    name: str
    threads: Mapping[str, str] = field(repr=False)
    parents: Mapping[str, tuple[str, ...]] | None = field(default=None, repr=False)
    messages: Sequence[Message] = field(default=(), repr=False)
    from_marks: bool = False
    roles: RoleLabels = field(default_factory=RoleLabels, repr=False)
    from_corrections: bool = False

    @classmethod
    def from_links(
        cls, name: str, parents: Mapping[str, tuple[str, ...]], messages: Sequence[Message] = ()
    ) -> "Labels":
        """Make labels whose threads are the connected components of the links.

        Two messages that answer the same unlabelled context message are in one thread.
        """
        # Imported here because scipy is slow to import, and `unbraid split` never needs it.
        from scipy.cluster.hierarchy import DisjointSet

        threads = DisjointSet(parents)
        for child, its_parents in parents.items():
            for parent in its_parents:
                threads.add(parent)
                threads.merge(parent, child)
        return cls(name, {child: threads[child] for child in parents}, parents, messages)

    def labelled(self) -> list[str]:
        """Return the id of each message that has any label, in the log's order."""
        if not self.roles:
            return list(self.threads)
        ids = {*self.threads, *self.roles.topics, *self.roles.requests}
        return [message.id for message in self.messages if message.id in ids]

    def positions(self) -> dict[str, int]:
        """Return each message's index in `messages`, by id."""
        return {message.id: index for index, message in enumerate(self.messages)}

    def parent_indexes(self) -> dict[int, tuple[int, ...]]:
        """Return `parents` by index in `messages`, earliest parent first; empty if unlabelled."""
        at = self.positions()
        return {
            at[child]: tuple(sorted(at[parent] for parent in parents))
            for child, parents in (self.parents or {}).items()
        }

    def thread_indexes(self) -> dict[int, str]:
        """Return `threads` by index in `messages`."""
        at = self.positions()
        return {at[message]: thread for message, thread in self.threads.items()}
