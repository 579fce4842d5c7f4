"""Encode rows in batches, wherever there are workers, and join the batches in order.

A finished batch is kept under a hash of its rows and of the model. So a run that starts again finds all
that still holds, and nothing that does not, whatever has changed in between.
"""

import hashlib
import json
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from pathlib import Path

from flowsift.cluster import Crash, outcomes
from flowsift.cores import cores
from flowsift.errors import FlowsiftError, require_extra
from flowsift.index.walk import Skipped
from flowsift.model.encoder import Encoder
from flowsift.tasks.embed.encoding import Batch, Model, encode_on_worker, encode_rows
from flowsift.tasks.embed.parts import Part, ids_file, work_folder, write_npy, write_parquet
from flowsift.tasks.embed.rows import INPUTS, Row, RowOptions, read_rows

SKIPS_NAMED = 1000

_WRITERS = {".npy": write_npy, ".parquet": write_parquet}
_BATCH_ROWS = {"cpu": 64, "cuda": 1024}
_BATCH_CHARACTERS = 4_000_000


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


def embed(
    source: str | Path,
    out: str | Path,
    model: str | Path | None = None,
    *,
    language: str | None = None,
    field: str | None = None,
    id_field: str | None = None,
    device: str = "cpu",
    workers: int | None = 1,
    scheduler: str | None = None,
    progress: Callable[[Embedded], None] = lambda done: None,
) -> Embedded:
    """Write a vector for each function of a tree, or each row of a JSON Lines or Parquet file.

    `out` ends in .parquet, or in .npy, which gets a file of ids beside it. Call again to resume.
    `workers` is how many processes encode, or None for one a core. With more than one, a script needs the
    usual `if __name__ == "__main__"` guard.
    """
    source, out = Path(source), Path(out)
    _check_output(source, out)
    rows = read_rows(source, RowOptions(language, field, id_field))
    chosen = Model.named(model, device)
    done, keys = Embedded(), []

    def count(part: Part) -> None:
        done.rows, done.dimension = done.rows + len(part.columns), part.vectors.shape[1]
        done.skip(part.skipped)
        progress(done)

    with work_folder(out) as folder:

        def unfinished() -> Iterator[Batch]:
            for batch in _batches(rows, chosen, done):
                keys.append(batch.key)
                if part := Part.load_if_whole(folder / batch.key):
                    count(part)
                    done.resumed += len(part.columns)
                else:
                    yield batch

        with closing(_encoded(unfinished(), chosen, workers, scheduler)) as encoded:
            for batch, part in encoded:
                part.save(folder / batch.key)
                count(part)
        if not done.rows:
            reason = "".join(f" ({entry.path}: {entry.reason})" for entry in done.skipped[:1])
            raise FlowsiftError(f"{source} holds nothing to embed{reason}; give {INPUTS}")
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


def _encoded(
    batches: Iterator[Batch], model: Model, workers: int | None, scheduler: str | None
) -> Generator[tuple[Batch, Part], None, None]:
    workers = workers or (cores() if model.device == "cpu" else 1)
    first = list(islice(batches, 2))
    batches = chain(first, batches)
    if (workers == 1 or len(first) < 2) and not scheduler:  # one batch is done before a process has started
        encoder = model.load()
        yield from ((batch, encode_rows(encoder, batch.rows)) for batch in batches)
        return
    if model.device == "cpu":
        Encoder.load(model.name)  # converts it, before the workers would all at once
    job = partial(encode_on_worker, model)
    for batch, outcome in outcomes(job, batches, workers=workers, scheduler=scheduler):
        if isinstance(outcome, Crash):
            raise FlowsiftError(f"the batch from {batch.rows[0].columns['id']} on failed: {outcome.reason}")
        yield batch, outcome


def _batches(rows: Iterator[Row | Skipped], model: Model, done: Embedded) -> Iterator[Batch]:
    maker = model.check, model.device == "cpu"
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
        yield Batch(hashlib.sha256(json.dumps([maker, batch]).encode()).hexdigest()[:32], batch)
