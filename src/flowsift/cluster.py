"""Do one job for each of many items: in this machine's processes, or on a Dask cluster.

Both are executors of the standard library's kind, so one loop serves both. It takes items as there is room
for them, and gives each exactly one outcome, also when a worker dies.
"""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import Any, Protocol, TypeVar

from flowsift.cores import cores
from flowsift.errors import FlowsiftError, require_extra

T = TypeVar("T")
R = TypeVar("R")

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60  # for a cluster's first worker to appear


@dataclass(frozen=True)
class Crash:
    """The outcome of an item that took down each worker that tried it."""

    reason: str


class _Pool(Protocol):
    death: type[Exception]  # what a future raises when its worker died

    def room(self) -> int: ...
    def submit(self, job: Callable[[T], R], item: T) -> Future[R]: ...
    def close(self) -> None: ...


def outcomes(
    job: Callable[[T], R],
    items: Iterable[T],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
) -> Iterator[tuple[T, R | Crash]]:
    """Each item with its outcome, as they finish. What `job` raises is raised here.

    `job` and the items are pickled. A worker keeps its process, so it can cache a model. `timeout` ends a
    local worker that spends so many seconds on one item; a cluster's workers are not ours to end.
    """
    pool: _Pool = _Cluster(scheduler) if scheduler else _Processes(workers or cores(), timeout)
    waiting = iter(items)
    running: dict[Future[R], tuple[T, bool]] = {}  # with whether this is the item's last try
    with closing(pool):
        while True:
            for item in islice(waiting, max(pool.room() - len(running), 0)):
                running[pool.submit(job, item)] = item, bool(scheduler)  # Dask tries again by itself
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                item, is_last_try = running.pop(future)
                if isinstance(error := future.exception(), _OverdueError):
                    yield item, Crash(f"no answer within {timeout:g} s")
                elif not isinstance(error, pool.death):
                    yield item, future.result()
                elif is_last_try:
                    yield item, Crash("it ended the process that worked on it, again and again")
                else:
                    running[pool.submit(job, item)] = item, True


class _OverdueError(Exception):
    pass


class _Processes:
    """An executor for each process, since a shared one fails all its items when one process dies."""

    death: type[Exception] = BrokenProcessPool

    def __init__(self, count: int, timeout: float | None) -> None:
        self._count, self._timeout = count, timeout
        self._idle: list[ProcessPoolExecutor] = []
        self._all: dict[ProcessPoolExecutor, bool] = {}

    def room(self) -> int:
        return self._count

    def submit(self, job: Callable[[T], R], item: T) -> Future[R]:
        outcome: Future[R] = Future()
        threading.Thread(target=self._see_through, args=(job, item, outcome), daemon=True).start()
        return outcome

    def close(self) -> None:
        for executor in list(self._all):
            self._end(executor)

    def _see_through(self, job: Callable[[T], R], item: T, outcome: Future[R]) -> None:
        executor = self._take()
        try:
            if not wait([future := executor.submit(job, item)], self._timeout).done:
                raise _OverdueError
            result = future.result()
        except BaseException as error:
            self._end(executor)
            outcome.set_exception(error)
        else:
            self._idle.append(executor)
            outcome.set_result(result)

    def _take(self) -> ProcessPoolExecutor:
        try:
            return self._idle.pop()
        except IndexError:
            threads = max(cores() // self._count, 1)
            executor = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), start_worker, (threads,))
            self._all[executor] = True
            return executor

    def _end(self, executor: ProcessPoolExecutor) -> None:
        if not self._all.pop(executor, False):  # another thread is ending it
            return
        for process in list((executor._processes or {}).values()):  # kill_workers() needs Python 3.14
            process.kill()
        executor.shutdown(cancel_futures=True)


def start_worker(threads: int = 1) -> None:
    """Keep a new process to its share of the cores, and see that it does not outlive its parent."""
    os.environ["OMP_NUM_THREADS"] = str(threads)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


class _Cluster:
    def __init__(self, address: str) -> None:
        require_extra("dask", "a cluster")
        import distributed

        self.death: type[Exception] = distributed.KilledWorker
        connect: Any = distributed.Client
        try:
            self._client = connect(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise FlowsiftError(f"no Dask scheduler answers at {address}: {error}") from error
        try:
            self._client.wait_for_workers(1, _WORKER_SECONDS)
        except TimeoutError as error:
            self._client.close()
            raise FlowsiftError(f"the Dask scheduler at {address} has no workers") from error
        self._executor = self._client.get_executor(pure=False)
        self._threads, self._counted_at = 0, float("-inf")

    def room(self) -> int:
        """Twice the threads, so that none waits for us. Workers may come and go."""
        if time.monotonic() - self._counted_at > 5:
            self._threads, self._counted_at = sum(self._client.nthreads().values()), time.monotonic()
        return 2 * max(self._threads, 1)

    def submit(self, job: Callable[[T], R], item: T) -> Future[R]:
        # In a closure, or Dask would take the tuples and lists of an item for parts of a task graph.
        future: Future[R] = self._executor.submit(lambda: job(item))
        return future

    def close(self) -> None:
        self._client.close()
