"""Turn source files into what the store keeps of them, in several processes when there are many."""

import json
import multiprocessing
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import numpy as np

from flowsift.cluster import start_worker
from flowsift.cores import cores
from flowsift.errors import FlowsiftError
from flowsift.index.chunks import split
from flowsift.index.filetypes import path_tail
from flowsift.index.terms import IDENTIFIER, postings, words_of
from flowsift.index.walk import SourceFile, unreadable
from flowsift.model.sketch import Sketcher

SKETCH_SCALE = 127  # A sketch is a unit vector, stored in 8 bits a number.

_BYTES_PER_WORKER = 500_000  # Less than this is done before a process has started.
_BYTES_PER_BATCH = 200_000


class Record(NamedTuple):
    path: str
    stamp: str
    language: str
    skip_reason: str = ""
    postings: bytes = b""
    sketches: bytes = b""  # of the whole file, of its path, and of each chunk
    content: bytes = b""  # JSON: the source and its chunks


def read_records(files: list[SourceFile], workers: int | None) -> Iterator[list[Record]]:
    workers = min(workers or cores(), sum(file.status.st_size for file in files) // _BYTES_PER_WORKER)
    if workers < 2:
        yield from map(_read_batch, _batches(files))
        return
    # Forking saves each worker its imports, but is only safe on Linux and with no other thread running.
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    context = multiprocessing.get_context("fork" if can_fork else "spawn")
    pool = ProcessPoolExecutor(workers, context, initializer=start_worker)
    try:
        yield from pool.map(_read_batch, _batches(files))
    finally:
        pool.shutdown(cancel_futures=True)


def _batches(files: list[SourceFile]) -> Iterator[list[SourceFile]]:
    """Large files first, so that no worker is left with one at the end."""
    batch: list[SourceFile] = []
    size = 0
    for file in sorted(files, key=lambda file: -file.status.st_size):
        batch.append(file)
        size += file.status.st_size
        if size >= _BYTES_PER_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _read_batch(files: list[SourceFile]) -> list[Record]:
    return [_read(file) for file in files]


def _read(file: SourceFile) -> Record:
    try:
        source = file.read()
        chunks = split(source, file.language)
    except FlowsiftError as error:
        return Record(file.path, file.stamp, file.language, str(error))
    except OSError as error:  # It may pass, so the record gets no stamp and the file is tried again.
        return Record(file.path, "", file.language, unreadable(error))
    if not chunks:
        return Record(file.path, file.stamp, file.language)
    identifiers = [IDENTIFIER.findall(source, chunk.start, chunk.end) for chunk in chunks]
    texts = [IDENTIFIER.findall(" ".join(path_tail(file.path))), *identifiers]
    sketches = Sketcher.load().sketch_words([words_of(found) for found in texts])
    whole = sketches[1:].sum(axis=0)
    sketches = np.vstack([whole / max(np.linalg.norm(whole), 1e-9), sketches])
    return Record(
        file.path,
        file.stamp,
        file.language,
        postings=postings(source, chunks, identifiers).tobytes(),
        sketches=np.rint(sketches * SKETCH_SCALE).astype(np.int8).tobytes(),
        content=json.dumps([source, chunks]).encode(),
    )
