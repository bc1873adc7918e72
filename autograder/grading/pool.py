"""Where submissions are graded: in processes on this machine, or on a Dask cluster. Both are executors."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import NamedTuple

from ..model.errors import LensesError


class Pool(NamedTuple):
    executor: Executor
    workers: Callable[[], int]  # a cluster may grow


@contextmanager
def local_pool(workers: int | None) -> Iterator[Pool]:
    count = workers or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
    executor = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), initializer=_start_worker)
    # One worker warms up while the coordinator imports nbgrader. The others start only if there is work for them.
    executor.submit(int)
    try:
        yield Pool(executor, lambda: count)
    except BrokenProcessPool as error:
        raise LensesError("A worker process was killed. Results so far are saved: run the command again.") from error
    finally:
        executor.shutdown(cancel_futures=True)


def _start_worker() -> None:
    def leave_with_coordinator() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=leave_with_coordinator, daemon=True).start()
    from .worker import template

    template()


@contextmanager
def dask_pool(address: str) -> Iterator[Pool]:
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise LensesError("--scheduler needs Dask. Install this package with its `dask` extra.") from error
    try:
        client = Client(address, timeout=10)
        client.wait_for_workers(1, timeout=60)
    except (OSError, ValueError) as error:
        raise LensesError(f"No Dask scheduler with a worker answers at {address}: {error}") from error
    with client:
        try:
            yield Pool(client.get_executor(pure=False), lambda: sum(client.nthreads().values()))
        except KilledWorker as error:
            raise LensesError("Dask workers keep dying. Results so far are saved: run the command again.") from error
