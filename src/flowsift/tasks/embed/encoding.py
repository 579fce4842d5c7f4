"""What a worker does: encode one batch of rows."""

from functools import cache
from importlib.metadata import version
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import numpy as np

from flowsift.errors import FlowsiftError
from flowsift.index.walk import Skipped
from flowsift.model.conversion import spot_check
from flowsift.model.encoder import Encoder
from flowsift.model.locate import locate, weights_file
from flowsift.tasks.embed.parts import Part
from flowsift.tasks.embed.rows import Row

_LOADING = Lock()  # a Dask worker's threads would each load the model


class Model(NamedTuple):
    name: str | None
    device: str
    check: str  # of all that decides a vector, which every worker must have alike

    @classmethod
    def named(cls, model: str | Path | None, device: str) -> "Model":
        """A path is made absolute, since a cluster's workers run in other folders."""
        check = _check_of(model)
        if model and (path := Path(model).expanduser()).exists():
            model = path.absolute()
        return cls(str(model) if model else None, device, check)

    def load(self) -> Encoder:
        if _check_of(self.name) != self.check:
            raise FlowsiftError(
                f"a worker has another version of flowsift or of {self.name or 'the bundled model'}; "
                "install the same everywhere"
            )
        encoder = Encoder.load(self.name, self.device)
        encoder.encode_text([""])  # a damaged model fails here, and not as a fault of each row
        return encoder


class Batch(NamedTuple):
    key: str
    rows: list[Row]


def encode_on_worker(model: Model, batch: Batch) -> Part:
    with _LOADING:
        encoder = _loaded(model)
    return encode_rows(encoder, batch.rows)


def encode_rows(encoder: Encoder, rows: list[Row]) -> Part:
    """A row past the limits is found by halving, and left out alone."""
    try:
        vectors = encoder.encode_code([row.code for row in rows], [row.language for row in rows])
        return Part([row.columns for row in rows], vectors, [])
    except FlowsiftError as error:
        if len(rows) == 1:
            return Part([], encoder.encode_text([]), [Skipped(str(rows[0].columns["id"]), str(error))])
    left, right = (encode_rows(encoder, half) for half in (rows[: len(rows) // 2], rows[len(rows) // 2 :]))
    vectors = np.concatenate([left.vectors, right.vectors])
    return Part(left.columns + right.columns, vectors, left.skipped + right.skipped)


@cache
def _loaded(model: Model) -> Encoder:
    return model.load()


def _check_of(model: str | Path | None) -> str:
    weights = weights_file(locate(model))
    files = [weights, weights.with_name("config.json"), weights.with_name("tokenizer.json")]
    return " ".join([version("flowsift"), *(spot_check(file) for file in files if file.exists())])
