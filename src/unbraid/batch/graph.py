"""Handing tasks to Dask, with what each must wait for."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import count
from typing import Any, TypeVar

from unbraid.batch import tasks
from unbraid.batch.cluster import threads_of
from unbraid.batch.failures import worker_died
from unbraid.batch.job import Job
from unbraid.batch.plan import Part
from unbraid.core.errors import UnbraidError

T = TypeVar("T")


class Graph:
    """The tasks of one run. Methods return Dask's futures.

    Attributes:
        threads: How many tasks the cluster ran at once when the run began.
    """

    def __init__(self, client: Any, job: Job) -> None:
        self.job, self.threads = job, threads_of(client)
        self._client = client
        self._scoring: dict[str, Any] = {}
        # Earlier tasks go first, so that parts finish in order and their scratch files can go.
        self._priorities = count(0, -1)

    def submit(self, task: Callable[..., Any], *arguments: Any, after: Iterable[Any] = ()) -> Any:
        """Have a task run, once the futures in `after` are done."""
        return self._client.submit(
            # Bound here, since Dask would search the arguments for futures and copy them.
            partial(task, *arguments),
            *after,
            key=f"{task.__name__}-{os.urandom(16).hex()}",
            priority=next(self._priorities),
        )

    def check(self) -> None:
        """Try one task, so that a cluster that cannot run any gives one error and not thousands."""
        try:
            self.submit(tasks.check, self.job).result()
        except UnbraidError:
            raise
        except Exception as error:
            raise UnbraidError(
                f"The cluster cannot run unbraid's tasks: {type(error).__name__}: {error}. Install "
                "the same versions of unbraid and Dask on the scheduler and on every worker."
            ) from error

    def score(self, piece: str) -> Any:
        """Have a piece scored, unless that has been asked for already."""
        if piece not in self._scoring:
            self._scoring[piece] = self.submit(tasks.score, piece, self.job)
        return self._scoring[piece]

    def make(self, parts: Sequence[Part]) -> dict[Any, Part]:
        """Have the draft of each part written, and return the part that each future stands for."""
        drafts, linked = {}, None
        for group in self._linked_at_once(parts):
            if not group[0].cut:
                drafts[self.submit(tasks.split_whole, group[0], self.job)] = group[0]
                continue
            awaited = [self.score(part.piece) for part in group]
            if linked and linked[0] == group[0].follows:
                awaited.append(linked[1])
            linked = group[-1].key, self.submit(tasks.link, group, self.job, after=awaited)
            for part in group:
                drafts[self.submit(tasks.write_piece, part, self.job, after=[linked[1]])] = part
        self._scoring.clear()  # Dask drops the guessed pieces that no part turned out to need.
        return drafts

    def as_completed(self, futures: Iterable[Any]) -> Iterator[Any]:
        """Yield each future when it has finished or failed."""
        from distributed import as_completed

        return as_completed(list(futures), loop=self._client.loop)

    def outcomes(
        self, work: dict[Any, T], again: Callable[[T], Any], others: Iterable[Any] = ()
    ) -> Iterator[tuple[Any, T | None]]:
        """Yield each future of `work` with what it stands for, once it has finished or failed.

        Args:
            again: Submits a piece of work anew. It is called, last and for one at a time, for
                the work whose worker died.
            others: Futures that are yielded with None if they end before `work` does.
        """
        order = {id(each): number for number, each in enumerate(work.values())}
        suspects: list[T] = []
        for future in self.as_completed([*work, *others]) if work else ():
            if future not in work:
                yield future, None
            elif future.status == "error" and worker_died(future.exception()):
                suspects.append(work.pop(future))
            else:
                yield future, work.pop(future)
            if not work:
                break
        for each in sorted(suspects, key=lambda each: order[id(each)]):
            yield next(self.as_completed([again(each)])), each

    def _linked_at_once(self, parts: Sequence[Part]) -> Iterator[list[Part]]:
        """Group consecutive pieces of a channel. Any other part is a group of its own.

        A linking task may wait behind a scoring one, while every thread scores a piece. To keep
        up, it has to take more pieces than there are threads.
        """
        group: list[Part] = []
        for part in parts:
            if group and (part.follows != group[-1].key or len(group) >= 2 * self.threads):
                yield group
                group = []
            group.append(part)
        if group:
            yield group
