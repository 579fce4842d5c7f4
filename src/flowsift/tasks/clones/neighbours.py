"""Pairs of rows with a large dot product, in near-linear time.

The rows are halved again and again by 2-means, and compared only within the parts. Each round starts from
other halves, so a pair that one round parts is met in another.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from flowsift.tasks.clones.matcher import Floats

PART = 1024  # rows at the most
ROUNDS = 6
NEIGHBOURS = 6  # for each row, in each part

_SAMPLE = 512  # rows that place a cut


def close_pairs(rows: Floats, shares: Floats) -> list[tuple[int, int]]:
    """Those whose dot product is at least the sum of their two `shares`. The lower row comes first."""
    random = np.random.default_rng(0)
    everyone = np.arange(len(rows))
    is_small = len(rows) <= ROUNDS * PART // 2  # All pairs are then the lesser work.
    parts = (
        [everyone] if is_small else (part for _ in range(ROUNDS) for part in _parts(rows, everyone, random))
    )
    found: set[tuple[int, int]] = set()
    for part in parts:
        points = rows[part]
        margins = points @ points.T
        margins -= shares[part]
        np.fill_diagonal(margins, -np.inf)
        for row in np.flatnonzero(margins.max(1, initial=-np.inf) >= shares[part]):
            close = np.flatnonzero(margins[row] >= shares[part[row]])
            best = close[np.argsort(-margins[row, close], kind="stable")[:NEIGHBOURS]]
            one = int(part[row])
            found.update((min(one, other), max(one, other)) for other in part[best].tolist())
    return sorted(found)


def _parts(
    rows: Floats, members: NDArray[np.intp], random: np.random.Generator
) -> Iterator[NDArray[np.intp]]:
    if len(members) <= PART:
        yield members
        return
    sample = rows[random.choice(members, _SAMPLE, replace=False)]
    for _ in range(3):
        direction = sample[: _SAMPLE // 2].mean(0) - sample[_SAMPLE // 2 :].mean(0)
        sample = sample[np.argsort(sample @ direction)]
    for half in np.array_split(members[np.argsort(rows[members] @ direction)], 2):
        yield from _parts(rows, half, random)
