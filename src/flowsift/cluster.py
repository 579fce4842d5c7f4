"""Do one job for each of many items: in this machine's processes, or on a Dask cluster.

One loop serves both. It takes items as there is room for them, and gives each exactly one outcome, also when
a worker dies. Each item under way has a thread that waits for it, so every failure comes back as a future's.
"""

import logging
import multiprocessing
import os
import pickle
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, Protocol, TypeVar

from flowsift.cores import cores
from flowsift.errors import FlowsiftError, require_extra

T = TypeVar("T")
R = TypeVar("R")

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60  # for a cluster's first worker to appear
_LOCAL_TRIES = 2  # Dask has its own count, `allowed-failures`


@dataclass(frozen=True)
class Crash:
    """The outcome of an item that took down each worker that tried it."""

    reason: str


_FATAL = Crash("it ended the process that worked on it, again and again")


class _Pool(Protocol):
    def room(self) -> int: ...
    def run(self, work: Callable[[], R]) -> R | Crash: ...
    def close(self) -> None: ...


def outcomes(
    job: Callable[[T], R],
    items: Iterable[T],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    threads: bool = False,
) -> Iterator[tuple[T, R | Crash]]:
    """Each item with its outcome, as they finish. What `job` raises is raised here.

    `job` and the items are pickled. A worker keeps its process, so it can cache a model.
    `threads` makes the local workers threads, for a job that only waits for a process of its own.
    """
    count = workers or cores()
    pool: _Pool = _Cluster(scheduler) if scheduler else _Threads(count) if threads else _Processes(count)
    waiting = iter(items)
    running: dict[Future[R | Crash], T] = {}
    with closing(pool):
        while True:
            for item in islice(waiting, max(pool.room() - len(running), 0)):
                running[_start(pool, partial(job, item))] = item
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()


def _start(pool: _Pool, work: Callable[[], R]) -> Future[R | Crash]:
    outcome: Future[R | Crash] = Future()

    def see_through() -> None:
        try:
            outcome.set_result(pool.run(work))
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=see_through, daemon=True).start()
    return outcome


class _Threads:
    def __init__(self, count: int) -> None:
        self._count = count

    def room(self) -> int:
        return self._count

    def run(self, work: Callable[[], R]) -> R:
        return work()

    def close(self) -> None:
        pass


class _Processes:
    """An executor for each process, since a shared one fails all its items when one process dies."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._idle: list[ProcessPoolExecutor] = []
        self._all: set[ProcessPoolExecutor] = set()
        self._lock, self._is_closed = threading.RLock(), False  # so that no process starts after `close`

    def room(self) -> int:
        return self._count

    def run(self, work: Callable[[], R]) -> R | Crash:
        for _ in range(_LOCAL_TRIES):
            with self._lock:
                executor = self._take()
            try:
                with self._lock:
                    future = executor.submit(work)
                result = future.result()
            except BrokenProcessPool:
                self._end(executor)
            else:
                self._idle.append(executor)
                return result
        return _FATAL

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for executor in list(self._all):
                self._end(executor)

    def _take(self) -> ProcessPoolExecutor:
        if self._is_closed:
            raise CancelledError
        if self._idle:
            return self._idle.pop()
        threads = max(cores() // self._count, 1)
        executor = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), start_worker, (threads,))
        self._all.add(executor)
        # The process inherits this thread's mask, so Ctrl-C cannot reach it before `start_worker` has run.
        if hasattr(signal, "pthread_sigmask"):
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        return executor

    def _end(self, executor: ProcessPoolExecutor) -> None:
        with self._lock:
            if executor in self._all:
                self._all.remove(executor)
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
        self._address, self._threads, self._counted_at = address, 0, float("-inf")

    def room(self) -> int:
        """Twice the threads, so that none waits for us. Workers may come and go."""
        if time.monotonic() - self._counted_at > 5 and self._client.status == "running":
            self._threads, self._counted_at = sum(self._client.nthreads().values()), time.monotonic()
        return 2 * max(self._threads, 1)

    def run(self, work: Callable[[], R]) -> R | Crash:
        import cloudpickle  # type: ignore[import-untyped]
        from distributed import KilledWorker
        from distributed.comm.core import CommClosedError

        # As bytes, or Dask would take an item's tuples for a task graph, and the scheduler import our code.
        pickled = cloudpickle.dumps(work)
        try:
            result: R = self._client.submit(lambda: pickle.loads(pickled)(), pure=False).result()
        except KilledWorker:
            return _FATAL
        except ModuleNotFoundError as error:
            raise FlowsiftError(f"a Dask worker lacks a package that is installed here: {error}") from error
        except Exception as error:
            if isinstance(error, CancelledError | CommClosedError) or self._client.status != "running":
                raise FlowsiftError(f"lost the Dask scheduler at {self._address}") from error
            raise
        return result

    def close(self) -> None:
        log = logging.getLogger("distributed.client")  # it has a traceback for each request that is cut off
        was_disabled, log.disabled = log.disabled, True
        try:
            self._client.close()
        finally:
            log.disabled = was_disabled
