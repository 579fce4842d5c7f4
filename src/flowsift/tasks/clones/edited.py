"""Find edited copies: MinHash proposes pairs, and their longest common subsequence decides."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel

EDITED = 0.7  # the share of their text that makes two functions copies
EXTENDED, CONTAINED = 0.55, 0.85  # or less, if so much of the shorter one is in the longer
GROUP_SLACK = 0.1  # how far two members of one group may fall short
BANDS, BAND_WIDTH = 48, 2
MAX_TOKENS = 20_000  # Aligning takes the square of it.

_SHINGLE = 4  # tokens
_LEAST_AGREEMENT = 0.2  # of two signatures: an estimate of their shingles' Jaccard index
_WINDOW = 4  # In a bucket, each function meets only so many that follow it.
_PAIRS_AT_ONCE = 1 << 16
_FIRST_CHARACTER, _CHARACTERS = 0x100, 0xD000


def strand(outline: NDArray[np.uint32]) -> str:
    """A character for each pair of adjacent tokens. Single tokens would align by chance."""
    return (_grams(outline, 2) % _CHARACTERS + _FIRST_CHARACTER).astype("<u2").tobytes().decode("utf-16-le")


def similarity(first: str, second: str) -> float:
    """The share of two strands that they have in common, in order."""
    if max(len(first), len(second)) > MAX_TOKENS:
        return float(first == second)
    return Indel.normalized_similarity(first, second)


def are_copies(first: str, second: str, slack: float = 0) -> bool:
    shared = similarity(first, second)
    of_shorter = shared * (len(first) + len(second)) / 2 / max(min(len(first), len(second)), 1)
    return shared + slack >= EDITED or (shared >= EXTENDED and of_shorter + slack >= CONTAINED)


def signature(outline: NDArray[np.uint32]) -> bytes:
    shingles = _grams(outline[:MAX_TOKENS], _SHINGLE)
    lowest = np.multiply.outer(shingles, _multipliers()).min(0, initial=np.iinfo(np.uint32).max)
    return bytes((lowest >> 4).astype("<u2").tobytes())


def candidates(signatures: Sequence[bytes]) -> list[tuple[int, int]]:
    """Pairs that agree on a whole band, and on enough of the rest."""
    count = len(signatures)
    table = np.frombuffer(b"".join(signatures), "<u2").reshape(count, BANDS * BAND_WIDTH)
    keys = table.view("<u4")
    found = []
    for band in range(BANDS):
        # The next bands order a crowded bucket, which brings the most alike together.
        order = np.lexsort([keys[:, (band + step) % BANDS] for step in (2, 1, 0)])
        for gap in range(1, _WINDOW + 1):
            same = np.flatnonzero(keys[order[:-gap], band] == keys[order[gap:], band])
            low, high = np.sort([order[same], order[same + gap]], axis=0)
            found.append(low * count + high)
    every = np.unique(np.concatenate(found))
    pairs: list[tuple[int, int]] = []
    for start in range(0, len(every), _PAIRS_AT_ONCE):
        first, second = np.divmod(every[start : start + _PAIRS_AT_ONCE], count)
        close = (table[first] == table[second]).mean(1) >= _LEAST_AGREEMENT
        pairs += zip(first[close].tolist(), second[close].tolist(), strict=True)
    return pairs


def _grams(outline: NDArray[np.uint32], length: int) -> NDArray[np.uint32]:
    grams = np.zeros(max(len(outline) - length + 1, 0), np.uint32)
    for shift in range(length):
        grams = (grams ^ outline[shift : shift + len(grams)]) * np.uint32(0x9E3779B1)
        grams ^= grams >> 15
    return grams


@cache
def _multipliers() -> NDArray[np.uint32]:
    return _grams(np.arange(1, BANDS * BAND_WIDTH + 3, dtype=np.uint32), 3) | np.uint32(1)
