"""The labels of one log, by index, as training needs them."""

from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

from unbraid.core.errors import InputError
from unbraid.core.labels import Labels


class ThreadPool(NamedTuple):
    """The threads that a message might join (Findings 5.2.1).

    Attributes:
        threads: Each thread's latest messages. The first holds only the message itself, and
            stands for opening a new thread.
        answer: The position of the true thread; None if it is not in the pool.
    """

    threads: list[tuple[int, ...]]
    answer: int | None


class Gold:
    """A log's links and threads.

    Attributes:
        parents: Each labelled message's parents, earliest first. Keys are in the log's order.
        threads: The thread of each labelled message, and of each context message they answer.
    """

    def __init__(self, labels: Labels) -> None:
        self.messages = labels.messages
        if not labels.parents or not labels.messages:
            raise InputError(
                f"{labels.name}: has no messages with reply links, which this recipe learns from. "
                "Give .annotation.txt files or a gold_parent column; the recipe `default` can "
                "learn from gold_thread alone."
            )
        self.parents = dict(sorted(labels.parent_indexes().items()))
        self.threads = labels.thread_indexes()
        self.first = next(iter(self.parents))
        for child, parents in self.parents.items():
            if not parents or parents[-1] > child:
                raise InputError(
                    f"{labels.name}: message {self.messages[child].id} has no parent, or one "
                    "that comes after it. Label it with an earlier message or with itself."
                )
            for parent in parents:
                self.threads.setdefault(parent, self.threads[child])

    def thread_pools(self, size: int, length: int) -> dict[int, ThreadPool]:
        """Return each labelled message's pool: `size` threads of up to `length` messages."""
        pools = {}
        recent: OrderedDict[str, tuple[int, ...]] = OrderedDict()
        for index, thread in sorted(self.threads.items()):
            if index in self.parents:
                names = [name for name, _ in zip(reversed(recent), range(size - 1), strict=False)]
                answer = names.index(thread) + 1 if thread in names else None
                threads = [(index,), *(recent[name] for name in names)]
                pools[index] = ThreadPool(threads, answer if thread in recent else 0)
            recent[thread] = (*recent.pop(thread, ()), index)[-length:]
        return pools


def spread(count: int, wanted: int) -> Sequence[int]:
    """Return `wanted` indexes spread evenly below `count`; all of them if `wanted` is 0."""
    if not 0 < wanted < count:
        return range(count)
    return [number * count // wanted for number in range(wanted)]
