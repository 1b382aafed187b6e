"""Telling a failure that concerns one input from one that ends the run."""

import errno
from concurrent.futures import CancelledError

from unbraid.batch.job import Job
from unbraid.batch.plan import Input
from unbraid.core.errors import InputError, OutputError, UnbraidError

_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_AGAIN = "run the same command again: the finished parts are kept."


def worker_died(error: BaseException | None) -> bool:
    """Say whether Dask gave a task up because its workers died.

    It counts a death against every task that the worker had been given, so such a task is
    innocent until it has failed alone.
    """
    return type(error).__name__ == "KilledWorker"


def blame(failed: Input, error: BaseException, job: Job) -> None:
    """Add a task's error to its input's, or raise it if no other input would fare better."""
    cause = error.__cause__ if isinstance(error, OutputError) else error
    if isinstance(cause, OSError) and cause.errno in _FULL:
        where = job.scratch.parent.parent if cause is not error else "A worker's temporary folder"
        raise OutputError(f"{where}: {cause.strerror}. Make room, and {_AGAIN}") from error
    if isinstance(error, CancelledError):
        raise UnbraidError(f"The cluster has gone away. Start it, and {_AGAIN}") from error
    if isinstance(error, UnbraidError) and not isinstance(error, InputError):
        raise error
    reason = f"{type(error).__name__}: {error}"
    if worker_died(error):
        reason = "each worker that took it up died, perhaps for want of memory"
    text = f"{failed.paths[0]}: could not be split: {reason}. Try `unbraid split` on it alone."
    if text not in failed.errors:
        failed.errors.append(text)
