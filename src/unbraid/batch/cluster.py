"""Starting or joining a Dask cluster."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from unbraid.core.errors import UnbraidError, require, warn
from unbraid.core.process import collect_seldom, cores, ignore_sigint_in_workers

_LOOPBACK = "127.0.0.1"
"""Left to itself, Dask picks its address by looking up the route to a public host."""

_STARTS = 3
"""How often a local cluster is started before the run gives up."""

_PATIENCE = 120
"""Seconds that a local worker is given to start, or to come back after it has died."""

_WORKERS_DIE = (
    "The workers keep dying as they start, perhaps for want of memory. Run the same command with "
    "fewer --workers: the finished parts are kept."
)

_CONFIG = {
    # Dask has malloc give memory back at once, so that each large numpy array faults in anew.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 1 << 27,
    "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": 1 << 25,
    # Dask gives up for good a worker that is absent this long after a death. One that dies again
    # and again can be restarting at that moment, and the run would then wait for ever.
    "distributed.deploy.lost-worker-timeout": "365d",
    # Both feed only the dashboard, and each wakes a busy worker many times a second.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
}


@contextmanager
def connected(*, workers: int | None, scheduler: str | None, scratch: Path) -> Iterator[Any]:
    """Give a Dask client: of `scheduler`, or else of a cluster of one-thread local workers."""
    distributed = require("distributed", extra="batch", purpose="unbraid batch")
    with ExitStack() as stack:
        # Dask would log, with a traceback, each error that the run reports itself.
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable(logging.CRITICAL)
        cluster = scheduler or stack.enter_context(_local_cluster(workers or cores(), scratch))
        try:
            client = distributed.Client(cluster, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UnbraidError(
                f"{scheduler}: no Dask scheduler answers there ({error}). Check the address, as "
                "in tcp://HOST:8786, or start a local cluster with --workers."
            ) from error
        stack.enter_context(client)
        if not scheduler:
            stack.enter_context(_ended_without_workers(client))
            client.run(collect_seldom, on_error="ignore")
        elif not threads_of(client):
            warn(f"{scheduler}: has no workers yet. The run waits for one to join.")
            client.wait_for_workers(1)
        yield client


@contextmanager
def _local_cluster(workers: int, scratch: Path) -> Iterator[Any]:
    import dask

    with dask.config.set(_CONFIG):
        for attempt in range(1, _STARTS + 1):
            try:
                cluster = _started(workers, scratch)
                break
            except (RuntimeError, OSError) as error:
                if attempt == _STARTS:
                    raise UnbraidError(_WORKERS_DIE) from error
        with cluster:
            yield cluster


def _started(workers: int, scratch: Path) -> Any:
    from distributed import LocalCluster

    with ignore_sigint_in_workers():
        return LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            processes=True,
            host=_LOOPBACK,
            dashboard_address=None,
            # Even without a dashboard there is a health page, by default on a fixed port.
            scheduler_kwargs={"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"},
            # Results are files, so there is nothing for Dask to spill or to pause for.
            memory_limit=0,
            local_directory=str(scratch),
            silence_logs=logging.CRITICAL,
            death_timeout=_PATIENCE,
        )


@contextmanager
def _ended_without_workers(client: Any) -> Iterator[None]:
    """Raise from the block once a local cluster has lost every worker for good.

    Dask does not replace a worker that dies while it is being restarted, and would wait for ever.
    """
    cluster, done, lost = client.cluster, threading.Event(), threading.Event()

    def watch() -> None:
        last_seen = time.monotonic()
        while not done.wait(0.5):
            if cluster.scheduler.workers:
                last_seen = time.monotonic()
            states = {nanny.status.name for nanny in cluster.workers.values()}
            if states <= {"closed", "failed"} or time.monotonic() - last_seen > _PATIENCE:
                lost.set()
                client.close()
                return

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
        if lost.is_set():
            raise UnbraidError(_WORKERS_DIE)


def threads_of(client: Any) -> int:
    """Return how many tasks the cluster runs at once."""
    return sum(client.nthreads().values())
