"""Each row's nearest others by dot product, in near-linear time.

The rows are halved again and again by 2-means, and compared only within the parts. Each round starts from
other halves, so a pair that one round parts is met in another.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from flowsift.tasks.clones.matcher import Floats

PART = 1024  # rows at the most
ROUNDS = 5
NEIGHBOURS = 8  # for each row, in each round

_SAMPLE = 512  # rows that place a cut

Indices = NDArray[np.intp]


def nearest(rows: Floats, kin: Indices) -> tuple[Indices, Floats]:
    """For each row some others, and its products with them. Rows with one number in `kin` never meet.

    A neighbour may come up more than once. Where there are too few, the product is minus infinity.
    """
    random = np.random.default_rng(0)
    everyone = np.arange(len(rows))
    is_small = len(rows) <= 3 * PART  # Then all pairs are no more work.
    others = np.zeros((len(rows), 1 if is_small else ROUNDS, NEIGHBOURS), np.intp)
    products = np.full(others.shape, -np.inf, np.float32)
    for number in range(others.shape[1]):
        for part in [everyone] if is_small else _parts(rows, everyone, random):
            points, count = rows[part], min(NEIGHBOURS, len(part))
            table = points @ points.T
            table[kin[part, None] == kin[part]] = -np.inf
            best = np.argpartition(table, -count, axis=1)[:, -count:]
            others[part, number, :count] = part[best]
            products[part, number, :count] = np.take_along_axis(table, best, axis=1)
    return others.reshape(len(rows), -1), products.reshape(len(rows), -1)


def _parts(rows: Floats, members: Indices, random: np.random.Generator) -> Iterator[Indices]:
    if len(members) <= PART:
        yield members
        return
    sample = rows[random.choice(members, _SAMPLE, replace=False)]
    for _ in range(3):
        direction = sample[: _SAMPLE // 2].mean(0) - sample[_SAMPLE // 2 :].mean(0)
        sample = sample[np.argsort(sample @ direction)]
    for half in np.array_split(members[np.argsort(rows[members] @ direction)], 2):
        yield from _parts(rows, half, random)
