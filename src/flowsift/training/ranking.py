"""Mean reciprocal rank."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from flowsift.model.encoder import Encoder
from flowsift.training.datasets import SearchSet

Floats = NDArray[np.floating]
LAST_RANK = 1000  # as in the original's evaluation, an answer further down counts as not found


class Estimate(NamedTuple):
    mean: float
    margin: float  # half of the 95% interval

    def __str__(self) -> str:
        return f"{self.mean:.3f} ± {self.margin:.3f}"


def reciprocal_ranks(scores: Floats, answers: Sequence[int]) -> Floats:
    """`scores` has a row for each query. Ties count against the answer, so a constant score earns nothing."""
    ranks = (~(scores < scores[np.arange(len(answers)), answers][:, None])).sum(axis=1)
    return np.where(ranks <= LAST_RANK, 1 / ranks, 0.0)


def rank_by_vectors(queries: Floats, candidates: Floats, answers: Sequence[int]) -> Floats:
    blocks = [slice(start, start + 512) for start in range(0, len(queries), 512)]
    return np.concatenate(
        [reciprocal_ranks(queries[block] @ candidates.T, answers[block]) for block in blocks]
    )


def rank_with(encoder: Encoder, data: SearchSet) -> Floats:
    candidates = encoder.encode_code(data.candidates, data.language)
    return rank_by_vectors(encoder.encode_text(data.queries), candidates, data.answers)


def estimate(values: Floats) -> Estimate:
    return Estimate(float(values.mean()), float(1.96 * values.std() / len(values) ** 0.5))
