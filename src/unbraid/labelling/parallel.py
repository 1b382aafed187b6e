"""Having several requests to a language model under way at once."""

import threading
from collections.abc import Callable, Sequence
from multiprocessing.pool import ThreadPool
from typing import TypeVar

from unbraid.core.errors import UnbraidError
from unbraid.core.progress import Progress

AT_ONCE = 4

Job = TypeVar("Job")


def do_each(
    work: Callable[[Job], None], jobs: Sequence[Job], task: str, progress: Progress
) -> None:
    """Do the jobs, `AT_ONCE` at a time.

    After an error no more are started. It is raised once those under way have ended, so that they
    can keep what they paid for.
    """
    failed = threading.Event()

    def guarded(job: Job) -> UnbraidError | None:
        try:
            if not failed.is_set():
                work(job)
        except UnbraidError as error:
            failed.set()
            return error
        return None

    errors = []
    # Unlike an executor's, this pool's threads do not hold up the exit after Ctrl+C.
    with ThreadPool(AT_ONCE) as pool:
        for done, error in enumerate(pool.imap_unordered(guarded, jobs), 1):
            errors += [error] if error else []
            progress(task, done, len(jobs))
    if errors:
        raise errors[0]
