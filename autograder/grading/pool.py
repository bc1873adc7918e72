"""Where submissions are graded: in processes on this machine, or on a Dask cluster. Both are executors."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module

from ..model.errors import LensesError
from ..sandbox.host.nursery import Nursery, require_system_that_runs_code, start_nursery
from ..sandbox.preloading import USUAL_LEVEL

CONNECT_SECONDS, FIRST_WORKER_SECONDS = 10, 60


@dataclass
class Pool:
    executor: Executor
    workers: Callable[[], int]  # a cluster may grow
    death: type[Exception] = BrokenExecutor  # what a job raises whose worker died
    new_executor: Callable[[], Executor] | None = None  # for an executor that a death leaves unusable

    def recover(self) -> None:
        """Make the pool usable again after a worker has died."""
        if self.new_executor:
            self.executor.shutdown(cancel_futures=True)
            self.executor = self.new_executor()


@contextmanager
def local_pool(workers: int | None) -> Iterator[Pool]:
    """One process for each core, unless `workers` says otherwise."""
    count = workers or _cores()
    # The libraries load on another core while the coordinator imports nbgrader.
    nursery, nursery_process = start_nursery()
    if not nursery.fresh:
        nursery.request_template(USUAL_LEVEL).close()

    def new_executor() -> Executor:
        import_module(".worker", __package__)  # so that forks have it already
        can_fork = sys.platform == "linux" and not nursery.fresh and threading.active_count() == 1
        context = multiprocessing.get_context("fork" if can_fork else "spawn")
        return ProcessPoolExecutor(count, context, initializer=_start_worker, initargs=(nursery,))

    pool = Pool(new_executor(), lambda: count, new_executor=new_executor)
    pool.executor.submit(int)  # forking starts with the first job, and is best done before the gradebook is open
    try:
        yield pool
    finally:
        pool.executor.shutdown(cancel_futures=True)
        nursery.door.close()
        nursery_process.wait()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start_worker(nursery: Nursery) -> None:
    def leave_with_coordinator() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=leave_with_coordinator, daemon=True).start()
    from .worker import share

    share(nursery)


@contextmanager
def dask_pool(address: str) -> Iterator[Pool]:
    require_system_that_runs_code()
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise LensesError("--scheduler needs Dask. Install this package with its `dask` extra.") from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
        client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
    except (OSError, ValueError) as error:
        raise LensesError(f"No Dask scheduler with a worker answers at {address}: {error}") from error
    with client:
        yield Pool(client.get_executor(pure=False), lambda: sum(client.nthreads().values()), KilledWorker)
