"""The finished batches of a run, which a later run need not repeat, and the files that they become."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from flowsift.index.walk import Skipped
from flowsift.model.encoder import Vectors
from flowsift.tasks.embed.rows import Columns

_PARTS_IN_A_ROW_GROUP = 32


class Part(NamedTuple):
    columns: list[Columns]
    vectors: Vectors
    skipped: list[Skipped]

    def save(self, path: Path) -> None:
        with _whole(path) as stream:
            stream.write(json.dumps([self.columns, self.skipped]).encode() + b"\n")
            np.save(stream, self.vectors)

    @classmethod
    def load(cls, path: Path) -> "Part":
        with path.open("rb") as stream:
            columns, skipped = json.loads(stream.readline())
            return cls(columns, np.load(stream), [Skipped(*entry) for entry in skipped])


def ids_file(out: Path) -> Path:
    return out.with_suffix(".ids.jsonl")


def write_npy(parts: Iterable[Part], shape: tuple[int, int], out: Path, staging: Path) -> None:
    with _whole(out, staging) as vectors, _whole(ids_file(out), staging) as ids:
        np.lib.format.write_array_header_1_0(
            vectors, {"descr": "<f4", "fortran_order": False, "shape": shape}
        )
        for part in parts:
            vectors.write(part.vectors.astype("<f4").tobytes())
            ids.writelines(json.dumps(columns).encode() + b"\n" for columns in part.columns)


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
    """Parquet cannot hold the lone surrogates of a file name that is not UTF-8."""
    return {
        name: value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value
        for name, value in columns.items()
    }


@contextmanager
def _whole(path: Path, staging: Path | None = None) -> Iterator[BinaryIO]:
    """The file appears complete or not at all."""
    unfinished = (staging or path.parent) / f"{path.name}.part"
    with unfinished.open("wb") as stream:
        yield stream
    unfinished.replace(path)
