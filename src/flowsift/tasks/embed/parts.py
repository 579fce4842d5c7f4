"""The finished batches of a run, which a later run need not repeat, and the files that they become."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from filelock import FileLock, Timeout

from flowsift.errors import FlowsiftError
from flowsift.index.walk import Skipped
from flowsift.model.encoder import Vectors
from flowsift.tasks.embed.rows import Columns
from flowsift.text import valid_unicode

_PARTS_IN_A_ROW_GROUP = 32
_LOCK = "flowsift.lock"


class Part(NamedTuple):
    columns: list[Columns]
    vectors: Vectors
    skipped: list[Skipped]

    def save(self, path: Path) -> None:
        with _whole(path) as stream:
            stream.write(json.dumps([self.columns, self.skipped, self.vectors.shape]).encode() + b"\n")
            stream.write(self.vectors.astype("<f4").tobytes())

    @classmethod
    def load(cls, path: Path) -> "Part":
        with path.open("rb") as stream:
            columns, skipped, shape = json.loads(stream.readline())
            vectors = np.frombuffer(stream.read(), "<f4").reshape(shape)
        return cls(columns, vectors, [Skipped(*entry) for entry in skipped])

    @classmethod
    def load_if_whole(cls, path: Path) -> "Part | None":
        try:
            return cls.load(path)
        except (FileNotFoundError, ValueError):
            return None


@contextmanager
def work_folder(out: Path) -> Iterator[Path]:
    """Hidden, so that it is no part of a tree that holds it. It goes once nothing in it is needed."""
    folder = out.with_name(f".{out.name}.unfinished")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / _LOCK).acquire(timeout=0)
    except Timeout:
        raise FlowsiftError(f"another run is writing {out}") from None
    except OSError as error:
        raise FlowsiftError(f"cannot write {out}: {error.strerror}") from error
    is_needed = True
    try:
        with lock:
            yield folder
        is_needed = False
    finally:
        if not is_needed or all(file.name == _LOCK for file in folder.iterdir()):
            shutil.rmtree(folder)


def ids_file(out: Path) -> Path:
    return out.with_suffix(".ids.jsonl")


def write_npy(parts: Iterable[Part], shape: tuple[int, int], out: Path, staging: Path) -> None:
    with _whole(out, staging) as vectors, _whole(ids_file(out), staging) as ids:
        np.lib.format.write_array_header_1_0(
            vectors, {"descr": "<f4", "fortran_order": False, "shape": shape}
        )
        for part in parts:
            vectors.write(part.vectors.tobytes())
            ids.writelines(json.dumps(columns).encode() + b"\n" for columns in part.columns)
        # The ids arrive first. Whatever happens then, they must not stand beside an earlier run's vectors.
        _sync(vectors)
        _sync(ids)
        out.unlink(missing_ok=True)


def write_parquet(parts: Iterable[Part], shape: tuple[int, int], out: Path, staging: Path) -> None:
    import pyarrow
    from pyarrow import parquet

    def table(group: Sequence[Part]) -> pyarrow.Table:
        numbers = np.concatenate([part.vectors for part in group]).ravel()
        rows = pyarrow.Table.from_pylist([_as_unicode(row) for part in group for row in part.columns])
        return rows.append_column("vector", pyarrow.FixedSizeListArray.from_arrays(numbers, shape[1]))

    filled = (part for part in parts if part.columns)
    tables = map(table, iter(lambda: list(islice(filled, _PARTS_IN_A_ROW_GROUP)), []))
    first = next(tables)
    with (
        _whole(out, staging) as stream,
        parquet.ParquetWriter(stream, first.schema, use_dictionary=False) as writer,
    ):
        writer.write_table(first)
        for later in tables:
            writer.write_table(later)


def _as_unicode(columns: Columns) -> Columns:
    return {
        name: valid_unicode(value) if isinstance(value, str) else value for name, value in columns.items()
    }


@contextmanager
def _whole(path: Path, staging: Path | None = None) -> Iterator[BinaryIO]:
    """The file appears complete or not at all, also after a power cut."""
    unfinished = (staging or path.parent) / f"{path.name}.part"
    try:
        with unfinished.open("wb") as stream:
            yield stream
            _sync(stream)
        unfinished.replace(path)
    except OSError as error:
        raise FlowsiftError(
            f"cannot write in {path.parent.absolute()}: {error.strerror or error}; the finished work is kept"
        ) from error
    finally:
        unfinished.unlink(missing_ok=True)


def _sync(stream: BinaryIO) -> None:
    stream.flush()
    os.fsync(stream.fileno())
