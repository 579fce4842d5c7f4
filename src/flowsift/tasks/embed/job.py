"""Encode rows in batches, wherever there are workers, and join the batches in order.

A finished batch is kept under a hash of its rows and of the model. So a run that starts again finds all
that still holds, and nothing that does not, whatever has changed in between.
"""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import numpy as np
from filelock import FileLock, Timeout

from flowsift.cluster import Crash, outcomes
from flowsift.errors import FlowsiftError, require_extra
from flowsift.index.walk import Skipped
from flowsift.model.conversion import spot_check
from flowsift.model.encoder import Encoder
from flowsift.model.locate import locate, weights_file
from flowsift.tasks.embed.parts import Part, ids_file, write_npy, write_parquet
from flowsift.tasks.embed.rows import Row, RowOptions, read_rows

SKIPS_NAMED = 1000

_WRITERS = {".npy": write_npy, ".parquet": write_parquet}
_BATCH_ROWS = {"cpu": 64, "cuda": 1024}
_BATCH_CHARACTERS = 4_000_000
_LOCK = "flowsift.lock"
_LOADING = Lock()  # a Dask worker's threads would each load the model


@dataclass
class Embedded:
    rows: int = 0  # vectors written
    dimension: int = 0
    resumed: int = 0  # rows that an earlier run had done
    plain_text: int = 0  # rows read without data flow
    left_out: int = 0
    skipped: list[Skipped] = field(default_factory=list)  # the first of those left out

    def skip(self, entries: Sequence[Skipped]) -> None:
        self.left_out += len(entries)
        self.skipped += entries[: SKIPS_NAMED - len(self.skipped)]


class _Model(NamedTuple):
    name: str | None
    device: str
    check: str  # of the weights and settings, which every worker must have alike


class _Batch(NamedTuple):
    key: str
    rows: list[Row]


def embed(
    source: str | Path,
    out: str | Path,
    model: str | Path | None = None,
    *,
    language: str | None = None,
    field: str | None = None,
    id_field: str | None = None,
    device: str = "cpu",
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[Embedded], None] = lambda done: None,
) -> Embedded:
    """Write a vector for each function of a tree, or each row of a JSON Lines or Parquet file.

    `out` ends in .parquet, or in .npy, which gets a file of ids beside it. Call again to resume.
    """
    source, out = Path(source), Path(out)
    _check_output(source, out)
    rows = read_rows(source, RowOptions(language, field, id_field))
    name = str(Path(model).expanduser().resolve()) if model and Path(model).expanduser().exists() else model
    chosen = _Model(str(name) if name else None, device, _check_of(name))
    if device == "cpu":
        Encoder.load(name)  # converts it, before the workers would all at once
    done, keys = Embedded(), []

    def count(part: Part) -> None:
        done.rows, done.dimension = done.rows + len(part.columns), part.vectors.shape[1]
        done.skip(part.skipped)
        progress(done)

    with _work_folder(out) as folder:

        def unfinished() -> Iterator[_Batch]:
            for batch in _batches(rows, chosen, done):
                keys.append(batch.key)
                if (folder / batch.key).exists():
                    count(part := Part.load(folder / batch.key))
                    done.resumed += len(part.columns)
                else:
                    yield batch

        job, workers = partial(_encode, chosen), workers or (None if device == "cpu" else 1)
        for batch, outcome in outcomes(job, unfinished(), workers=workers, scheduler=scheduler):
            if isinstance(outcome, Crash):
                raise FlowsiftError(
                    f"the batch from {batch.rows[0].columns['id']} on failed: {outcome.reason}"
                )
            outcome.save(folder / batch.key)
            count(outcome)
        if not done.rows:
            reason = "".join(f" ({entry.path}: {entry.reason})" for entry in done.skipped[:1])
            raise FlowsiftError(f"{source} holds nothing to embed{reason}")
        parts = (Part.load(folder / key) for key in keys)
        _WRITERS[out.suffix](parts, (done.rows, done.dimension), out, folder)
    return done


def _check_output(source: Path, out: Path) -> None:
    if out.suffix not in _WRITERS or out.is_dir():
        raise FlowsiftError(f"the output must be a file that ends in .parquet or .npy, and {out} is not")
    written = [out, ids_file(out)] if out.suffix == ".npy" else [out]
    if any(file.exists() and file.samefile(source) for file in written):
        raise FlowsiftError(f"writing {out} would replace the input")
    if out.suffix == ".parquet":
        require_extra("parquet", f"writing {out}")


@contextmanager
def _work_folder(out: Path) -> Iterator[Path]:
    """Hidden, so that it is no part of a tree that holds it. It goes once nothing in it is needed."""
    folder = out.with_name(f".{out.name}.unfinished")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / _LOCK).acquire(timeout=0)
    except Timeout:
        raise FlowsiftError(f"another run is writing {out}") from None
    is_needed = True
    try:
        with lock:
            yield folder
        is_needed = False
    finally:
        if not is_needed or all(file.name == _LOCK for file in folder.iterdir()):
            shutil.rmtree(folder)


def _batches(rows: Iterator[Row | Skipped], model: _Model, done: Embedded) -> Iterator[_Batch]:
    maker = version("flowsift"), model.check, model.device == "cpu"
    size = _BATCH_ROWS["cpu" if model.device == "cpu" else "cuda"]
    while True:
        batch, characters = [], 0
        for row in rows:
            if isinstance(row, Skipped):
                done.skip([row])
                continue
            batch.append(row)
            done.plain_text += row.language is None
            if len(batch) == size or (characters := characters + len(row.code)) > _BATCH_CHARACTERS:
                break
        if not batch:
            return
        yield _Batch(hashlib.sha256(json.dumps([maker, batch]).encode()).hexdigest()[:32], batch)


def _encode(model: _Model, batch: _Batch) -> Part:
    with _LOADING:
        encoder = _encoder(model)
    return _encode_rows(encoder, batch.rows)


def _encode_rows(encoder: Encoder, rows: list[Row]) -> Part:
    """A row past the limits is found by halving, and left out alone."""
    try:
        vectors = encoder.encode_code([row.code for row in rows], [row.language for row in rows])
        return Part([row.columns for row in rows], vectors, [])
    except FlowsiftError as error:
        if len(rows) == 1:
            return Part([], encoder.encode_text([]), [Skipped(str(rows[0].columns["id"]), str(error))])
    left, right = (_encode_rows(encoder, half) for half in (rows[: len(rows) // 2], rows[len(rows) // 2 :]))
    vectors = np.concatenate([left.vectors, right.vectors])
    return Part(left.columns + right.columns, vectors, left.skipped + right.skipped)


@cache
def _encoder(model: _Model) -> Encoder:
    if _check_of(model.name) != model.check:
        raise FlowsiftError(f"a worker has other weights for {model.name or 'the bundled model'} than we do")
    encoder = Encoder.load(model.name, model.device)
    encoder.encode_text([""])  # a damaged model fails here, and not as a fault of each row
    return encoder


def _check_of(model: str | Path | None) -> str:
    weights = weights_file(locate(model))
    return " ".join(spot_check(file) for file in (weights, weights.with_name("config.json")) if file.exists())
