"""Which examples make up each batch. The plan follows from the seed alone, so a run can resume anywhere."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]
LANGUAGE_EXPONENT = 0.7  # gives small languages more than their share


def plan_batches(
    languages: Sequence[str], size: int, count: int, seed: int, vectors: NDArray[np.float32] | None = None
) -> list[Indices]:
    """Batches of one language each. With `vectors`, a batch holds examples that resemble each other."""
    random = np.random.default_rng(seed)
    names, of_example, counts = np.unique(languages, return_inverse=True, return_counts=True)
    streams = [_batches(np.flatnonzero(of_example == at), size, random, vectors) for at in range(len(names))]
    weights = counts**LANGUAGE_EXPONENT
    return [next(streams[at]) for at in random.choice(len(names), count, p=weights / weights.sum())]


def _batches(
    members: Indices, size: int, random: np.random.Generator, vectors: NDArray[np.float32] | None
) -> Iterator[Indices]:
    while True:
        batches = list(_split(random.permutation(members), -(-len(members) // size), vectors))
        yield from (batches[at] for at in random.permutation(len(batches)))


def _split(members: Indices, parts: int, vectors: NDArray[np.float32] | None) -> Iterator[Indices]:
    """Halve shuffled members again and again; given vectors, by a few rounds of balanced 2-means."""
    if parts == 1:
        yield members
        return
    cut = len(members) * (parts // 2) // parts
    if vectors is not None:
        for _ in range(4):
            points = vectors[members]
            members = members[np.argsort(points @ (points[cut:].mean(0) - points[:cut].mean(0)))]
    yield from _split(members[:cut], parts // 2, vectors)
    yield from _split(members[cut:], parts - parts // 2, vectors)
