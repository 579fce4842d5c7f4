"""Work through pieces of source, in several processes when there is enough of it."""

import multiprocessing
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import TypeVar

from flowsift.cluster import start_worker
from flowsift.cores import cores

T = TypeVar("T")
R = TypeVar("R")

_BYTES_PER_WORKER = 500_000  # Less than this is done before a process has started.
_BYTES_PER_BATCH = 200_000


def in_batches(
    work: Callable[[T], R], items: Sequence[T], size_of: Callable[[T], int], workers: int | None
) -> Iterator[list[R]]:
    """The results come with those of the largest items first."""
    workers = min(workers or cores(), sum(map(size_of, items)) // _BYTES_PER_WORKER)
    work_on_batch, batches = partial(_each, work), _batches(items, size_of)
    if workers < 2:
        yield from map(work_on_batch, batches)
        return
    # Forking saves each worker its imports, but is only safe on Linux and with no other thread running.
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    context = multiprocessing.get_context("fork" if can_fork else "spawn")
    pool = ProcessPoolExecutor(workers, context, initializer=start_worker)
    try:
        yield from pool.map(work_on_batch, batches)
    finally:
        pool.shutdown(cancel_futures=True)


def _batches(items: Sequence[T], size_of: Callable[[T], int]) -> Iterator[list[T]]:
    """Large items first, so that no worker is left with one at the end."""
    batch: list[T] = []
    size = 0
    for item in sorted(items, key=size_of, reverse=True):
        batch.append(item)
        size += size_of(item)
        if size >= _BYTES_PER_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _each(work: Callable[[T], R], batch: list[T]) -> list[R]:
    return [work(item) for item in batch]
